"""What the names and folders that a user gives are taken for."""

import os
import shutil
import sys

import pytest

import eigenregions as er
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.evaluate.streets import evaluated, write_streets


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_streets(tmp_path, 4)


def test_a_retrained_models_folder_is_not_taken_for_its_import(workspace, folder):
    import_paths(workspace, [folder / "streets"])
    import_maps(workspace, folder / "poor", "good", classes_file=folder / "streets/classes.csv")
    with pytest.raises(er.InputError, match=r"Write \./good for the folder, or good: for"):
        evaluated(workspace, "streets", "good")
    imported, on_disk, poor = (
        evaluated(workspace, "streets", name)[1].scores["pooled_iou"][0]
        for name in ("good:", "./good", "poor")
    )
    assert imported == poor < on_disk


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf_8_are_stored(workspace, folder):
    odd = (folder / "good").rename(folder / os.fsdecode(b"n\xe9t"))
    shutil.copy(odd / "p1.png", odd / os.fsdecode(b"caf\xe9.png"))
    assert "caf\ufffd" in evaluated(workspace, "streets", odd)[1].problems["message"][0]
    evaluation = evaluated(workspace, odd, odd)[1]
    assert evaluation.segmenters == (evaluation.truth,) == ("n\ufffdt",)


def test_masks_without_a_legend_need_none_for_a_built_in_segmenter(folder):
    (folder / "streets/classes.csv").unlink()
    assert "covering" in repr(er.evaluate("streets", "grid"))
    with pytest.raises(er.InputError, match="give --regions"):
        er.evaluate("streets", "good")


def test_an_option_that_only_import_has_is_called_so(folder):
    with pytest.raises(er.InputError, match="Only `import` takes --exclude"):
        er.evaluate("good", "streets")
