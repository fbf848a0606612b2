"""The sentences follow the data. Every table here is made by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eigenregions.engine.figures.study import bases, rates, segmenters, subsets, summary, verdicts
from eigenregions.engine.figures.study.results import Results

NAMES = ["kmeans", "meanshift", "grid"]


def made(
    verdicts=("best", "behind", "behind"),
    distances=(20, 30, 80),
    position=0.9,
    apart=10,
    missed=0.0,
):
    def table(**columns):
        return pd.DataFrame({"class": "sky", "reason": None, **columns})

    human = table(reference="human", segmenter=NAMES, distance=distances)
    general = table(reference="kmeans", segmenter=NAMES, distance=[0, apart, 70])
    return Results(
        "1",
        (3, 3),
        classes=table(photos=[100], position_score=position),
        bases=table(segmenter=["human"], mean=[np.eye(9)[2]]),
        eigenregions=table(
            segmenter="human",
            component=range(1, 7),
            variance_share=[0.4, 0.1, 0.1, 0.1, 0.1, 0.2],
            vector=list(np.eye(9)[:6]),
        ),
        reconstruction=pd.DataFrame(),
        predictions=table(segmenter=NAMES, iou=np.nan, pooled_iou=np.nan, verdict=None)[:0],
        distances=pd.concat([human, general.assign(**{"class": "general"})]),
        scores=table(
            segmenter=NAMES,
            fit=[0.8, 0.7, 0.3],
            low=0.76,
            high=0.84,
            verdict=verdicts,
            missed=missed,
            photos=100,
        ),
        subsets=table(size=[10, 40], mean=[50.0, 20.0], disjoint=[60.0, 30.0]),
        rates=table(
            segmenter="kmeans",
            eigenregions=["none", "general", "specific"],
            classifier="gaussian",
            rate=[0.8, 0.85, 0.9],
        ),
    )


def test_a_real_lead_and_a_tie():
    assert segmenters.best_answer(made(), "sky") == (
        "For **sky**, **kmeans** fits best (0.80), clearly ahead of meanshift (0.70). "
        "The paper's distance agrees: kmeans is the closest (20°)."
    )
    tie = made(("best", "tied", "behind"))
    assert "**kmeans** and **meanshift** are tied" in segmenters.best_answer(tie, "sky")
    assert "are tied for sky" in summary.summary_answer(tie)


def test_no_lead_is_claimed_without_an_interval():
    unsure = made((None, None, None))
    assert "too few photos" in segmenters.best_answer(unsure, "sky")
    assert "fits best" not in summary.summary_answer(unsure)
    assert "fits best" not in str(summary.class_card(unsure, "sky").findings)


def test_no_winner_is_named_when_nothing_is_found_even_if_the_run_stored_one():
    lost = made(missed=1.0)
    said = [
        summary.summary_answer(lost),
        segmenters.best_answer(lost, "sky"),
        verdicts.headline("sky", lost.scores),
        str(summary.class_card(lost, "sky").findings),
    ]
    assert all("no winner" in text and "kmeans" not in text for text in said)


def test_every_headline_says_that_its_winner_misses_many_photos():
    for missed, expected in ([0.71, 0, 0], True), ([0.02, 0.9, 0.9], False):
        results = made(missed=missed)
        said = [
            summary.summary_answer(results),
            segmenters.best_answer(results, "sky"),
            verdicts.headline("sky", results.scores),
            str(summary.class_card(results, "sky").findings),
        ]
        assert [("misses" in text, "kmeans misses 71%" in text) for text in said] == [
            (expected, expected)
        ] * 4


def test_a_curve_short_of_its_tolerance_is_not_enough_and_goes_on_dotted():
    results = made()
    assert "**enough**" not in subsets.subsets_answer(results, "sky", 0.001, 28)
    assert "still 30.0° apart" in subsets.subsets_answer(results, "sky", 0.001, 28)
    drawn = (str(subsets.disjoint_curve(results, "sky", limit).to_dict()) for limit in (28, 35))
    assert ["extrapolated" in chart for chart in drawn] == [True, False]


def test_distance_against_fit_and_against_the_paper():
    results = made(distances=(30, 20, 80))
    assert "meanshift (20°), is not the best by fit" in segmenters.best_answer(results, "sky")
    assert "For sky, the closest" in summary.summary_answer(results)
    assert "found kmeans closer than meanshift" in segmenters.paper_remark(results, "sky")
    assert segmenters.paper_remark(made(), "sky") == ""


def test_a_class_without_figures_gives_its_reason():
    results = made()
    empty = replace(results, scores=results.scores.assign(fit=np.nan, reason="no photo has it"))
    assert summary.summary_answer(empty) == "Nothing can be said of **sky**: no photo has it."


def test_place_and_localisation():
    assert "top right" in bases.eigenregions_answer(made(), "sky")
    strong, weak = (bases.reconstruction_answer(made(position=s), "sky") for s in (0.9, 0.55))
    assert "**80%**" in strong.replace("\\", "")
    assert "**strongly localised**" in strong
    assert "do not bear that out" in weak
    assert "do not bear that out" not in strong


@pytest.mark.parametrize(
    ("mean", "place"),
    [
        ([0.95, 0.94, 0.93, 0.4, 0.4, 0.4, 0, 0, 0], "at the top of the frame"),
        ([0, 0.5, 0, 0, 0.5, 0, 0, 0, 0], "at the centre of the frame"),
        ([0.5, 0.4, 0.5, 0.5, 0.3, 0.5, 0.5, 0.5, 0.5], "not kept to one side"),
    ],
)
def test_one_cell_does_not_decide_the_place(mean, place):
    results = made()
    results = replace(results, bases=results.bases.assign(mean=[np.array(mean)]))
    assert place in bases.eigenregions_answer(results, "sky")


def test_general_bases_are_compared_without_the_grid():
    assert "hardly depend" in bases.eigenregions_answer(made(apart=10), "general")
    assert "order or shape differs" in bases.eigenregions_answer(made(apart=40), "general")


def test_half_the_tolerance_takes_four_times_the_photos():
    results = made()
    exact = replace(results, scores=results.scores.assign(low=0.75, high=0.875))
    answer = subsets.subsets_answer(exact, "sky", 0.03125, 35)
    assert "**about 300 more needed**. For two" in answer
    assert answer.endswith("**enough**.")


@pytest.mark.parametrize(
    ("low", "words"), [(0.1, "beat the general"), (-0.1, "cannot be told"), (-0.3, "do worse")]
)
def test_specific_against_general_follows_the_paired_interval(low, words):
    gains = pd.DataFrame({"class": ["sky"], "low": low, "high": low + 0.2})
    answer = rates.rates_answer(made(), "kmeans", gains)
    assert words in answer
    assert ("The paper found them ahead" in answer) == (low < 0)
