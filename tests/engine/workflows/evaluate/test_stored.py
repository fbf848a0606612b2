import csv
import io
import shutil

import numpy as np
import pytest
from distributed import LocalCluster
from pandas.testing import assert_frame_equal
from PIL import Image
from scipy.io import savemat

from eigenregions.db.queries.evaluations import all_evaluations
from eigenregions.db.queries.results import view
from eigenregions.db.queries.saved_views import save_view, saved_views
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.figures.evaluate.behind import CONFUSION, Number, photos_behind
from eigenregions.engine.masks.edits import replacement
from eigenregions.engine.masks.legend import Legend
from eigenregions.engine.masks.mask import Mask
from eigenregions.engine.workflows.data.backup import back_up, restore_backup
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.evaluate.pictures import open_scored
from eigenregions.engine.workflows.evaluate.stored import load_evaluation
from eigenregions.engine.workflows.evaluate.upkeep import delete_evaluation
from eigenregions.engine.workflows.explore.report import report
from eigenregions.engine.workflows.label.labelling import Labeller
from tests.engine.workflows.evaluate.streets import evaluated

NUMBERS = ["segmenter", "class", "pooled_iou", "dice", "boundary_f", "photos"]


def test_folders_and_imported_data_give_one_answer_which_is_stored(workspace, streets):
    _, from_folders = evaluated(workspace, streets / "streets", streets / "good", streets / "poor")
    import_paths(workspace, [streets / "streets"])
    import_maps(workspace, streets / "poor", "poor", classes_file=streets / "streets/classes.csv")
    number, imported = evaluated(workspace, "streets", streets / "good", "poor")
    assert_frame_equal(imported.scores[NUMBERS], from_folders.scores[NUMBERS])
    assert imported.tags == from_folders.tags == ["train", "val"]
    assert imported.problems.empty

    loaded = load_evaluation(workspace, number)
    for table in ("breakdown", "photo_scores"):
        ours, stored = (
            getattr(each, table)().sort_index(kind="stable") for each in (imported, loaded)
        )
        assert_frame_equal(
            ours, stored, check_index_type=False, check_categorical=False, check_dtype=False
        )
    np.testing.assert_array_equal(loaded.errors, imported.errors)
    with workspace.read() as cursor:
        rows = view(cursor, "evaluation_scores").query("evaluation_id == 2")
    assert rows["pooled_iou"].tolist() == imported.scores["pooled_iou"].tolist()

    _, val = evaluated(workspace, "streets", "poor", tags=["val"])
    expected = imported.tagged("val").scores.query("segmenter == 'poor'")
    assert val.scores["pooled_iou"].tolist() == expected["pooled_iou"].tolist()


def test_a_correction_on_the_label_page_counts(workspace, streets):
    import_paths(workspace, [streets / "streets"])
    before = evaluated(workspace, "streets", streets / "poor")[1]
    labeller = Labeller(workspace, "ada")
    blank = labeller.open(1)[2]
    no_car = Mask(np.zeros_like(blank.values), Legend({0: ("other",)}), frozenset({"car"}))
    labeller.apply(1, [replacement(no_car, blank)])
    after = evaluated(workspace, "streets", streets / "poor")[1]
    old, new = (each.rows.groupby("class")[["hit", "missed"]].sum() for each in (before, after))
    assert new.loc["car", "missed"] < old.loc["car", "missed"]
    assert new.loc["sky"].tolist() == old.loc["sky"].tolist()


def test_pictures_outlive_the_files_and_go_with_their_data_set(workspace, streets, tmp_path):
    shutil.copytree(streets, files := tmp_path / "files")
    evaluated(workspace, files / "streets", files / "poor")
    import_paths(workspace, [files / "streets"])
    evaluated(workspace, "streets", files / "good")
    assert open_scored(workspace, 1, [0])[0].pixels is not None
    shutil.rmtree(files)
    back_up(workspace, tmp_path / "backup.zip")
    restore_backup(tmp_path / "backup.zip", restored := Workspace(tmp_path / "restored"))
    (loose,), (stored,) = (open_scored(restored, number, [0]) for number in (1, 2))
    assert (loose.pixels, list(loose.maps), stored.pixels.shape) == (None, ["poor"], (36, 48, 3))

    remove_dataset(workspace, "streets")
    assert len(workspace.pictures.files()) == 24
    assert [len(open_scored(workspace, number, [0])[0].truths) for number in (1, 2)] == [1, 0]
    with workspace.write() as cursor:
        for number in (1, 10, 2):
            save_view(cursor, str(number), "", "evaluate", f"evaluation={number}&view=where", [])
    delete_evaluation(workspace, 1)
    assert workspace.pictures.files() == []
    with workspace.read() as cursor:
        assert list(all_evaluations(cursor)) == [2]
        assert [saved.title for saved in saved_views(cursor).values()] == ["2", "10"]


