"""Suggestions for a class that no model knows."""

import shutil

import pytest

from eigenregions.db.queries.tags import add_tags
from eigenregions.engine.features import dinov2
from eigenregions.engine.masks.edits import Edit
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.scenes.scene import scene, start_dataset, write_scene
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.label import aids, learning
from eigenregions.engine.workflows.label.labelling import Labeller
from tests.pretrained import need_dinov2

SKIES = [number for number in range(10) if scene(number)[1].shares().get("sky", 0) > 0.1][:5]


@pytest.fixture
def labeller(workspace, tmp_path):
    start_dataset(folder := tmp_path / "holiday")
    for number in SKIES:
        write_scene(folder, number)
    shutil.rmtree(folder / "masks")
    (folder / "classes.csv").unlink()
    import_paths(workspace, [folder])
    return Labeller(workspace, "")


def heaven(photo_id):
    return scene(SKIES[photo_id - 1])[1].truth("sky") == YES


def paint(labeller, *photo_ids, where=heaven, finished=True):
    for i in photo_ids:
        edit = Edit([(("other",), ~where(i)), (("heaven",), where(i))], {"heaven": finished})
        labeller.apply(i, [edit])


def suggestion(labeller):
    """The IoU of the draft of photo 5 with its sky, and the draft's source."""
    suggested, source = aids.draft(labeller.workspace, 5, labeller.open(5)[1], ["heaven"])
    return (suggested & heaven(5)).sum() / (suggested | heaven(5)).sum(), source


def test_a_new_class_is_suggested_once_two_photos_are_finished(labeller, monkeypatch):
    need_dinov2()
    paint(labeller, 1)
    paint(labeller, 2, finished=False)
    assert suggestion(labeller) == (0, "")
    paint(labeller, 2)
    iou, source = suggestion(labeller)
    assert iou > 0.85
    assert source == "a model learnt from 2 finished photos"

    read, labelled = [], learning.labelled_photo
    monkeypatch.setattr(learning, "labelled_photo", lambda *a: read.append(a) or labelled(*a))
    paint(labeller, 3)
    assert "3 finished photos" in suggestion(labeller)[1]
    assert len(read) == 1
    assert sorted(aids.least_certain(labeller.workspace, [4, 5], ["heaven", "skin"])) == [4, 5]


def test_without_the_weights_it_says_so_and_forgets_what_is_repainted(labeller, offline):
    paint(labeller, 1, 2, 3, where=lambda i: ~heaven(i))
    assert suggestion(labeller)[0] < 0.1
    paint(labeller, 1, 2, 3)
    iou, source = suggestion(labeller)
    assert iou > 0.5
    assert "3 finished photos, on the classic features" in source


def test_weights_that_arrive_later_are_taken_up(labeller, tmp_path):
    need_dinov2()
    paint(labeller, 1, 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dinov2, "_loaded", {})
        patch.setenv("EIGENREGIONS_WEIGHTS", str(tmp_path / "nothing"))
        assert "EIGENREGIONS_WEIGHTS" in suggestion(labeller)[1]
    iou, source = suggestion(labeller)
    assert iou > 0.85
    assert source == "a model learnt from 2 finished photos"


def test_a_declared_test_split_teaches_nothing(labeller, offline):
    with labeller.workspace.write() as cursor:
        add_tags(cursor, [1, 2], ["test"])
    paint(labeller, 1, 2, 3)
    assert suggestion(labeller) == (0, "")
