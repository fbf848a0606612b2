"""The photos behind one number of an evaluation, with their errors drawn in."""

import math
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from ....engine.basis.errors import ERRORS
from ....engine.figures.evaluate.answers import NAMES, main_rows
from ....engine.figures.evaluate.behind import (
    CONFUSION,
    Number,
    Order,
    colour_key,
    photos_behind,
)
from ....engine.figures.evaluate.charts import COMPONENTS
from ....engine.photos.write import data_url, encode_png
from ....engine.stats.evaluation import CLASS_MEASURES, MEAN, Evaluation
from ....engine.workflows.evaluate.pictures import ScoredPhoto, open_scored
from ..widgets.controls import pager, select, toggle
from ..widgets.header import Header
from ..widgets.panels import panel_style, show_panels
from ..widgets.text import bold, colour_chip, plain
from .shown import Shown, controls_row, pick_baseline, pick_model
from .views import pick_class, pick_subject

PHOTOS_PER_PAGE = 5
_MEASURES = {name: NAMES[name] for name in CLASS_MEASURES} | {
    CONFUSION: "Confusion", "missed": "Where missed", "invented": "Where invented",
}  # fmt: skip
_ORDERS: dict[Order, str] = {
    "worst": "Worst first", "area": "Largest errors", "best": "Best first", "name": "By name",
}  # fmt: skip


def photos_view(page: Header, shown: Shown, evaluation: Evaluation) -> None:
    """Draw the choice of a number, that number, and its photos."""
    with controls_row():
        number = _pick_number(evaluation)
        # A pooled score moves most with the largest errors, and not with the lowest scores.
        pooled = number.class_name != MEAN and number.measure in CLASS_MEASURES[:-1]
        usual: Order = "area" if pooled and not number.baseline else "worst"
        order = select(
            "Order", "order", _ORDERS, default=usual, show=_ORDERS.__getitem__, width=170
        )
        full_size = pick_size()
    answer, rows = photos_behind(evaluation, number, order)
    page.answer(answer)

    def opened(positions: Sequence[int]) -> list[ScoredPhoto]:
        return open_scored(shown.workspace, shown.evaluation_id, positions, full_size)

    photo_strips(rows, number, opened, full_size)


def pick_size() -> bool:
    """Draw the switch between small pictures and those of the masks' own size."""
    return toggle(
        "Full size", "full", help="One photo at a time, with every pixel that was scored."
    )


def photo_strips(
    rows: pd.DataFrame,
    number: Number,
    opened: Callable[[Sequence[int]], list[ScoredPhoto]],
    full_size: bool,
) -> None:
    """Draw a page of `rows`, which have photo, tags and remark. `opened` takes their index."""
    if rows.empty:
        return
    panel_style()
    if keys := [colour_chip(colour, label) for colour, label in colour_key(number).items()]:
        hatched = "\N{SQUARE WITH UPPER RIGHT TO LOWER LEFT FILL}&nbsp;not labelled"
        st.caption(" &nbsp; ".join([*keys, hatched]))
    strips, per_page = st.container(gap="small"), 1 if full_size else PHOTOS_PER_PAGE
    first = per_page * (pager("page", math.ceil(len(rows) / per_page)) - 1)
    rows = rows[first : first + per_page]
    photos = zip(rows.to_dict("records"), opened(list(rows.index)), strict=True)
    for place, (row, photo) in enumerate(photos, first + 1):
        with strips.container(gap="xxsmall"):
            about = " · ".join(map(plain, (*row["tags"], row["remark"])))
            st.markdown(f"{place:,}\\. {bold(row['photo'])} &nbsp;:small[{about}]")
            panels = photo.panels(number, full_size)
            if not (full_size and photo.truths):
                show_panels(panels)
                continue
            for panel in sorted(panels, key=lambda panel: not panel.chosen):
                if panel.pixels is not None:
                    st.caption(bold(panel.title))
                    source = data_url(encode_png(panel.pixels), "png")
                    picture = f'<img alt="" style="max-width: none" src="{source}">'
                    st.html(f'<div style="overflow-x: auto">{picture}</div>')


def _pick_number(evaluation: Evaluation) -> Number:
    segmenter = pick_model(evaluation, main_rows(evaluation.scores)["segmenter"].iloc[0])
    if evaluation.kind == "regions":
        measure = pick_subject(evaluation)
        return Number(segmenter, measure, baseline=pick_baseline(evaluation, segmenter))
    measure = select("Number", "measure", _MEASURES, show=_MEASURES.__getitem__, width=165)
    if measure == CONFUSION:
        cells = evaluation.confusion
        name = select("Class", "class", sorted(cells["class"].unique()))
        taken = cells[(cells["class"] == name) & (cells["segmenter"] == segmenter)]
        largest = taken.groupby("predicted", observed=True)["pixels"].sum().nlargest(len(taken))
        options = [*largest.index.drop(name, errors="ignore"), name]
        return Number(segmenter, measure, name, select("Taken for", "predicted", options))
    name, component = pick_class(evaluation.classes), 0
    if measure in ERRORS:
        component = select(
            "Pattern",
            "component",
            range(COMPONENTS + 1),
            show=lambda n: f"Eigenregion {n}" if n else "Mean",
            width=160,
        )
    return Number(segmenter, measure, name, "", component, pick_baseline(evaluation, segmenter))
