"""Errors: the curves, thresholds and worst mistakes of the 2003 paper's classifier."""

import pandas as pd
import streamlit as st

from ..db.queries.results import mistakes_by_fold
from ..db.queries.runs import Run
from ..engine.figures.recognition import curves, errors
from ..engine.figures.recognition.sections import ERRORS
from ..engine.workflows.explore.evidence import mistake_panels
from ..engine.workflows.study.naming import labelled
from ..engine.workflows.study.settings import settings_of
from .parts.cache import current_workspace, read_run
from .parts.runs.adding import require_analysis
from .parts.runs.choice import pick_run, results
from .parts.study.shared import pick_class
from .parts.widgets.controls import choose, slider
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header
from .parts.widgets.panels import panel_style, show_panels
from .parts.widgets.text import plain

VIEWS = {"regions": "Regions", "mistakes": "Worst mistakes", "photos": "Whole photos"}


def show() -> None:
    """Draw the page."""
    page = header(ERRORS)
    run = pick_run(page)
    require_analysis(run, "errors")
    rates, points = results(run, "error_rates"), results(run, "error_curves")
    name = pick_class(page, list(rates["class"].unique()))
    with page.controls:
        view = choose("Show", "view", VIEWS, show=VIEWS.__getitem__)
    level = "photo" if view == "photos" else "region"
    answer = errors.photos_answer if view == "photos" else errors.regions_answer
    page.answer(answer(labelled(rates, settings_of(run)), name))
    class_points = errors.of_class(points, level, name)
    if class_points.empty:
        stop_with("Label more photos with and without this class.", "label", "Label photos")

    if view == "mistakes":
        _worst_mistakes(run, name, rates["segmenter"].iloc[0])
        return
    if view == "photos":
        class_rates = errors.of_class(rates, level, name)
        caption = f"{errors.PHOTOS} {curves.CURVES}"
        title = "Error curves of photos"
        chart(title, curves.method_curves, class_points, class_rates, caption=caption)
    else:
        _curves_and_threshold(run, name, points)
        _confusion_and_learning(run)
    scores = curves.rates_table(rates[rates["level"] == level])
    table("Balanced accuracy", scores, caption=curves.RATE)


def _curves_and_threshold(run: Run, name: str, points: pd.DataFrame) -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:
        st.subheader("Threshold", anchor=False)
        usual = min(max(settings_of(run).threshold, 0.01), 0.99)
        label = "Take a region above this probability"
        threshold = slider(label, "threshold", 0.01, 0.99, default=usual, step=0.01)
        costs = [
            slider(f"Cost of a false {side} ({what})", f"{side}_cost", 1, 50, default=1)
            for side, what in (("positive", "a false alarm"), ("negative", "a miss"))
        ]
        by_fold = read_run(run, mistakes_by_fold, name)
        choice = errors.choose_threshold(by_fold, name, round(threshold, 2), *costs)
        st.markdown(choice.text)
    with left:
        title, searched = "Error curves of regions", errors.searched(points)
        chart(
            title,
            curves.class_curves,
            searched,
            choice.marks,
            settings_of(run).classes,
            caption=curves.CURVES,
            every_class=True,
        )


def _confusion_and_learning(run: Run) -> None:
    charts = st.grid(2, min_column_width=420, gap="medium")
    with charts.container():
        confusion = results(run, "confusion")
        chart(
            "Confusion matrix",
            errors.confusion_matrix,
            confusion,
            caption=errors.CONFUSION,
            every_class=True,
        )
    with charts.container():
        learning = results(run, "learning_curves")
        chart(
            "Learning curves",
            errors.learning_curves,
            learning,
            settings_of(run).classes,
            caption=errors.LEARNING,
            every_class=True,
        )


def _worst_mistakes(run: Run, name: str, segmenter: str) -> None:
    """Show the most confident false positives and false negatives of a class, as pictures."""
    mistakes = results(run, "mistakes")
    titles = {
        "false positive": f"Taken for {plain(name)}, wrongly",
        "false negative": f"Missed, though {plain(name)}",
    }
    panel_style()
    for kind, title in titles.items():
        st.subheader(title, anchor=False)
        rows = mistakes[(mistakes["class"] == name) & (mistakes["kind"] == kind)]
        if rows.empty:
            st.caption("None.")
        else:
            show_panels(mistake_panels(current_workspace(), run, name, segmenter, rows))
    st.caption(
        "The tinted region is the mistake. The most confident come first, one of each kind from a "
        "photo. Sometimes it is the mask that is wrong."
    )
