"""A run that takes analyses from earlier ones equals a run that computes them all."""

import shutil

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from PIL import Image

from eigenregions.db.queries import runs
from eigenregions.db.queries.rows import column
from eigenregions.db.queries.tags import add_tags
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.names import BLUISH_CAST
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.segmenters.table import SegmenterSpec
from eigenregions.engine.workflows.data.datasets import remove_dataset, rename_dataset
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.explore import breakdown
from eigenregions.engine.workflows.jobs.job import CancelledError
from eigenregions.engine.workflows.study import execute, reuse
from eigenregions.engine.workflows.study.execute import add_analyses, execute_run
from eigenregions.engine.workflows.study.functions import queue_function_run
from eigenregions.engine.workflows.study.manifest import plan_manifest, run_manifest
from eigenregions.engine.workflows.study.plan import pinned_sources, queue_plan, queue_run
from eigenregions.engine.workflows.study.repeating import settings_now
from eigenregions.engine.workflows.study.settings import Settings, settings_of
from eigenregions.engine.workflows.study.stages.table import ANALYSES, OPTIONAL
from eigenregions.engine.workflows.study.status import delete_run, run_job, run_status

BASE = {"classes": ["sky"], "segmenters": ["kmeans", "grid"], "folds": 2, "grid_wh": (4, 3)}
EVERY = " ".join(ANALYSES)
CHANGES = {
    "datasets": (["scenes"], EVERY),
    "tags": (["some"], ""),
    "orientation": ("landscape", EVERY),
    "classes": (["sky", "skin"], ""),
    "colours": ({"sky": "b<-20"}, ""),
    "min_share": (0.3, "detectors"),
    "segmenters": (["grid:columns=3", "kmeans"], "subsets network errors detectors"),
    "labels": ({"grid": "squares"}, EVERY),
    "matching": ("any", "predictions subsets network errors detectors"),
    "size_wh": ((32, 24), ""),
    "grid_wh": ((2, 2), ""),
    "purity": (0.95, "scores eigenregions predictions subsets detectors"),
    "threshold": (0.9, "scores eigenregions predictions subsets detectors"),
    "folds": (3, ""),
    "seed": (1, ""),
    "thorough": (True, "scores eigenregions predictions subsets classifiers"),
    "analyses": (["errors"], EVERY),
}
"""Another value for each setting, and the analyses that it leaves as they are."""


def queue(workspace, afresh=False, **changes):
    return queue_run(workspace, Settings.checked(**BASE | changes), afresh=afresh)


def stored(workspace, run_id):
    """Read every table that has rows of runs, in its order, but for the records of the run."""
    query = """
        SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_oid, table_name)
        WHERE column_name = 'run_id' AND NOT contains(table_name, 'run')
    """
    rows = "SELECT * EXCLUDE (run_id) FROM {} WHERE run_id = ?"
    with workspace.read() as cursor:
        return {
            table: cursor.execute(rows.format(table), [run_id]).df()
            for table in column(cursor, query)
        }


def assert_same(first, second):
    for table, rows in first.items():
        assert_frame_equal(rows, second[table], check_exact=True, obj=table)


def reused(workspace, **changes):
    """Return the analyses that a run takes over, having checked it against one that takes none."""
    reusing, fresh = queue(workspace, **changes), queue(workspace, afresh=True, **changes)
    taken = execute_run(workspace, reusing)
    if taken:
        assert execute_run(workspace, fresh) == {}
        assert_same(stored(workspace, reusing), stored(workspace, fresh))
    return " ".join(taken)


def matching_keys(workspace, run_id):
    """Return the analyses for which a queued run has the key of run 1."""
    keys = []
    for number in 1, run_id:
        settings = settings_of(get_run(workspace, number))
        pinned = pinned_sources(workspace, number)
        keys.append(reuse.analysis_keys(ANALYSES.values(), settings, *pinned, {}))
    return " ".join(name for name in ANALYSES if keys[0][name] == keys[1][name])


def get_run(workspace, run_id):
    with workspace.read() as cursor:
        return runs.get_run(cursor, run_id)


def flipped_masks(scenes, folder):
    path = sorted((shutil.copytree(scenes, folder) / "masks").iterdir())[0]
    Image.open(path).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)
    return folder


@pytest.fixture(scope="module")
def studied_folder(tmp_path_factory, imported_folder):
    workspace = Workspace(shutil.copytree(imported_folder, tmp_path_factory.mktemp("reuse") / "w"))
    with workspace.write() as cursor:
        add_tags(cursor, range(1, 30), ["some"])
    assert execute_run(workspace, queue(workspace)) == {}
    return workspace.folder


@pytest.fixture
def studied(workspace, studied_folder):
    """The test's own workspace, in which run 1 has every analysis."""
    shutil.copytree(studied_folder, workspace.folder, dirs_exist_ok=True)
    return workspace