def test_the_photos_behind_a_number_add_up_to_it(workspace, streets):
    number, evaluation = evaluated(workspace, streets / "streets", streets / "poor")
    cell = Number("poor", CONFUSION, "car", "road")
    answer, rows = photos_behind(evaluation, cell)
    pooled = evaluation.pooled_confusion().set_index(["class", "predicted"]).loc["car", "road"]
    assert (len(rows), rows["area"].sum()) == (pooled["photos"], pooled["pixels"])
    assert rows["area"].is_monotonic_decreasing
    assert "**100.0%**" in answer
    (photo,) = open_scored(workspace, number, rows.index[:1], True)
    marked, plain = (
        photo.panels(each, True)[-1].pixels
        for each in (cell, Number("poor", CONFUSION, "car", "x"))
    )
    assert (marked != plain).any(axis=2).sum() == rows["area"].iloc[0]

    for name in ("mean", "sky"):
        for measure in ("pooled_iou", "precision", "boundary_f"):
            value = evaluation.scores.set_index("class").loc[name, measure]
            assert f"**{value:.3f}**" in photos_behind(evaluation, Number("poor", measure, name))[0]


def test_the_report_has_no_photo_name_or_path(workspace, streets, tmp_path):
    shutil.copytree(streets / "good", tmp_path / "<b>net")
    (tmp_path / "<b>net/p17.png").unlink()
    number, _ = evaluated(workspace, streets / "streets", tmp_path / "<b>net", streets / "poor")
    html = report(workspace, None, evaluations=[number]).decode()
    assert all(part in html for part in ("&lt;b&gt;net", "1 map missing", "by tag", "Confusions"))
    assert not any(part in html for part in ("<b>", ">p17", "p17.", str(tmp_path)))


def test_annotators_and_built_in_segmenters_from_a_folder_and_imported(workspace, tmp_path):
    random = np.random.default_rng(0)
    for folder in ("images", "groundTruth"):
        (tmp_path / "set" / folder).mkdir(parents=True)
    tiles = np.arange(1, 13, dtype=np.uint16).reshape(3, 4).repeat(30, 0).repeat(10, 1)
    for number in range(3):
        photo = random.integers(256, size=(90, 40, 3), dtype=np.uint8)
        Image.fromarray(photo).save(tmp_path / f"set/images/{number}.jpg")
        people = np.empty((1, 2), object)
        people[0] = [{"Segmentation": tiles}, {"Segmentation": (tiles + 3) // 4}]
        savemat(tmp_path / f"set/groundTruth/{number}.mat", {"groundTruth": people})
    import_paths(workspace, [tmp_path / "set"])
    for truth in (tmp_path / "set", "set"):
        number, evaluation = evaluated(workspace, truth, "grid")
        values = load_evaluation(workspace, number).scores.set_index("measure")["value"]
        assert values[["covering", "vi", "boundary_recall", "asa"]].tolist() == [0.625, 1, 1, 1]
        assert not evaluation.notes
    panels = open_scored(workspace, number, [0])[0].panels(Number("grid", "covering"))
    assert [panel.title for panel in panels] == ["Photo", "Annotator 1", "Annotator 2", "grid"]
    assert b"Boundary recall" in report(workspace, None, evaluations=[number])


def test_classes_and_bare_regions_are_not_mixed_unasked(workspace, streets):
    models = streets / "good", "grid"
    with pytest.raises(InputError, match="--regions"):
        evaluated(workspace, streets / "streets", *models)
    scores = evaluated(workspace, streets / "streets", *models, regions=True)[1].scores
    assert scores.query("measure == 'covering'")["verdict"].tolist() == ["best", "behind"]


def test_a_cluster_gives_the_local_results(workspace, streets):
    arguments = workspace, streets / "streets", streets / "good", streets / "poor"
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        far = evaluated(*arguments, scheduler=cluster.scheduler_address)[1]
        assert cluster.scheduler.n_tasks == 6
    assert_frame_equal(far.scores, evaluated(*arguments)[1].scores, check_exact=True)
    assert len(workspace.pictures.files()) == 24


def test_the_command_prints_scores_and_fails_on_a_missing_map(cli, streets, tmp_path):
    shutil.copytree(streets / "good", tmp_path / "net")
    (tmp_path / "net/p3.png").unlink()
    models = tmp_path / "net", streets / "poor"
    done = cli("evaluate", streets / "streets", *models, "--format=csv", check=False)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(r["segmenter"], r["class"], r["verdict"], r["photos"]) for r in rows[:2]] == [
        ("net", "mean", "best", "23"),
        ("poor", "mean", "behind", "24"),
    ]
    assert done.returncode == 1
    assert "p3.jpg: has no map" in done.stderr
    assert "scored on 23 of 24 photos" in done.stderr
    assert cli("evaluations", "show", "--format=csv").stdout == done.stdout
