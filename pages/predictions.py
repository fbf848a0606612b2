"""Predictions: imported label maps that name a class, against the masks at full size."""

import streamlit as st

from ..engine.figures import predictions as figures
from ..engine.figures.study.results import rows_of
from .parts.runs.choice import pick_run, results
from .parts.study.shared import CLICK, follow, pick_class
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header(figures.QUESTION)
    run = pick_run(page)
    predictions = results(run, "predictions")
    if predictions.empty:
        stop_with(
            "This run has no imported maps that name its classes. Import a network's output, or a "
            "second person's masks, as a segmenter. Then choose it in a new run.",
            "data",
            "Import a segmenter's maps",
        )
    name = pick_class(page, list(predictions["class"].unique()))
    page.answer(figures.predictions_answer(predictions, name))
    follow(
        run,
        chart("Overlap with the masks", figures.iou_intervals, predictions, name, caption=CLICK),
    )
    table("Scores", rows_of(predictions, name).drop(columns="class"), caption=figures.MEANING)

    photos = rows_of(results(run, "photo_predictions"), name).drop(columns="class")
    worst = photos.sort_values(["iou", "false_share"], ascending=[True, False])
    table("Each photo, worst first", worst, folded=True)
    st.caption(
        "`share` is the class's part of the frame, and `false_share` the part wrongly taken for it."
    )
