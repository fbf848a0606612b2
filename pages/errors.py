"""Errors: the curves, thresholds and worst mistakes of the 2003 paper's classifier."""

import streamlit as st

from ..db.queries.results import mistakes_by_fold
from ..engine.figures.recognition import curves, errors
from ..engine.figures.recognition.sections import ERRORS
from ..engine.workflows.study.settings import settings_of
from .parts.cache import read_run
from .parts.runs.choice import pick_run, results
from .parts.study.mistakes import show_mistakes
from .parts.study.shared import pick_class
from .parts.widgets.controls import choose, slider
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header

VIEWS = {"regions": "Regions", "mistakes": "Worst mistakes", "photos": "Whole photos"}


def show() -> None:
    """Draw the page."""
    page = header(ERRORS)
    run = pick_run(page)
    rates, points = results(run, "error_rates"), results(run, "error_curves")
    if rates.empty:
        stop_with("This run did not measure errors.", "runs", "Start a run")
    name = pick_class(page, list(rates["class"].unique()))
    with page.controls:
        view = choose("Show", "view", VIEWS, show=VIEWS.__getitem__)
    level = "photo" if view == "photos" else "region"
    page.answer((errors.photos_answer if view == "photos" else errors.regions_answer)(rates, name))
    own = errors.of_class(points, level, name)
    if own.empty:
        stop_with("Label more photos with and without this class.", "label", "Label photos")

    if view == "mistakes":
        show_mistakes(run, name, rates["segmenter"].iloc[0])
        st.stop()

    if view == "photos":
        own_rates = errors.of_class(rates, level, name)
        caption = f"{errors.PHOTOS} {curves.CURVES}"
        chart("Error curves of photos", curves.method_curves, own, own_rates, caption=caption)
    else:
        left, right = st.columns([3, 2], gap="large")
        with right:
            st.subheader("Threshold", anchor=False)
            usual = min(max(settings_of(run).threshold, 0.01), 0.99)
            threshold = slider(
                "Take a region above this probability",
                "threshold",
                0.01,
                0.99,
                default=usual,
                step=0.01,
            )
            costs = [
                slider(f"Cost of a false {side} ({what})", f"{side}_cost", 1, 50, default=1)
                for side, what in (("positive", "a false alarm"), ("negative", "a miss"))
            ]
            by_fold = read_run(run, mistakes_by_fold, name)
            choice = errors.choose_threshold(by_fold, name, round(threshold, 2), *costs)
            st.markdown(choice.text)
        with left:
            searched = errors.searched(points)
            title = "Error curves of regions"
            chart(title, curves.class_curves, searched, choice.marks, caption=curves.CURVES)
        charts = st.grid(2, min_column_width=420, gap="medium")
        with charts.container():
            confusion = results(run, "confusion")
            chart("Confusion matrix", errors.confusion_matrix, confusion, caption=errors.CONFUSION)
        with charts.container():
            learning = results(run, "learning_curves")
            chart("Learning curves", errors.learning_curves, learning, caption=errors.LEARNING)

    table("Rates", curves.rates_table(rates[rates["level"] == level]), caption=curves.RATE)
