"""The run's cross-validation of the region network."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from eigenregions.db.queries.results import view
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from eigenregions.engine.workflows.study.stages import network

COUNTS = ["true_positives", "false_negatives", "false_positives", "true_negatives"]


def rates(workspace, jobs=1, **settings):
    settings = {"segmenters": ["grid", "kmeans"], "classes": ["sky"], "folds": 3} | settings
    run_id = queue_run(workspace, Settings.checked(**settings, analyses=["network"]), afresh=True)
    execute_run(workspace, run_id, jobs=jobs)
    with workspace.read() as cursor:
        rows = view(cursor, "rates", run_id).drop(columns="run_id")
    return rows[rows["classifier"] != "gaussian"].reset_index(drop=True)


def test_kmeans_by_default_and_the_same_from_the_cache_on_more_threads(imported):
    first = rates(imported)
    (row,) = first.itertuples()
    assert (row.segmenter, row.classifier) == ("kmeans", "network")
    assert row.low <= row.rate <= row.high
    assert min(row.rate, row.pixel_rate) > 0.8
    pd.testing.assert_frame_equal(first, rates(imported, jobs=2))


def test_every_segmenter_when_thorough_at_another_size(imported):
    rows = rates(imported, thorough=True, size_wh=(32, 24))
    assert set(rows["segmenter"]) == {"human", "grid", "kmeans"}
    assert (rows["rate"] > 0.75).all()


def test_a_capped_training_draw_still_answers_for_every_region(imported, monkeypatch):
    whole = rates(imported, segmenters=["grid"])
    monkeypatch.setattr(network, "MOST_TRAINING_PHOTOS", 16)
    capped = rates(imported, segmenters=["grid"])
    assert capped[COUNTS].sum(axis=None) == whole[COUNTS].sum(axis=None)
    assert capped["rate"][0] > 0.75


def test_one_photo_gives_a_reason(workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "one", 1)])
    (row,) = rates(workspace).itertuples()
    assert pd.isna(row.rate)
    assert "too few examples" in row.reason


def test_shuffled_labels_give_a_rate_near_a_half(workspace, tmp_path):
    """Whole photos get random labels, which a network would recall if a photo leaked."""
    folder = write_scenes(tmp_path / "shuffled", 80)
    labels = np.random.default_rng(0).permutation(80) % 2
    for path, label in zip(sorted((folder / "masks").iterdir()), labels, strict=True):
        Image.new("L", (320, 240), int(label)).save(path)
    (folder / "classes.csv").write_text("value,class\n0,other\n1,sky\n")
    import_paths(workspace, [folder])
    assert rates(workspace, segmenters=["grid"])["rate"][0] == pytest.approx(0.5, abs=0.12)


def test_a_thorough_run_takes_masks_that_are_partly_unknown(workspace, tmp_path):
    folder = write_scenes(tmp_path / "partly", 12)
    for path in (folder / "masks").iterdir():
        values = np.array(Image.open(path))
        values[-40:, :80] = 255
        Image.fromarray(values).save(path)
    with (folder / "classes.csv").open("a") as legend:
        legend.write("255,unknown\n")
    import_paths(workspace, [folder])
    rows = rates(workspace, segmenters=["grid"], thorough=True).set_index("segmenter")
    assert rows.loc["human", "rate"] > 0.75
