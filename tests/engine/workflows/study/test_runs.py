import json
import shutil

import pytest
from pandas.testing import assert_frame_equal
from PIL import Image

from eigenregions.db.queries import runs
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.masks.legend import DEFAULT_CLASSES
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.segmenters.table import SegmenterSpec
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.jobs.job import CancelledError
from eigenregions.engine.workflows.study.manifest import plan_manifest, run_manifest
from eigenregions.engine.workflows.study.plan import pinned_sources, queue_plan, queue_run
from eigenregions.engine.workflows.study.settings import Settings
from eigenregions.engine.workflows.study.status import delete_run, run_job, run_status

QUICK = {"classes": ["sky"], "folds": 3, "grid_wh": (4, 3), "segmenters": ["kmeans", "grid"]}


def assert_same(first, second):
    for name, rows in first.items():
        assert len(rows)
        assert_frame_equal(rows, second[name], check_exact=True)


def get_run(workspace, run_id):
    with workspace.read() as cursor:
        return runs.get_run(cursor, run_id)


def test_jobs_and_import_order_change_nothing(imported, scenes, tmp_path, study):
    other, copy = Workspace(tmp_path / "other"), shutil.copytree(scenes, tmp_path / "scenes")
    for path in sorted((copy / "images").iterdir())[:25]:
        path.unlink()
    import_paths(other, [copy], name="scenes")
    import_paths(other, [scenes], name="scenes")
    assert_same(
        study(imported, options={"jobs": 1}, **QUICK), study(other, options={"jobs": 3}, **QUICK)
    )


def test_new_matching_and_grid_segment_nothing_again(imported, study, monkeypatch):
    first = study(imported, **QUICK)
    monkeypatch.delattr(SegmenterSpec, "segment")
    second = study(imported, **QUICK | {"matching": "any", "grid_wh": (2, 2)})
    assert second["scores"]["fit"].tolist() == first["scores"]["fit"].tolist()
    assert second["scores"]["regions_per_photo"].sum() > first["scores"]["regions_per_photo"].sum()


def test_a_cancelled_run_resumes_on_what_it_pinned(imported, scenes, tmp_path, study, figures):
    expected = study(imported, **QUICK)
    run_id = queue_run(
        imported, Settings.checked(**QUICK, analyses=["subsets", "classifiers"]), afresh=True
    )
    reports = []

    def cancel_after_a_chunk(stage, done, total):
        reports.append(done)
        if done:
            run_job(imported, run_id).cancel()

    with pytest.raises(CancelledError):
        study(imported, run_id=run_id, options={"progress": cancel_after_a_chunk})
    assert run_status(imported, get_run(imported, run_id)) == "cancelled"
    assert all(rows.empty for rows in figures(imported, run_id).values())

    corrected = shutil.copytree(scenes, tmp_path / "corrected")
    for path in (corrected / "masks").iterdir():
        Image.open(path).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)
    import_paths(imported, [corrected], name="scenes")
    resumed = []
    options = {"progress": lambda stage, done, total: resumed.append(done)}
    assert_same(study(imported, run_id=run_id, options=options), expected)
    assert resumed[0] >= reports[-1] > 0
    assert not study(imported, **QUICK)["scores"].equals(expected["scores"])


def test_near_copies_share_a_fold_and_exact_ones_count_once(imported, scenes, tmp_path):
    copies = shutil.copytree(scenes, tmp_path / "copies")
    for path in sorted((copies / "images").iterdir())[:10]:
        Image.open(path).resize((280, 210)).save(path)
    import_paths(imported, [copies])
    photos, _ = pinned_sources(imported, queue_run(imported, Settings()))
    assert len(photos) == 50
    assert (photos.groupby("photo")["fold"].nunique() == 1).all()


@pytest.mark.parametrize("count", [1, 3])
def test_too_few_photos_give_reasons_not_zeros(workspace, tmp_path, cli, count):
    import_paths(workspace, [write_scenes(tmp_path / "few", count)])
    assert "too few photos" in cli("run").stderr
    for table, figure in [("distances", "distance"), ("rates", "rate"), ("scores", "low")]:
        rows = json.loads(cli("results", table, "--format", "json").stdout)
        undefined = [row for row in rows if row[figure] is None]
        assert undefined
        assert all(row["reason"] for row in undefined)


