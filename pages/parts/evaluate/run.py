"""A run's imported maps as predictions of one class, with the photos behind their scores."""

from functools import partial

import pandas as pd
import streamlit as st

from ....db.queries.photo_figures import part_sizes, photo_parts
from ....db.queries.runs import Run, finished_run
from ....engine.figures import predictions as figures
from ....engine.figures.evaluate.behind import Number
from ....engine.figures.explore.breakdown import PARTS
from ....engine.figures.study.results import rows_of
from ....engine.workflows.evaluate.pictures import open_predicted
from ..cache import current_workspace, read, read_run
from ..navigation import go
from ..runs.choice import generated_notice, results
from ..study.shared import pick_class
from ..widgets.controls import choose, select
from ..widgets.display import chart, table
from ..widgets.header import Header
from ..widgets.text import bold
from .photos import photo_strips, pick_size
from .shown import CLICK, controls_row


def run_predictions(page: Header, run_id: int) -> None:
    """Draw what a run found of the maps that name its classes."""
    run = read(finished_run, run_id)
    if run.generated:
        with page.notices:
            generated_notice()
    predictions = results(run, "predictions")
    name = pick_class(page, list(predictions["class"].unique()))
    page.answer(figures.predictions_answer(predictions, name))
    rows = rows_of(predictions, name).drop(columns="class").sort_values("iou", ascending=False)
    with page.controls:
        view = choose("View", "view", ["scores", "photos"], show=str.title)
    if view == "scores":
        picks = (
            chart(
                "Overlap with the masks", figures.iou_intervals, predictions, name, caption=CLICK
            ),
            table("Scores", rows, caption=figures.MEANING, pickable=True),
        )
        for picked in filter(None, picks):
            go(
                "evaluate",
                {"run": run_id, "class": name, "view": "photos", "segmenter": picked["segmenter"]},
            )
        return

    with controls_row():
        number = Number(select("Model", "segmenter", rows["segmenter"]), "pooled_iou", name)
        full_size = pick_size()
        by_photo = _of_part(run, results(run, "photo_predictions"))
    iou = rows_of(by_photo[by_photo["segmenter"] == number.segmenter], name)["iou"].mean()
    st.markdown(
        f"The photos behind the IoU of {bold(number.segmenter)}, **{iou:.3f}**, worst first."
    )
    photos = figures.worst_photos(by_photo, name, number.segmenter)
    opened = partial(open_predicted, current_workspace(), run, name, list(rows["segmenter"]))
    photo_strips(photos, number, opened, full_size)


def _of_part(run: Run, by_photo: pd.DataFrame) -> pd.DataFrame:
    """Draw the choice of a data set, a tag and an orientation, and return their photos' rows."""
    for by, sizes in read_run(run, part_sizes).items():
        if len(sizes) > 1:
            label, options = PARTS[by].capitalize(), ["", *sizes]
            if part := select(label, by, options, show=lambda name: name or "All", width=140):
                photos = read_run(run, photo_parts, by)
                by_photo = by_photo[
                    by_photo["photo_id"].isin(photos["photo_id"][photos["part"] == part])
                ]
    return by_photo
