"""Distances: which segmenter is closest to the human masks, and which fits them best."""

import streamlit as st

from ..db.queries.runs import Run
from ..engine.figures.measures import DISTANCE_MEANING, DISTANCES, FIT_MEANING
from ..engine.figures.study import segmenters
from ..engine.figures.study.results import Results
from .parts.cache import cached
from .parts.navigation import link
from .parts.study.shared import CLICK, follow, open_study, paper_switch, pick_class
from .parts.widgets.controls import choose
from .parts.widgets.display import chart, table
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header("Which segmenter finds a class best?")
    run, results = open_study(page)
    name = pick_class(page, results.class_names)
    with page.controls:
        kind = choose(
            "Distance",
            "distance",
            DISTANCES,
            show={"angle": "Angle", "frechet": "Fréchet"}.__getitem__,
            help="The angle is the paper's. The Fréchet distance compares means and "
            "covariances whole, so it does not jump when two eigenregions swap rank.",
        )
    with_paper = paper_switch(page, results)
    remark = cached(segmenters.paper_remark, results, name)
    page.answer(f"{cached(segmenters.best_answer, results, name)} {remark}")

    _charts(run, results, name, kind, with_paper)
    link(
        "breakdown",
        "Break this down by data set, tag or orientation",
        {"run": run.run_id, "class": name},
    )
    picked = table(
        "All scores",
        cached(segmenters.scores_table, results, with_paper),
        caption=segmenters.SCORES_MEANING,
        pickable=True,
    )
    follow(run, picked, "fit")


def _charts(run: Run, results: Results, name: str, kind: str, with_paper: bool) -> None:
    measure = DISTANCES[kind].column
    charts = st.grid(2, min_column_width=420, gap="medium")
    with charts.container():
        picked = chart(
            "Distance to the human masks",
            segmenters.distance_heatmap,
            results,
            kind,
            with_paper,
            caption=f"{DISTANCE_MEANING} {CLICK}",
            every_class=True,
        )
        follow(run, picked, measure)
    with charts.container():
        meaning = f"{FIT_MEANING} Bars are 95% intervals."
        follow(run, chart("Fit", segmenters.fit_intervals, results, name, caption=meaning), "fit")
    with charts.container():
        meaning = "Top left is best. Imported segmenters are not timed."
        picked = chart(
            "Fit against time", segmenters.fit_against_time, results, name, caption=meaning
        )
        follow(run, picked, "fit")
    with charts.container():
        meaning = "Angles are weighted by the variances of the row, so they are not symmetric."
        picked = chart(
            "Between segmenters", segmenters.pairs_heatmap, results, name, kind, caption=meaning
        )
        follow(run, picked, measure)