def test_the_analyses_declare_every_row_once(studied):
    tables = stored(studied, 1)
    keys = dict(tables.pop("analysis_keys").to_numpy())
    declared = dict.fromkeys(tables, 0)
    for name, analysis in ANALYSES.items():
        assert set(analysis.ignores) <= set(Settings.model_fields)
        with studied.read() as cursor:
            _, found = reuse.earlier_rows(cursor, analysis, keys[name])
        for table, rows in found.items():
            declared[table] += len(rows)
    assert declared == {table: len(rows) for table, rows in tables.items()}
    empty = {table for table, count in declared.items() if not count}
    assert empty == {"predictions", "photo_predictions", "picks", "picked_photos", "breakdowns"}


@pytest.mark.parametrize("setting", Settings.model_fields)
def test_a_changed_setting_redoes_what_it_touches(studied, setting):
    value, kept = CHANGES[setting]
    assert matching_keys(studied, queue(studied, **{setting: value})) == kept
    if kept not in ("", EVERY):
        assert reused(studied, **{setting: value}, analyses=kept.split()) == kept


def test_the_settings_that_touch_nothing_change_nothing(studied):
    changes = {setting: value for setting, (value, kept) in CHANGES.items() if kept == EVERY}
    assert reused(studied, **changes | {"analyses": ["all"]}) == EVERY


def test_imported_maps_count_only_where_they_are_read(studied, scenes, tmp_path):
    chosen = {"segmenters": ["kmeans", "model"], "analyses": ["subsets"]}
    import_paths(studied, [scenes], name="model", kind="segmenter")
    execute_run(studied, queue(studied, **chosen))
    changes = {"matching": "union", "purity": 0.9, "threshold": 0.8}
    assert reused(studied, **chosen, **changes) == "predictions subsets"
    assert len(stored(studied, 3)["photo_predictions"])
    import_paths(studied, [flipped_masks(scenes, tmp_path / "new")], name="model", kind="segmenter")
    assert reused(studied, **chosen) == "subsets"


def test_a_function_that_gives_other_regions_under_its_name_is_scored_again(studied):
    settings = Settings.checked(**BASE | {"segmenters": ["mine"], "analyses": ["subsets"]})
    for rows in 10, 20:
        functions = {"mine": lambda image, rows=rows: np.indices(image.shape[:2])[0] < rows}
        run_id, _ = queue_function_run(studied, settings, functions)
        assert execute_run(studied, run_id).keys() == {"subsets"}


def test_only_the_detectors_tags_count_and_only_for_them(studied):
    with studied.write() as cursor:
        add_tags(cursor, [1], ["holiday"])
    assert matching_keys(studied, queue(studied)) == EVERY
    with studied.write() as cursor:
        add_tags(cursor, [1, 2], [BLUISH_CAST])
    assert matching_keys(studied, queue(studied)) == EVERY.removesuffix(" detectors")


def test_another_mask_photo_group_or_fold_redoes_everything(studied, scenes, tmp_path):
    for changed in "photo_group", "fold":
        run_id = queue(studied)
        with studied.write() as cursor:
            cursor.execute(
                f"UPDATE run_photos SET {changed} = ({changed} = 0)::INTEGER "
                "WHERE run_id = ? AND photo_id = 1",
                [run_id],
            )
        assert matching_keys(studied, run_id) == ""
    import_paths(studied, [write_scenes(tmp_path / "more", 1, seed=3)])
    assert matching_keys(studied, queue(studied)) == ""
    assert matching_keys(studied, queue(studied, datasets=["scenes"])) == EVERY
    import_paths(studied, [flipped_masks(scenes, tmp_path / "corrected")], name="scenes")
    assert matching_keys(studied, queue(studied, datasets=["scenes"])) == ""


def test_other_versions_redo_what_they_touch(studied, monkeypatch):
    monkeypatch.setattr(SegmenterSpec, "version", property(lambda spec: 99))
    assert execute_run(studied, queue(studied, analyses=["subsets"])) == {"subsets": 1}
    for name, other in ("library_versions", lambda: {"numpy": "99"}), ("__version__", "99"):
        monkeypatch.setattr(reuse, name, other)
        assert execute_run(studied, queue(studied, analyses=["subsets"])) == {}


def test_a_run_that_takes_everything_opens_no_photo_and_outlives_its_source(studied, monkeypatch):
    expected = stored(studied, 1)
    monkeypatch.delattr(execute, "Study")
    monkeypatch.setattr(execute, "_ROWS_PER_TRANSACTION", 100)
    assert execute_run(studied, queue(studied)) == dict.fromkeys(ANALYSES, 1)
    delete_run(studied, 1)
    assert_same(stored(studied, 2), expected)


