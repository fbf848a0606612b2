import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import bootstrap

from eigenregions.db.queries.photo_figures import ResultKey
from eigenregions.db.queries.results import view
from eigenregions.engine.commands.main import main
from eigenregions.engine.errors import InputError
from eigenregions.engine.figures.charts import to_spec
from eigenregions.engine.figures.explore.compare import differences_answer, differences_chart
from eigenregions.engine.figures.measures import COMPARED
from eigenregions.engine.workflows.explore.compare import (
    Side,
    result_differences,
    setting_differences,
)
from eigenregions.engine.workflows.explore.paired import photo_changes
from tests.engine.workflows.explore.studied import copy_of

WHOLE_FRAME = "grid:columns=1,rows=1"


def sky_fits(workspace, run, segmenter):
    with workspace.read() as cursor:
        rows = view(cursor, "photo_scores", run.run_id)
    rows = rows[(rows["class"] == "sky") & (rows["segmenter"] == segmenter)]
    return rows.set_index("photo_id")["fit"]


def one_row(workspace, baseline, other, measure="fit"):
    (row,) = result_differences(workspace, baseline, [other], [measure], ["sky"]).to_dict("records")
    return row


def test_the_difference_is_on_shared_photos_with_scipys_paired_interval(studied):
    workspace, (whole, north, _) = studied
    before, after = sky_fits(workspace, whole, "grid"), sky_fits(workspace, north, "meanshift")
    changes = (after - before).dropna()
    row = one_row(workspace, Side(whole, "grid"), Side(north, "meanshift"))
    assert row["photos"] == len(changes) < len(before)
    assert row["difference"] == pytest.approx(changes.mean())
    assert row["whole_before"] == pytest.approx(before.mean())
    low, high = bootstrap([changes], np.mean, method="percentile", rng=0).confidence_interval
    assert (row["low"], row["high"]) == pytest.approx((low, high), abs=0.1 * (high - low))
    assert row["verdict"] == "better"
    back = one_row(workspace, Side(north, "meanshift"), Side(whole, "grid"))
    assert (back["verdict"], back["low"]) == ("worse", pytest.approx(-row["high"]))

    cells = ResultKey("sky", "grid"), ResultKey("sky", "meanshift")
    photos = photo_changes(workspace, whole, cells[0], north, cells[1], "fit")
    assert list(photos["photo_id"]) == list(changes.sort_values(ascending=False).index)


def test_near_copies_are_resampled_together(studied, tmp_path):
    workspace, (whole, *_) = studied
    workspace = copy_of(workspace, tmp_path)
    with workspace.write() as cursor:
        cursor.execute("UPDATE run_photos SET photo_group = photo_group % 4")
    row = one_row(workspace, Side(whole, "grid"), Side(whole, "kmeans"))
    assert np.isnan(row["low"])
    assert "at least 10" in row["reason"]


def test_missing_more_is_worse(studied):
    workspace, (whole, *_) = studied
    row = one_row(workspace, Side(whole, "kmeans"), Side(whole, WHOLE_FRAME), "missed")
    assert row["low"] > 0
    assert row["verdict"] == "worse"


def test_segmenters_pair_by_name_then_algorithm_then_with_the_best(studied):
    workspace, (whole, north, _) = studied
    rows = result_differences(workspace, Side(whole), [Side(north)], ["fit"], ["sky"])
    assert list(rows["baseline_segmenter"]) == ["kmeans"] * 3
    assert rows["verdict"][0] == "same"
    assert rows["whole_before"][0] != rows["whole_after"][0]
    rows = result_differences(workspace, Side(whole), [Side(studied[1][2])], ["fit"], ["sky"])
    assert list(rows["baseline_segmenter"]) == list(rows["segmenter"])


def test_whole_runs_also_compare_their_best_and_human_rates(studied):
    workspace, (whole, north, _) = studied
    rows = result_differences(workspace, Side(whole), [Side(north)], ["rate"], ["sky"])
    assert dict(zip(rows["segmenter"], rows["baseline_segmenter"], strict=True)) == {
        "human": "human", "best": "best",
        "kmeans": "kmeans", "kmeans:k=2": "kmeans", "meanshift": "kmeans",
    }  # fmt: skip


