import json

import pandas as pd
import pytest

from eigenregions.db.queries.photo_figures import NO_TAG
from eigenregions.db.queries.results import view
from eigenregions.engine.figures.explore.breakdown import parts_answer
from eigenregions.engine.stats.rates import COUNTS
from eigenregions.engine.workflows.explore import breakdown
from eigenregions.engine.workflows.explore.breakdown import narrowed_settings, rates_by, scores_by
from eigenregions.engine.workflows.study.settings import settings_of
from tests.engine.workflows.explore.studied import SEGMENTERS, copy_of, finish

KEYS = ["class", "segmenter"]


def stored(workspace, name, run):
    with workspace.read() as cursor:
        return view(cursor, name, run.run_id)


def test_a_part_has_the_scores_of_a_run_on_that_part_alone(studied):
    workspace, (whole, _, south) = studied
    rows = scores_by(workspace, whole, "dataset")
    ours = rows[rows["dataset"] == "south"].set_index(KEYS)
    theirs = stored(workspace, "scores", south).set_index(KEYS).loc[ours.index]
    assert len(ours) == 9
    figures = [
        "fit",
        "low",
        "high",
        "gap_low",
        "gap_high",
        "matched_iou",
        "missed",
        "photos",
        "verdict",
    ]
    pd.testing.assert_frame_equal(ours[figures], theirs[figures], check_dtype=False)


def test_one_part_gives_back_the_runs_rates(studied):
    workspace, (whole, *_) = studied
    keys, figures = [*KEYS, "eigenregions"], ["rate", "low", "high", *COUNTS]
    ours = rates_by(workspace, whole, "orientation").set_index(keys)
    theirs = stored(workspace, "rates", whole).dropna(subset="rate").set_index(keys)
    assert len(ours) == len(theirs) > 10
    pd.testing.assert_frame_equal(ours[figures], theirs.loc[ours.index, figures], check_dtype=False)


def test_a_photo_counts_under_each_tag_and_small_parts_get_no_verdict(studied):
    workspace, (whole, *_) = studied
    rows = rates_by(workspace, whole, "tag")
    assert dict(zip(rows["tag"], rows["photos"], strict=True)) == {
        "dawn": 8, "<b>fog</b>": 3, NO_TAG: 23,
    }  # fmt: skip
    fog = scores_by(workspace, whole, "tag", ["sky"], ["<b>fog</b>"])
    assert fog["fit"].notna().all()
    assert fog[["low", "verdict"]].isna().all(axis=None)
    assert "at least 10" in fog["reason"].iloc[0]


def test_narrowing_changes_one_setting(studied):
    _, (whole, _, south) = studied
    assert narrowed_settings(whole, "dataset", "south", settings_of(whole).classes) == settings_of(
        south
    )
    assert narrowed_settings(whole, "tag", "dawn", ["sky"]).tags == ("dawn",)
    assert narrowed_settings(whole, "tag", "dawn", ["sky"]).classes == ("sky",)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["best", "behind", "tied", "best"], "**a** is best or tied for best in every data set"),
        (["best", "behind", "behind", "best"], "No segmenter is best in every data set"),
    ],
)
def test_the_answer_says_whether_one_segmenter_always_leads(verdicts, expected):
    columns = {"dataset": [*"xxyy"], "segmenter": [*"abab"], "fit": [0.9, 0.1, 0.4, 0.5]}
    rows = pd.DataFrame(columns | {"verdict": verdicts, "missed": 0.0})
    answer = parts_answer(rows, "fit", "sky")
    assert "from 0.90 in **x** (a) to 0.50 in **y** (b)" in answer
    assert expected in answer
    assert "misses 70% of the photos" in parts_answer(rows.assign(missed=0.7), "fit", "sky")


def test_the_command_line_breaks_down(studied, cli):
    results = ["--workspace", studied[0].folder, "results"]
    rows = json.loads(cli(*results, "rates", "--run", 1, "--by", "Tag", "--format", "json").stdout)
    fog = [row for row in rows if row["tag"] == "<b>fog</b>"]
    assert fog
    assert all(row["low"] is None and row["reason"] for row in fog)
    refused = cli(*results, "distances", "--run", 1, "--by", "dataset", check=False)
    assert refused.returncode == 1
    assert "run --like 1 --dataset NAME" in refused.stderr


def test_a_large_run_keeps_the_breakdowns_that_would_be_computed(
    studied, cli, tmp_path, monkeypatch
):
    workspace = copy_of(studied[0], tmp_path)
    results = ["--workspace", workspace.folder, "results", "--run"]
    asked = [("rates", "tag", "json"), ("scores", "dataset", "table"), ("rates", "dataset", "csv")]

    def printed(run_id):
        return [
            cli(*results, run_id, name, "--by", by, "--format", form).stdout
            for name, by, form in asked
        ]

    monkeypatch.setattr(breakdown, "KEPT_FROM_PHOTOS", 1)
    again = finish(workspace, segmenters=SEGMENTERS)
    with monkeypatch.context() as patch:
        patch.setattr(breakdown, "BREAKDOWNS", {})
        kept = printed(again.run_id)
    with workspace.write() as cursor:
        cursor.execute("DELETE FROM breakdowns")
    assert kept == printed(again.run_id)
