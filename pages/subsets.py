"""Subset size: whether a class has enough photos, and how many more a tolerance needs."""

import streamlit as st

from ..engine.basis.subsets import DISTANCE_TOLERANCE, FIT_TOLERANCE
from ..engine.figures.study import segmenters, subsets
from ..engine.figures.study.results import rows_of
from ..engine.names import NORMAL
from .parts.cache import cached
from .parts.runs.adding import require_analysis
from .parts.study.shared import open_study, paper_switch, pick_class, pick_segmenter
from .parts.widgets.controls import slider
from .parts.widgets.display import chart, table
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header("Are there enough photos?")
    run, results = open_study(page)
    require_analysis(run, "subsets")
    name = pick_class(page, results.class_names)
    with page.controls:
        best = next(iter(cached(segmenters.leaders, results, name)), None)
        segmenter = pick_segmenter("Segmenter's line", run, results.segmenters, best)
    with_paper = paper_switch(page, results)
    fit_tolerance, tolerance = _pick_tolerances()
    page.answer(cached(subsets.subsets_answer, results, name, fit_tolerance, tolerance))
    if rows_of(results.subsets, name).empty:
        st.info("Subsets start at 10 photos. Import or label more of this class, and run again.")
        st.stop()

    charts = st.grid(2, min_column_width=420, gap="medium")
    with charts.container():
        chart(
            "A subset against the whole",
            subsets.subset_curve,
            results,
            name,
            segmenter,
            with_paper,
            caption=subsets.CURVE_MEANING,
        )
    with charts.container():
        meaning = subsets.DISJOINT_MEANING
        chart(
            "Two separate samples",
            subsets.disjoint_curve,
            results,
            name,
            tolerance,
            caption=meaning,
        )
    table("Distances in degrees", results.subsets[results.subsets["class"].isin([name, NORMAL])])


def _pick_tolerances() -> tuple[float, float]:
    """Draw the sliders for the interval of fit, and for the distance in degrees."""
    with st.container(horizontal=True, gap="large"):
        fit_tolerance = slider(
            "Know fit within",
            "fit_tolerance",
            0.005,
            0.1,
            default=FIT_TOLERANCE,
            step=0.005,
            format="±%.3f",
            help="Half the width of the 95% interval of the best segmenter's fit.",
        )
        tolerance = slider(
            "Bases of two separate samples within",
            "distance_tolerance",
            10.0,
            60.0,
            default=DISTANCE_TOLERANCE,
            step=1.0,
            format="%.0f°",
            help="There are enough photos only once the measured curve reaches this.",
        )
    return fit_tolerance, tolerance
