"""Data sets that are renamed or removed while something else still refers to them."""

import numpy as np
import pytest

from eigenregions.db.queries.catalogue import default_datasets
from eigenregions.engine.errors import InputError
from eigenregions.engine.masks.edits import Edit
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.datasets import remove_dataset, rename_dataset
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.label.labelling import Labeller


@pytest.mark.parametrize(("kind", "studied"), [("imported", ["labels"]), ("generated", [])])
def test_labels_outlive_their_data_set_as_real_photos_only_if_it_was_real(
    workspace, tmp_path, kind, studied
):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 1)])
    with workspace.write() as cursor:
        cursor.execute("UPDATE datasets SET kind = ?", [kind])
    labeller = Labeller(workspace, "")
    everywhere = np.ones(labeller.open(1)[1].shape[:2], bool)
    labeller.apply(1, [Edit([(("sky",), everywhere)])])
    remove_dataset(workspace, "scenes")
    with workspace.read() as cursor:
        assert [dataset.name for dataset in default_datasets(cursor)] == studied


def test_a_data_set_keeps_its_name_while_a_tuning_needs_it(workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 1)])
    tuning = Job.named(workspace.folder, "tune").working("Tuning kmeans")
    with tuning, pytest.raises(InputError, match="Tuning kmeans is under way"):
        rename_dataset(workspace, "scenes", "hills")
    with Job.named(workspace.folder, "run-1").working("Run 1"):
        rename_dataset(workspace, "scenes", "hills")
