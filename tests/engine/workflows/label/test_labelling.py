import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenregions.db.queries import labelling
from eigenregions.db.queries.masks import mask_records, winning_masks
from eigenregions.db.queries.results import view
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.masks.edits import Edit, blank_mask, edited, replacement
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from eigenregions.engine.scenes.scene import scene, write_scenes
from eigenregions.engine.workflows.data.datasets import remove_dataset, rename_dataset
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.label import aids
from eigenregions.engine.workflows.label.labelling import Labeller
from eigenregions.engine.workflows.photo_sources import load_mask
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings

NONE = ("not skin", "not sky")


def rows(start, stop, shape=(240, 320)):
    where = np.zeros(shape, bool)
    where[start:stop] = True
    return where


def winner(workspace, name, photo_id=1):
    with workspace.read() as cursor:
        (mask_id,) = winning_masks(cursor, [name], photo_ids=[photo_id])["mask_id"]
        return load_mask(workspace.pictures, mask_records(cursor, [mask_id])[mask_id])


@pytest.fixture
def unlabelled(workspace, tmp_path):
    folder = write_scenes(tmp_path / "holiday", 6)
    shutil.rmtree(folder / "masks")
    (folder / "classes.csv").unlink()
    import_paths(workspace, [folder])
    return workspace


def test_unmarked_pixels_are_unknown_until_the_class_is_finished():
    paint = [(("sky",), rows(0, 1, (3, 1))), (NONE, rows(1, 2, (3, 1)))]
    mask = edited(blank_mask((1, 3)), Edit(paint))
    assert mask.truth("sky").ravel().tolist() == [YES, NO, UNKNOWN]
    assert mask.truth("water").ravel().tolist() == [NO, UNKNOWN, UNKNOWN]
    assert mask.shares() == {"sky": 1 / 3}
    finished = edited(mask, Edit(finish={"sky": True, "water": True}))
    assert finished.truth("water").ravel().tolist() == [NO, NO, NO]
    assert edited(finished, Edit(finish={"sky": False})).looked_for == {"water"}


@given(st.integers(0, 999))
def test_an_earlier_state_can_always_be_restored(seed):
    random, masks = np.random.default_rng(seed), [blank_mask((5, 4))]
    for name in random.choice(["other", "sky", "skin", "sea"], 5).tolist():
        finish = {"sky": random.random() < 0.5}
        masks.append(edited(masks[-1], Edit([((name,), random.random((4, 5)) < 0.4)], finish)))
    back = edited(masks[-1], replacement(masks[2], masks[-1]))
    assert (back.legend, back.looked_for) == (masks[2].legend, masks[2].looked_for)
    np.testing.assert_array_equal(back.values, masks[2].values)


def test_a_review_leaves_painted_pixels_alone():
    mask = edited(blank_mask((1, 2)), Edit([(("sky",), rows(0, 1, (2, 1)))]))
    mask = edited(mask, Edit([(("skin",), rows(0, 2, (2, 1)))], only_unmarked=True))
    assert mask.shares() == {"sky": 0.5, "skin": 0.5}


@pytest.mark.parametrize("names", [("", ""), ("Ada", "Bo")])
def test_two_people_at_once_lose_nothing(unlabelled, names):
    def paint(number):
        edit = Edit([(("sky",), rows(10 * number, 10 * number + 10))])
        Labeller(unlabelled, names[number % 2]).apply(1, [edit])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(paint, range(8)))
    painted = [Labeller(unlabelled, name).open(1)[2].truth("sky") == YES for name in names]
    np.testing.assert_array_equal(np.any(painted, axis=0), rows(0, 80))


def test_labels_win_once_finished_and_imported_masks_stay(workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 1)])
    imported, labeller = winner(workspace, "sky").values, Labeller(workspace, "")
    labeller.apply(1, [Edit([(("sky",), rows(0, 24))])])
    np.testing.assert_array_equal(winner(workspace, "sky").values, imported)
    labeller.apply(1, [Edit(finish={"sky": True})])
    assert winner(workspace, "sky").shares() == {"sky": 0.1}
    np.testing.assert_array_equal(winner(workspace, "vegetation").values, imported)
    with workspace.read() as cursor:
        latest, first = labelling.revisions(cursor, 1, 9)
    assert (latest.looked_for, first.looked_for, first.marked) == (["sky"], [], ["sky"])
    labeller.restore(1, first.mask_id)
    np.testing.assert_array_equal(winner(workspace, "sky").values, imported)


def test_reviews_feed_the_classifier_and_not_the_ranking(unlabelled):
    for photo_id in range(1, 7):
        edit = Edit([(("sky",), rows(0, 80)), (NONE, rows(160, 240))])
        Labeller(unlabelled, "").apply(photo_id, [edit])
    run_id = queue_run(unlabelled, Settings(segmenters=("grid",), analyses=("classifiers",)))
    execute_run(unlabelled, run_id)
    with unlabelled.read() as cursor:
        assert view(cursor, "classes")["photos"].tolist() == [0]
        rate = view(cursor, "rates").query("segmenter == 'grid'").iloc[0]
    assert rate["true_positives"] + rate["false_negatives"] == 6 * 4
    assert rate["true_negatives"] + rate["false_positives"] == 6 * 4