def test_generated_scenes_stay_out_of_real_runs(imported, tmp_path):
    import_paths(imported, [write_scenes(tmp_path / "demo", 2, seed=1)], kind="generated")
    run = get_run(imported, queue_run(imported, Settings()))
    assert (run.datasets, run.photos, run.generated) == (["scenes"], 40, False)
    assert Settings.model_validate_json(run.settings).classes == DEFAULT_CLASSES
    with pytest.raises(InputError, match="cannot be in one run"):
        queue_run(imported, Settings(datasets=("demo", "scenes")))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"classes": ["cloud"]}, "No mask has the class 'cloud'"),
        ({"classes": ["normal"]}, "rename that class"),
        ({"segmenters": ["kmean"]}, "no segmenter 'kmean'"),
        ({"segmenters": ["kmeans:z=1"]}, "no parameter 'z'"),
        ({"grid_wh": (7, 6)}, "7x6 must divide the working size 64x48"),
        ({"size_wh": (6400, 4800)}, "Working size must be at most 512, not 6400"),
        ({"folds": "ten"}, "^Folds must be a whole number, not 'ten'.$"),
        ({"purity": "1"}, "^Purity must be below 1, not '1'.$"),
        ({"matching": "most"}, "'majority', 'any' or 'union'"),
        ({"colours": {"sea": "blue"}}, "colour is set for 'sea'"),
        ({"orientation": "portrait"}, "No photo is in"),
    ],
)
def test_bad_settings_name_their_cause(imported, settings, cause):
    with pytest.raises(InputError, match=cause):
        queue_run(imported, Settings.checked(**settings))


def test_a_manifest_gives_a_colleague_the_same_figures(imported, scenes, tmp_path, study):
    expected = study(imported, seed=5, **QUICK)
    manifest = run_manifest(imported, get_run(imported, 1)).encode()
    colleague = Workspace(tmp_path / "colleague")
    import_paths(colleague, [write_scenes(tmp_path / "own", 3, seed=9)])
    with pytest.raises(InputError, match="for 40 of its 40 photos"):
        plan_manifest(colleague, manifest, "run.json")
    import_paths(colleague, [scenes], name="another name")
    edited = json.loads(manifest)
    edited["settings"]["labels"] = dict.fromkeys(edited["settings"]["segmenters"], "human")
    with pytest.raises(InputError, match="distinct name"):
        plan_manifest(colleague, json.dumps(edited).encode(), "run.json")
    edited = json.loads(manifest)
    edited["photos"][-1]["maps"] = {"model": edited["photos"][-1]["masks"]["sky"]}
    with pytest.raises(InputError, match="maps for only some of its photos"):
        plan_manifest(colleague, json.dumps(edited).encode(), "run.json")
    run_id = queue_plan(colleague, plan_manifest(colleague, manifest, "run.json"))
    assert_same(study(colleague, run_id=run_id), expected)


def test_deleting_a_run_leaves_the_others_and_its_id_unused(imported, study, figures):
    kept = study(imported, **QUICK)
    study(imported, **QUICK)
    delete_run(imported, 2)
    assert all(rows.empty for rows in figures(imported, 2).values())
    assert_same(figures(imported, 1), kept)
    assert queue_run(imported, Settings()) == 3


def test_results_print_in_each_format(imported, study, cli):
    assert "No run has finished" in cli("results", "scores", check=False).stderr
    study(imported, **QUICK)
    rows = json.loads(cli("results", "reconstruction", "--format", "json").stdout)
    assert rows[-1]["rate"] == pytest.approx(1)
    lines = cli("results", "scores", "--format", "csv").stdout.splitlines()
    assert lines[0].startswith("run_id,class,segmenter,fit,low,high,")
    assert len(lines) == len(cli("results", "scores").stdout.splitlines()) == 4
    assert "Choose from" in cli("results", "nothing", check=False).stderr
