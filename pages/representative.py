"""Representative: a few photos whose eigenregions are those of the whole class."""

import math
from functools import partial

import pandas as pd
import streamlit as st

from ..db.queries.results import picked_photos, view
from ..db.queries.runs import Run
from ..engine.figures import picks as figures
from ..engine.figures.study.results import rows_of
from ..engine.workflows.explore.findings import masked_photos
from ..engine.workflows.study.picking import LEAST_PHOTOS, pick_photos
from ..engine.workflows.study.settings import settings_of
from .parts.cache import current_workspace, read
from .parts.runs.choice import pick_run, results
from .parts.server.access import is_owner
from .parts.study.shared import pick_class, show_photo
from .parts.widgets.actions import action
from .parts.widgets.controls import choose, pager
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header

PER_PAGE = 16


def show() -> None:
    """Draw the page."""
    page = header("Which few photos stand for a class?")
    run = pick_run(page)
    photo_counts = results(run, "classes").set_index("class")["photos"]
    name = pick_class(page, list(photo_counts.index))
    most = int(photo_counts[name]) - 1
    if most < LEAST_PHOTOS:
        stop_with("This class has too few photos to pick from.", "label", "Label more")
    if is_owner():
        _pick_form(run, name, most)

    picks = rows_of(read(view, "picks", run.run_id), name)
    if picks.empty:
        st.query_params.pop("size", None)
        page.answer(
            "None have been picked yet. A pick is a small set whose eigenregions are close to "
            "those of the whole class: a quick test set, or the photos to label again with care."
        )
        return
    with page.controls:
        size = choose("Picked", "size", picks["size"].unique().tolist())
    checks = picks[picks["size"] == size]
    page.answer(figures.pick_answer(checks))
    _charts(checks)
    _photos(run, name, size)


def _pick_form(run: Run, name: str, most: int) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Photos to pick", LEAST_PHOTOS, most, min(50, most), width=150)
        action(
            "Pick",
            partial(pick_photos, current_workspace(), run, name, size),
            then=lambda _: st.query_params.update(size=str(size), page="1"),
            busy="Swapping photos in and out, for a few seconds",
            type="primary",
        )


def _charts(checks: pd.DataFrame) -> None:
    charts = st.grid(2, min_column_width=380, gap="medium")
    with charts.container():
        chart("Against the whole class", figures.pick_bars, checks, "whole")
    if checks["distance"].notna().all():
        title = "Against photos outside the pool"
        caption = "Picked or drawn from half of the photos, and measured against the other half."
        with charts.container():
            chart(title, figures.pick_bars, checks, "outside", caption=caption)


def _photos(run: Run, name: str, size: int) -> None:
    photos = read(picked_photos, run.run_id, name, size)
    table("The picked photos", photos[["dataset", "photo", "photo_id", "digest"]], folded=True)
    first = (pager("page", math.ceil(size / PER_PAGE)) - 1) * PER_PAGE
    tiles = st.grid(8, min_column_width=120)
    for photo in read(masked_photos, photos[first : first + PER_PAGE]):
        with tiles.container():
            show_photo(photo, settings_of(run).classes)
