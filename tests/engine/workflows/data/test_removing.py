import json
import shutil

import numpy as np
import pandas as pd
import pytest

from eigenregions.db.errors import WorkspaceError
from eigenregions.engine.errors import InputError
from eigenregions.engine.scenes.scene import scene
from eigenregions.engine.workflows.data.datasets import (
    nothing_removed,
    remove_dataset,
    rename_dataset,
)
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.data.helpers import count, query, stored_files, verdicts


def test_removing_erases_only_what_nothing_else_uses(workspace, scenes, tmp_path):
    few = shutil.copytree(scenes, tmp_path / "few", ignore=shutil.ignore_patterns("*00[2-5].*"))
    import_paths(workspace, [few])
    files = stored_files(workspace)
    import_paths(workspace, [scenes], tags=["mine"])
    keys = [(picture, "recipe") for picture in stored_files(workspace)]
    workspace.cache.put(dict.fromkeys(keys, b"regions"))
    assert remove_dataset(workspace, "scenes") == 2
    assert stored_files(workspace) == files
    assert {
        picture for picture, _ in workspace.cache.get([picture for picture, _ in keys], "")
    } == files
    assert count(workspace, "photos WHERE signature IS NOT NULL") == count(workspace, "tags") == 2
    assert query(workspace, "SELECT DISTINCT dataset FROM results.masks") == [("few",)]


def test_importing_after_a_removal_brings_the_same_photos_back(workspace, scenes):
    photos = "SELECT photo_id, picture, photo_group, grouped, held_out FROM photos ORDER BY 1"
    import_paths(workspace, [scenes])
    before = query(workspace, photos), verdicts(workspace, ["sky"])
    remove_dataset(workspace, "scenes")
    assert not stored_files(workspace)
    assert import_paths(workspace, [scenes])[0].name == "scenes"
    assert (query(workspace, photos), verdicts(workspace, ["sky"])) == before


def test_nothing_is_removed_under_an_import_or_a_backup(workspace, scenes):
    import_paths(workspace, [scenes])
    with nothing_removed(workspace), pytest.raises(InputError, match="under way"):
        remove_dataset(workspace, "scenes")
    assert count(workspace, "results.masks") == 18


def test_names_stay_unique(workspace, scenes):
    for name in "one", "two":
        import_paths(workspace, [scenes], name=name)
    with pytest.raises(WorkspaceError, match="already"):
        rename_dataset(workspace, "one", "two")
    with pytest.raises(WorkspaceError, match="There are: one, two"):
        remove_dataset(workspace, "three")


def test_the_demo_runs_apart_from_real_photos_and_its_figures_outlive_it(cli, workspace, scenes):
    out = scenes.with_name("out")
    import_paths(workspace, [scenes], name="demo")
    cli("demo", "--scenes", 20)
    assert query(workspace, "SELECT status, generated, datasets, photos FROM runs") == [
        ("done", True, ["demo (2)"], 20)
    ]
    scores = cli("results", "scores", "--format", "csv").stdout
    assert "vegetation,kmeans" in scores
    assert len(json.loads(cli("export", "manifest").stdout)["photos"]) == 20
    cli("datasets", "remove", "demo (2)", "--yes")
    assert cli("results", "scores", "--format", "csv").stdout == scores
    cli("export", "tables", "--out", out, "--format", "csv", "--format", "parquet")
    assert len(pd.read_parquet(out / "scores.parquet")) == len(scores.splitlines()) - 1


def test_scenes_follow_their_seed():
    pixels, mask = scene(3)
    np.testing.assert_array_equal(scene(3)[0], pixels)
    assert (scene(3, seed=1)[0] != pixels).mean() > 0.5
    assert min(mask.shares().values()) > 0.01