def test_runs_that_share_no_photo_get_no_verdict(studied):
    workspace, (_, north, south) = studied
    row = one_row(workspace, Side(north, "kmeans"), Side(south, "kmeans"))
    assert (row["photos"], row["reason"]) == (0, "no photo is shared")
    assert row["difference"] == row["whole_after"] - row["whole_before"]
    assert np.isnan(row["low"])


def test_rates_inside_a_run_are_the_runs_own(studied):
    workspace, (whole, *_) = studied
    rows = result_differences(workspace, Side(whole, "grid"), [Side(whole, "kmeans")], ["rate"])
    rows = rows.dropna(subset="verdict")
    assert len(rows) >= 3
    assert list(rows["before"]) == pytest.approx(list(rows["whole_before"]))
    assert list(rows["after"]) == pytest.approx(list(rows["whole_after"]))


@pytest.mark.parametrize("measure", [name for name in COMPARED if name != "iou"])
def test_every_measure_has_an_answer_and_a_chart(studied, measure):
    workspace, (whole, *others) = studied
    rows = result_differences(workspace, Side(whole), [*map(Side, others)], [measure], ["skin"])
    assert "nan" not in differences_answer(rows, measure, "skin")
    chart = differences_chart(rows, measure)
    chart.to_dict(validate=True)
    drawn = max(to_spec(chart)["datasets"].values(), key=len)
    assert len({row["pair"] for row in drawn}) == len(rows)


def test_only_what_differs_is_listed(studied):
    workspace, (whole, north, south) = studied
    table = setting_differences(workspace, whole, [north, south]).set_index("what")
    assert list(table.loc["Data sets"]) == ["north, south", "north", "south"]
    assert list(table.loc["Photos dropped"]) == ["0", "12", "20"]
    assert not {"Matching", "Photos added", "Photos with another mask"} & set(table.index)
    assert setting_differences(workspace, whole, [whole]).empty


def test_a_segmenter_is_found_in_any_spelling(studied):
    north = studied[1][1]
    assert Side.checked(north, "KMeans:d=16, k=2").segmenter == "kmeans:k=2"
    with pytest.raises(InputError, match="It has: kmeans, kmeans:k=2, meanshift"):
        Side.checked(north, "grid")


def test_the_command_prints_rows_and_names_bad_input(studied, cli):
    compare = ["--workspace", studied[0].folder, "compare"]
    done = cli(*compare, "1:grid", "2:kmeans:k=2", "--class", "Sky", "--format", "json")
    (row,) = json.loads(done.stdout)
    assert (row["baseline_segmenter"], row["segmenter"]) == ("grid", "kmeans:k=2")
    assert "Data sets: north, south (run 1); north (run 2)" in done.stderr
    assert "does not start with a run's id" in cli(*compare, "1", "kmeans", check=False).stderr


@pytest.mark.parametrize(("measure", "total"), [("rate", "sum"), ("missed", "mean")])
def test_the_photos_changes_make_up_the_change(studied, measure, total):
    workspace, (whole, north, _) = studied
    rows = result_differences(workspace, Side(whole, "grid"), [Side(north, "kmeans")], [measure])
    row = rows.loc[rows["difference"].abs().idxmax()]
    variant = (row["eigenregions"], row["classifier"]) if measure == "rate" else ()
    before, after = (ResultKey(row["class"], name, *variant) for name in ("grid", "kmeans"))
    photos = photo_changes(workspace, whole, before, north, after, measure)
    assert photos["difference"].agg(total) == pytest.approx(row["difference"])
    assert abs(row["difference"]) > 0.01


def test_the_command_loads_no_charts(studied):
    code = f"from {main.__module__} import main; import sys, atexit; "
    code += "atexit.register(lambda: print(*sys.modules)); main()"
    arguments = ["--workspace", studied[0].folder, "compare", "1", "2"]
    loaded = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split()
    assert "pandas" in loaded
    assert "altair" not in loaded
