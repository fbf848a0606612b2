import numpy as np
import pytest

from eigenregions.db.queries.photo_figures import Narrowing, ResultKey, cell_photos, cell_totals
from eigenregions.db.queries.planning import playground_photos
from eigenregions.db.queries.results import view
from eigenregions.db.queries.runs import has_erased_masks
from eigenregions.engine.figures.explore.photos import (
    FALSE_ALARM,
    MISSED,
    Panel,
    mean_colours,
    panels_html,
    regions_picture,
)
from eigenregions.engine.segmenters.table import SegmenterSpec
from eigenregions.engine.stats.rates import COUNTS, PIXEL_COUNTS
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.explore import evidence
from eigenregions.engine.workflows.explore.evidence import open_evidence
from eigenregions.engine.workflows.explore.outline import outline_run
from eigenregions.engine.workflows.explore.playground import Trial, masked_source, stored_subject
from tests.engine.workflows.explore.studied import copy_of, finish

FIT = ResultKey("sky", "kmeans")


def photos(workspace, cell, order="worst", rows=range(100), **narrowing):
    with workspace.read() as cursor:
        return cell_photos(cursor, 1, cell, Narrowing(**narrowing), order, rows)


def test_photos_come_worst_first_and_make_up_the_figure(studied):
    workspace, _ = studied
    rows = photos(workspace, FIT)
    fits = [row["fit"] for row in rows]
    assert fits == sorted(fits)
    assert photos(workspace, FIT, rows=range(5, 10)) == rows[5:10]
    with workspace.read() as cursor:
        scores = view(cursor, "scores", 1).set_index(["class", "segmenter"])
        totals = cell_totals(cursor, 1, FIT, Narrowing())
    assert totals["fit"] == pytest.approx(np.mean(fits))
    assert totals["fit"] == pytest.approx(scores["fit"]["sky", "kmeans"])
    assert totals["photos"] == len(rows) == scores["photos"]["sky", "kmeans"]


def test_filters_keep_exactly_what_they_name(studied):
    workspace, _ = studied
    cell = ResultKey("skin", "grid")
    rows = photos(workspace, cell)
    for narrowing, keeps in [
        ({"dataset": "south"}, lambda row: row["dataset"] == "south"),
        ({"tag": "dawn"}, lambda row: "dawn" in row["tags"]),
        ({"tag": "(no tag)"}, lambda row: not row["tags"]),
        ({"only": "missed"}, lambda row: not row["matched"]),
        ({"search": "11"}, lambda row: "11" in row["photo"]),
    ]:
        assert photos(workspace, cell, **narrowing) == [*filter(keeps, rows)] != []
    assert photos(workspace, cell, orientation="portrait") == []
    assert photos(workspace, cell, search="%' OR 1=1 --") == []


@pytest.mark.parametrize("segmenter", ["kmeans", "best", "human"])
def test_the_marked_mistakes_are_those_that_the_rate_counts(studied, monkeypatch, segmenter):
    workspace, (whole, *_) = studied
    cell = ResultKey("vegetation", segmenter, "general", "gaussian")
    rows, marked = photos(workspace, cell), []
    monkeypatch.setattr(evidence, "regions_picture", lambda _, __, marks: marked.append(marks))
    for photo in open_evidence(workspace, whole, cell, [row["photo_id"] for row in rows]):
        photo.outcome()
    counts = [[row[name] for name in COUNTS[1:3]] for row in rows]
    assert [[marks[MISSED].sum(), marks[FALSE_ALARM].sum()] for marks in marked] == counts
    assert np.sum(counts)


def test_figures_outlive_a_removed_data_set_and_pictures_do_not(studied, tmp_path):
    workspace, (whole, *_) = studied
    workspace = copy_of(workspace, tmp_path)
    before = photos(workspace, FIT)
    remove_dataset(workspace, "south")
    assert photos(workspace, FIT) == before
    opened = open_evidence(workspace, whole, FIT, [row["photo_id"] for row in before])
    for row, photo in zip(before, opened, strict=True):
        assert {panel.pixels is None for panel in photo.panels()} == {row["dataset"] == "south"}
        assert f"fit {row['fit']:.2f}" in photo.outcome().note
    with workspace.read() as cursor:
        assert [has_erased_masks(cursor, run_id) for run_id in (1, 2)] == [True, False]
        assert {row["dataset"] for row in playground_photos(cursor, "", "", "", 99)} == {"north"}


