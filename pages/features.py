"""Features: what survives the search of the 2003 paper."""

import streamlit as st

from ..engine.figures.recognition import curves, features
from ..engine.figures.recognition.sections import FEATURES
from .parts.navigation import link
from .parts.runs.adding import require_analysis
from .parts.runs.choice import pick_run, results
from .parts.study.shared import pick_class
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header(FEATURES)
    run = pick_run(page)
    require_analysis(run, "errors")
    rates, surviving = results(run, "error_rates"), results(run, "features")
    name = pick_class(page, list(rates["class"].unique()))
    page.answer(features.features_answer(surviving, rates, name))
    if surviving.empty:
        stop_with("Label more photos with and without the classes.", "label", "Label photos")

    charts = st.grid(2, min_column_width=420, gap="medium")
    for title, draw, caption in (
        ("Surviving features", features.survival, features.SEARCH),
        ("Each on its own, with equal priors", features.rates_alone, features.ALONE),
    ):
        with charts.container():
            chart(title, draw, surviving, caption=caption, every_class=True)
    with st.expander("What the features are"):
        st.markdown(features.GLOSSARY)

    counts = results(run, "feature_counts")
    chart(
        "The best few, with real priors",
        features.by_count,
        counts,
        list(rates["class"].unique()),
        caption=features.COUNTS,
        every_class=True,
    )
    table(
        "Balanced accuracy on held-out photos",
        curves.rates_table(rates[rates["level"] == "region"]),
        caption=curves.RATE,
    )
    link(
        "errors",
        "See the regions that it gets wrong",
        {"run": run.run_id, "class": name, "view": "mistakes"},
    )
