"""What release 1.0.0 stored still opens, and what it documented still works."""

import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.main import get_command

from eigenregions.db.queries.runs import names_now
from eigenregions.db.queries.saved_views import saved_views
from eigenregions.engine.commands.main import app
from eigenregions.engine.features.classic import classic_features
from eigenregions.engine.features.light import light_features
from eigenregions.engine.features.sky import sky_features
from eigenregions.engine.models.detectors.builtin import detect
from eigenregions.engine.models.maps.files import builtin_model
from eigenregions.engine.photos.read import working_image
from eigenregions.engine.workflows.data.backup import restore_backup
from eigenregions.engine.workflows.data.datasets import rename_dataset
from eigenregions.engine.workflows.label.labelling import Labeller
from tests.releases import make_correction
from tests.releases.stored import RELEASE, assert_whole, read_views, unpack

REFERENCE = dict(np.load(RELEASE / "reference.npz")) | dict(np.load(make_correction.PATH))
"""The values of 1.0.0, but for `auto`, which has newer weights."""


@pytest.fixture(scope="module")
def released_views(tmp_path_factory):
    return read_views(unpack(tmp_path_factory.mktemp("untouched")).folder)


@pytest.fixture
def old(workspace):
    return unpack(workspace.folder)


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(REFERENCE["photo"]).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.mark.parametrize("stored_as", ["folder", "backup"])
def test_the_workspace_opens_whole(stored_as, workspace, released_views):
    if stored_as == "folder":
        unpack(workspace.folder)
    else:
        restore_backup(RELEASE / "backup.zip", workspace)
    with workspace.read() as cursor:
        now = {name: cursor.execute(f"FROM results.{name}").df() for name in released_views}
        views = {view.title: (view.note, view.run_ids) for view in saved_views(cursor).values()}
    assert_whole(released_views, now)
    assert views == {"Sky": ("The first run", [1]), "Shifted": ("", [1])}
    cloud = Labeller(workspace, "first").open(1)[2].truth("cloud")
    assert (cloud[:60] == 1).all()
    assert (cloud[60:] == 0).all()


def test_its_run_tuning_and_labeller_follow_their_data_sets_through_renames(old):
    for name in ("scenes", "shifted", "labels by first"):
        rename_dataset(old, name, name[::-1])
    with old.read() as cursor:
        assert names_now(cursor, "run", 1) == {"scenes": "senecs", "shifted": "detfihs"}
        assert names_now(cursor, "tuning", 1) == {"scenes": "senecs"}
    assert Labeller(old, "first").open(1)[2].shares() == {"cloud": 0.25}


def test_its_run_is_reported_and_its_masks_are_exported(old, cli, tmp_path):
    cli("report", "--out", tmp_path / "report.html")
    assert "shifted" in (tmp_path / "report.html").read_text("utf-8")
    cli("export", "masks", "--dataset=scenes", "--out", tmp_path / "exported")
    assert len(list(tmp_path.glob("exported/scenes/masks/*.png"))) == 30


def test_its_manifest_repeats_its_run(old, cli, released_views):
    cli("run", "--manifest", RELEASE / "manifest.json")
    repeated = pd.DataFrame(json.loads(cli("results", "scores", "--run=2", "--format=json").stdout))
    fits = [
        rows.set_index(["class", "segmenter"])["fit"]
        for rows in (repeated, released_views["scores"])
    ]
    assert dict(fits[0]) == pytest.approx(dict(fits[1]), abs=0.01)


def test_its_trained_model_classifies(old, cli, photo):
    (row,) = json.loads(cli("classify", photo, "--format=json").stdout)
    assert "vegetation" not in row
    assert row["sky"] == pytest.approx(REFERENCE["trained_sky"], abs=1e-3)


def test_its_commands_and_options_remain():
    missing = []
    for words, flags in json.loads((RELEASE / "commands.json").read_text("utf-8")).items():
        command = get_command(app)
        for word in words.split():
            command = command.commands[word]
        now = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        missing += [f"{words} {flag}" for flag in flags if flag[0] == "-" and flag not in now]
    assert missing == []


COMPUTED = {
    "cell_features": lambda pixels: classic_features(pixels).features[:, ::9, ::9],
    "light_features": lambda pixels: light_features(working_image(pixels)),
    "sky_features": lambda pixels: sky_features(working_image(pixels)),
    "cues": make_correction.cues,
    "probabilities": lambda pixels: builtin_model().predict(pixels).patches,
    "detections": lambda pixels: astuple(detect(working_image(pixels))),
}


@pytest.mark.parametrize("name", COMPUTED)
def test_the_shipped_weights_get_the_features_that_they_learnt_from(name):
    computed = COMPUTED[name](REFERENCE["photo"])
    np.testing.assert_allclose(computed, REFERENCE[name], rtol=5e-3, atol=5e-3)


def test_the_default_correction_is_the_same(cli, photo, tmp_path):
    cli("correct", photo, "--out", tmp_path / "corrected")
    corrected = np.asarray(Image.open(tmp_path / "corrected/photo.png"))[::8, ::8].astype(int)
    assert np.abs(corrected - REFERENCE["photo"][::8, ::8]).mean() > 3
    assert np.abs(corrected - REFERENCE["corrected"]).max() <= 1