@pytest.mark.parametrize("layout", ["images", "coco"])
def test_exported_labels_import_the_same(unlabelled, tmp_path, cli, layout):
    paint = [(("sky",), rows(0, 50)), (NONE, rows(100, 150)), (("skin",), rows(200, 220))]
    Labeller(unlabelled, "").apply(1, [Edit(paint, {"skin": True, "water": True})])
    cli("export", "masks", "--format", layout, "--out", tmp_path / "out")
    other = Workspace(tmp_path / "other")
    import_paths(other, [tmp_path / "out"])
    with other.read() as cursor:
        (photo_id,) = set(view(cursor, "masks")["photo_id"])
    for name in ("sky", "skin", "water", "road"):
        expected = winner(unlabelled, name).truth(name)
        np.testing.assert_array_equal(winner(other, name, photo_id).truth(name), expected)


def test_the_queue_drops_finished_photos_and_differs_by_name(unlabelled):
    Labeller(unlabelled, "").apply(2, [Edit(finish={"sky": True})])
    with unlabelled.read() as cursor:
        left = labelling.queue(cursor, [1], ["sky"], "")
        assert sorted(left) == [1, 3, 4, 5, 6]
        assert len(labelling.queue(cursor, [1], ["sky", "skin"], "")) == 6
        assert len({tuple(labelling.queue(cursor, [1], [], name)) for name in "abc"}) > 1
    assert sorted(aids.least_certain(unlabelled, left, ["sky"])) == sorted(left)


def test_a_draft_follows_the_imported_mask_and_stores_nothing(workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 1)])
    _, pixels, labels = Labeller(workspace, "").open(1)
    suggested, source = aids.draft(workspace, 1, pixels, ["water?", "sky"])
    np.testing.assert_array_equal(suggested, 2 * (winner(workspace, "sky").truth("sky") == YES))
    assert source == "scenes"
    assert labels.shares() == Labeller(workspace, "").open(1)[2].shares() == {}


def test_finer_settings_give_more_regions():
    counts = [aids.over_segment(scene(0)[0], fineness).max() for fineness in range(1, 6)]
    assert counts == sorted(set(counts))


def test_labels_of_the_demo_stay_out_of_real_runs(workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "demo", 1)], kind="generated")
    Labeller(workspace, "").apply(1, [Edit([(("sky",), rows(0, 50))], {"sky": True})])
    with pytest.raises(InputError, match="No photo"):
        queue_run(workspace, Settings(datasets=("labels",)))


def test_labels_still_win_after_an_export_whatever_the_data_set_is_called(workspace, tmp_path, cli):
    import_paths(workspace, [write_scenes(tmp_path / "photos", 1)])
    Labeller(workspace, "").apply(1, [Edit([(("sky",), rows(0, 24))], {"sky": True})])
    cli("export", "masks", "--out", tmp_path / "out")
    other = Workspace(tmp_path / "other")
    assert [report.name for report in import_paths(other, [tmp_path / "out"])] == [
        "labels (imported)",
        "photos",
    ]
    for name in ("sky", "vegetation"):
        expected = winner(workspace, name).truth(name)
        np.testing.assert_array_equal(winner(other, name).truth(name), expected)


def test_a_labellers_work_follows_its_data_set_through_renames(unlabelled):
    ada, bo = Labeller(unlabelled, " Ada  L "), Labeller(unlabelled, "Bo")
    ada.apply(1, [Edit([(("sky",), rows(0, 24))])])
    rename_dataset(unlabelled, "labels by Ada L", "labels by Bo")
    assert bo.open(1)[2].shares() == {}
    bo.apply(1, [Edit([(("sky",), rows(0, 120))])])
    assert Labeller(unlabelled, "Ada L").open(1)[2].shares() == {"sky": 0.1}
    remove_dataset(unlabelled, "labels by Bo (2)")
    assert bo.open(1)[2].shares() == {}
    bo.apply(1, [Edit([(("sky",), rows(0, 48))])])
    assert [who.open(1)[2].shares()["sky"] for who in (ada, bo)] == [0.1, 0.2]


def test_an_answer_about_a_region_never_changes_a_finished_mask(unlabelled):
    labeller = Labeller(unlabelled, "")
    labeller.apply(1, [Edit([(("sky",), rows(0, 24))], {"sky": True})])
    with pytest.raises(InputError, match="mask of sky is finished"):
        labeller.apply(1, [Edit([(("sky",), rows(0, 120))])], keep_finished=True)
    answer = Edit([(("skin",), rows(0, 120))], only_unmarked=True)
    labeller.apply(1, [answer], keep_finished=True)
    assert labeller.open(1)[2].shares() == {"sky": 0.1, "skin": 0.4}