def test_the_source_can_be_deleted_during_a_run(studied):
    expected = queue(studied, afresh=True, matching="any", analyses=["subsets"])
    sources = [1]

    def delete_source(stage, done, total):
        if sources:
            delete_run(studied, sources.pop())

    run_id = queue(studied, matching="any", analyses=["subsets"])
    assert execute_run(studied, run_id, progress=delete_source)["subsets"] == 1
    execute_run(studied, expected)
    assert not sources
    assert_same(stored(studied, run_id), stored(studied, expected))


def cancel_once_measured(workspace, run_id):
    def cancel(stage, done, total):
        if stage == "Segmenting photos" and done:
            run_job(workspace, run_id).cancel()

    return cancel


def test_checkpoints_of_fewer_segmenters_go_when_the_source_has_gone(imported):
    execute_run(imported, queue(imported, analyses=["scores"]))
    run_id = queue(imported, analyses=["subsets"])
    with pytest.raises(CancelledError):
        execute_run(imported, run_id, progress=cancel_once_measured(imported, run_id))
    delete_run(imported, 1)
    assert execute_run(imported, run_id) == {}
    execute_run(imported, expected := queue(imported, afresh=True, analyses=["subsets"]))
    assert_same(stored(imported, run_id), stored(imported, expected))


def test_a_manifest_keeps_the_analyses_and_computes_them(studied):
    execute_run(studied, queue(studied, analyses=["subsets"]))
    manifest = run_manifest(studied, get_run(studied, 2)).encode()
    assert execute_run(studied, queue_plan(studied, plan_manifest(studied, manifest, "m"))) == {}
    assert_same(stored(studied, 3), stored(studied, 2))
    with studied.read() as cursor:
        assert settings_now(cursor, 3).analyses[-2:] == ("predictions", "subsets")


def test_detectors_run_by_default_only_for_sky_or_their_tags(imported):
    def analyses(**changes):
        return settings_of(get_run(imported, queue(imported, **changes))).analyses

    assert analyses() == analyses(classes=["skin"], analyses=["all"]) == tuple(ANALYSES)
    assert set(ANALYSES) - set(analyses(classes=["skin"])) == {"detectors"}
    with imported.write() as cursor:
        add_tags(cursor, [1], [BLUISH_CAST])
    assert analyses(classes=["skin"]) == tuple(ANALYSES)
    assert "classifiers" in analyses(analyses=["Network"])
    with pytest.raises(InputError, match="There is no analysis 'nets'"):
        analyses(analyses=["nets"])


def test_analyses_added_one_by_one_are_those_of_a_whole_run(studied, scenes, tmp_path):
    execute_run(studied, run_id := queue(studied, afresh=True, analyses=["scores"]))
    import_paths(studied, [flipped_masks(scenes, tmp_path / "corrected")], name="scenes")
    rename_dataset(studied, "scenes", "renamed")
    for name in OPTIONAL:
        assert add_analyses(studied, run_id, [name]) == [name]
    assert add_analyses(studied, run_id, ["all"]) == []
    assert settings_of(get_run(studied, run_id)).analyses == tuple(ANALYSES)
    assert_same(stored(studied, run_id), stored(studied, 1))


def test_an_addition_that_is_cut_off_leaves_the_run_as_it_was(studied, monkeypatch):
    execute_run(studied, run_id := queue(studied, afresh=True, analyses=["subsets"]))
    before = get_run(studied, run_id)
    with pytest.raises(CancelledError):
        add_analyses(studied, run_id, ["network"], progress=cancel_once_measured(studied, run_id))
    with monkeypatch.context() as patch, pytest.raises(NameError):
        patch.setattr(execute, "_ROWS_PER_TRANSACTION", 100)
        patch.delattr(execute, "_record_done")
        add_analyses(studied, run_id, ["network"])
    assert get_run(studied, run_id) == before
    assert run_status(studied, before) == "done"
    assert stored(studied, run_id)["rates"].empty
    assert add_analyses(studied, run_id, ["all"]) == [*OPTIONAL[1:]]
    assert_same(stored(studied, run_id), stored(studied, 1))


def test_a_large_run_keeps_the_breakdowns_of_the_analyses_that_it_has(imported, monkeypatch):
    monkeypatch.setattr(breakdown, "KEPT_FROM_PHOTOS", 1)
    execute_run(imported, queue(imported, analyses=["scores"]))
    assert set(stored(imported, 1)["breakdowns"]["name"]) == {"scores"}
    add_analyses(imported, 1, ["classifiers"])
    assert set(stored(imported, 1)["breakdowns"]["name"]) == {"scores", "rates"}


def test_an_addition_says_why_it_cannot_be_made(imported):
    run_id = queue(imported, analyses=["scores"])
    execute_run(imported, run_id)
    remove_dataset(imported, "scenes")
    with pytest.raises(InputError, match="Run 1 cannot be added to, as some of its photos"):
        add_analyses(imported, run_id, ["subsets"])
