"""Classification: the paper's Table 2, with what it leaves out."""

import streamlit as st

from ..engine.figures.measures import NAMES, RATES
from ..engine.figures.study import rates
from ..engine.workflows.explore.paired import specific_gains
from .parts.cache import cached, read_run
from .parts.runs.adding import offer_analysis, require_analysis
from .parts.study.shared import CLICK, follow, open_study, paper_switch, pick_class, pick_segmenter
from .parts.widgets.controls import choose
from .parts.widgets.display import chart, table
from .parts.widgets.header import header

MEASURE_NAMES = {"rate": "Regions", "pixel_rate": "Pixels", "pixel_iou": "Pixel IoU"}


def show() -> None:
    """Draw the page."""
    page = header("Do eigenregions help to classify regions?")
    run, results = open_study(page)
    require_analysis(run, "classifiers")
    with page.controls:
        usual = rates.default_segmenter(results)
        segmenter = pick_segmenter("Regions of", run, results.segmenters, usual)
        measure = choose("Scored on", "measure", RATES, show=MEASURE_NAMES.__getitem__)
    name = pick_class(page, results.class_names)
    with_paper = paper_switch(page, results)
    gains = read_run(run, specific_gains, segmenter)
    page.answer(cached(rates.rates_answer, results, segmenter, gains))

    charts = st.grid(2, min_column_width=420, gap="medium")
    with charts.container():
        picked = chart(
            f"{NAMES[measure]}, with {segmenter}",
            rates.rates_heatmap,
            results,
            segmenter,
            measure,
            with_paper,
            every_class=True,
        )
        follow(run, picked, measure)
    with charts.container():
        title = f"95% intervals, with {segmenter}"
        follow(run, chart(title, rates.rate_intervals, results, name, segmenter), "rate")
    st.caption(f"{rates.MEANING} {cached(rates.best_remark, results)} {CLICK}")

    offer_analysis(run, "network")
    picked = table(
        "Scores and their counts",
        cached(rates.table_2, results, segmenter, with_paper).dropna(axis=1, how="all"),
        caption="The sentence above compares class-specific with general eigenregions by a "
        "difference that is paired by photo, which is sharper than these separate intervals.",
        pickable=True,
    )
    follow(run, picked, "rate")
