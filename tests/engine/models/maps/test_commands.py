"""``train`` and ``classify``."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from eigenregions.db.queries.groups import held_out_photo_ids
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.models.maps.files import SavedModel, builtin_model
from eigenregions.engine.models.maps.model import MapModel
from eigenregions.engine.photos.read import read_photo
from eigenregions.engine.runtime.workers import threads
from eigenregions.engine.scenes.scene import scene, start_dataset, write_scene
from eigenregions.engine.workflows.apply import training
from eigenregions.engine.workflows.apply.classifying import choose_model, class_folder
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.settings import Settings
from tests.conftest import ROOT


@pytest.fixture
def train(monkeypatch):
    """Train briefly, in this process."""
    monkeypatch.setattr(training, "MOST_COPIES", 40)

    def run(workspace, **settings):
        with threads(1) as workers:
            return training.train_model(workspace, Settings.checked(**settings), workers)

    return run


def test_classify_with_no_data_goes_on_past_a_bad_file(cli, tmp_path):
    folder, maps = tmp_path / "photos", tmp_path / "photos" / "maps"
    (folder / "trip").mkdir(parents=True)
    picture = Image.fromarray(scene(1)[0])
    turned = Image.Exif()
    turned[0x0112] = 6
    picture.resize((1000, 750)).save(folder / "trip" / "a.jpg", exif=turned)
    picture.save(folder / "b.png")
    picture.save(folder / "b.bmp")
    (folder / "bad.jpg").write_bytes(b"no photo")
    done = cli("classify", folder, "--format", "json", "--maps", maps, check=False)

    assert done.returncode == 1
    assert "bad.jpg" in done.stderr
    assert "the built-in model" in done.stderr
    rows = json.loads(done.stdout)
    assert [Path(row.pop("photo")).name for row in rows] == ["b.bmp", "b.png", "a.jpg"]
    prediction = builtin_model().predict(read_photo(folder / "b.png").pixels)
    assert rows[1] == pytest.approx(prediction.scores(), abs=1e-3)
    for name, chances in prediction.maps().items():
        assert Image.open(maps / name / "trip" / "a.png").size == (750, 1000)
        assert np.abs(np.asarray(Image.open(maps / name / "b-2.png")) - 255 * chances).max() < 1


def test_classify_loads_neither_scikit_learn_nor_numba(photo):
    command = [sys.executable, "-X", "importtime", ROOT / "eigenregions.py"]
    done = subprocess.run([*command, "classify", photo], capture_output=True, text=True, check=True)
    loaded = {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}
    assert "cv2" in loaded
    assert not loaded & {"sklearn", "numba", "scipy", "pandas"}


def test_class_names_stay_inside_the_folder_and_apart_from_the_photo_column(cli, photo, tmp_path):
    model = MapModel(("../../up", "..", "photo"), builtin_model().first, builtin_model().second)
    (tmp_path / "odd.npz").write_bytes(SavedModel(model, ["d"], 1, []).encode())
    maps = tmp_path / "a" / "b" / "maps"
    done = cli("classify", photo, "--model", tmp_path / "odd.npz", "--maps", maps, "--format=json")
    assert list(json.loads(done.stdout)[0]) == ["photo", "../../up", "..", "photo (class)"]
    assert [path.parents[1] for path in (tmp_path / "a").rglob("*.png")] == [maps] * 3


@given(
    st.lists(st.text("ab./\\:% ~\0", max_size=80) | st.sampled_from(["con", "nul"]), unique=True)
)
def test_each_class_has_one_plain_folder_of_its_own(names):
    folders = list(map(class_folder, names))
    assert len(set(folders)) == len(names)
    for folder in folders:
        assert 0 < len(folder) <= 60
        assert not set(folder) & set("./\\:\0")
        assert folder == folder.strip() not in ("con", "nul")


@pytest.mark.parametrize("name", ["sky", "traffic light", "végétation", "t-shirt"])
def test_ordinary_classes_keep_their_names(name):
    assert class_folder(name) == name


@pytest.mark.parametrize(("name", "message"), [("trained", "no trained model"), ("x", "No model")])
def test_a_missing_model_is_named(workspace, name, message):
    with pytest.raises(InputError, match=message):
        choose_model(workspace, name)


def test_train_reports_and_classify_uses_the_model(cli, imported, photo):
    (row,) = json.loads(cli("train", "--class", "Sky", "--format", "json").stdout)
    assert row["class"] == "sky"
    assert row["iou"] > 0.8
    done = cli("classify", photo, "--format", "csv")
    assert "your model" in done.stderr
    assert done.stdout.splitlines()[0] == "photo,sky"
    assert choose_model(imported, "builtin").saved.model.classes == builtin_model().classes


def test_training_never_reads_the_test_split(imported, train, monkeypatch):
    read, fit, example = [], training.fit_model, training.labelled_photo

    def noting(photo, classes):
        read.append(photo.source.photo_id)
        return example(photo, classes)

    monkeypatch.setattr(training, "labelled_photo", noting)
    monkeypatch.setattr(training, "fit_model", lambda *a, **k: (fit(*a, **k), read.append(None))[0])
    train(imported, classes=["sky"])
    with imported.read() as cursor:
        held_out = set(held_out_photo_ids(cursor))
    learnt, tested = read[: read.index(None)], read[read.index(None) + 1 :]
    assert held_out == set(tested) != set()
    assert learnt
    assert not held_out & set(learnt)


def test_a_model_of_generated_scenes_is_never_the_default(imported, train):
    with imported.write() as cursor:
        cursor.execute("UPDATE datasets SET kind = 'generated'")
    assert train(imported, classes=["sky"]).chosen.name == "demo"
    assert choose_model(imported).name == "builtin"
    assert "generated scenes" in choose_model(imported, "demo").summary


def test_too_few_examples(tmp_path, train):
    workspace = Workspace(tmp_path / "few")
    with pytest.raises(InputError, match="no photos"):
        train(workspace)
    start_dataset(folder := tmp_path / "scenes")
    people = [n for n in range(20) if scene(n)[1].shares().get("skin")]
    for number in set(range(20)) - set(people[4:]):
        write_scene(folder, number)
    import_paths(workspace, [folder])
    with pytest.raises(InputError, match="Too few examples of 'skin': training needs 5 photos"):
        train(workspace, classes=["sky", "skin"])
    assert choose_model(workspace).name == "builtin"
    trained = train(workspace)
    assert trained.chosen.saved.model.classes == ("sky", "vegetation")
    assert "'skin'" in trained.left_out[0]


def test_a_model_file_works_in_another_workspace(imported, train, tmp_path):
    train(imported, classes=["sky"])
    shutil.copy(imported.folder / "models" / "trained.npz", tmp_path / "mine.npz")
    chosen = choose_model(Workspace(tmp_path / "other"), str(tmp_path / "mine.npz"))
    assert chosen.saved.model.classes == ("sky",)