def test_an_imported_segmenter_is_shown_until_it_is_removed(studied, tmp_path):
    workspace = copy_of(studied[0], tmp_path)
    import_maps(workspace, studied[0].folder.parent / "south/masks", "anna", datasets=["south"])
    run, cell = finish(workspace, segmenters=["anna", "grid"]), ResultKey("sky", "anna")
    photo_id = photos(workspace, FIT, dataset="south")[0]["photo_id"]

    def drawn():
        (photo,) = open_evidence(workspace, run, cell, [photo_id])
        assert "segmenter" not in photo.playground_address("anna")
        return [panel.title for panel in photo.panels() if panel.pixels is not None]

    assert drawn() == ["Photo", "Human mask", "anna", "grid"]
    remove_dataset(workspace, "anna")
    assert drawn() == ["Photo", "Human mask", "grid"]


def test_the_playground_gives_the_runs_fit_and_writes_nothing(studied, tmp_path):
    workspace = copy_of(studied[0], tmp_path)
    workspace.cache.path.unlink()
    worst = photos(workspace, FIT)[0]
    with workspace.read() as cursor:
        (photo,) = playground_photos(cursor, "sky", "", str(worst["photo_id"]), 1)
        source = masked_source(cursor, photo["photo_id"], photo["picture"], "sky")
    subject = stored_subject(workspace, source, "sky", (64, 48))
    answer = Trial(subject, SegmenterSpec.parse("kmeans:k=2")).answer()
    assert answer.endswith(f"default parameters give {worst['fit']:.2f}.")
    assert workspace.cache.get(source.pictures, "") == {}


def test_the_outline_says_what_the_run_then_covers(studied):
    workspace, (_, north, _) = studied
    with workspace.read() as cursor:
        outline = outline_run(cursor, north.settings)
        classes = view(cursor, "classes", north.run_id)
    assert outline.photos == north.photos == 20
    assert outline.samples == pytest.approx(dict(classes[["class", "photos"]].to_numpy()), abs=1)


def test_only_marked_regions_are_tinted():
    regions = np.array([[0, 1]], np.int32)
    grey = np.full((10, 20, 3), 100, np.uint8)
    picture = regions_picture(grey, regions, {"#ff0000": np.array([False, True])}).astype(int)
    assert np.ptp(picture[5, 4]) == 0
    assert picture[5, 15, 0] > picture[5, 15, 1] + 50
    working = np.array([[[0, 0, 0], [10, 20, 30], [7, 7, 7]]], np.uint8)
    painted = mean_colours(working, np.array([[0, 0, 1]]), (1, 3))
    assert painted.tolist() == [[[5, 10, 15], [5, 10, 15], [7, 7, 7]]]


def test_names_stay_text_in_panels():
    html = panels_html([Panel('"><script>', "<img src=x>", None)])
    assert "<script" not in html
    assert "<img" not in html


def test_each_photos_pixels_make_up_the_scores_on_pixels(studied):
    workspace, _ = studied
    key = ResultKey("sky", "kmeans", "specific", "gaussian")
    with workspace.read() as cursor:
        rates = view(cursor, "rates", 1).set_index(["class", "segmenter", "eigenregions"])
        rows = cell_photos(cursor, 1, key, Narrowing(), "worst", range(100), "pixel_iou")
    stored = rates.sort_index().loc["sky", "kmeans", "specific"]
    hits, misses, alarms, rejections = (sum(row[name] for row in rows) for name in PIXEL_COUNTS)
    assert stored["pixel_iou"] == pytest.approx(hits / (hits + misses + alarms))
    halves = hits / (hits + misses), rejections / (rejections + alarms)
    assert stored["pixel_rate"] == pytest.approx(np.mean(halves))
    ious = [2 if row["pixel_iou"] is None else row["pixel_iou"] for row in rows]
    assert ious == sorted(ious)
