"""Reconstruction: how much of a class's masks a few eigenregions rebuild."""

import streamlit as st

from ..db.queries.results import class_photos
from ..engine.figures.study import bases, paper
from ..engine.figures.study.results import Results
from ..engine.names import HUMAN
from ..engine.workflows.explore.findings import masked_photos
from .parts.cache import cached, read
from .parts.study.shared import open_study, paper_switch, pick_class, show_photo
from .parts.widgets.controls import select, slider, text
from .parts.widgets.display import chart, table
from .parts.widgets.header import header

LISTED_PHOTOS = 200


def show() -> None:
    """Draw the page."""
    page = header("How much of a mask do a few eigenregions rebuild?")
    run, results = open_study(page)
    name = pick_class(page, results.class_names)
    with_paper = paper_switch(page, results)
    page.answer(cached(bases.reconstruction_answer, results, name))
    basis = results.basis(name, HUMAN)
    if basis is None:
        st.stop()

    charts = st.grid(2, min_column_width=400, gap="medium")
    with charts.container():
        chart(
            "Human masks of each class", bases.class_curves, results, with_paper, every_class=True
        )
    with charts.container():
        chart("Each segmenter on this class", bases.segmenter_curves, results, name)
    st.caption(
        "These curves mostly measure how smooth the masks are, and not how right: fixed tiles "
        f"score well. {bases.POSITION_MEANING}"
    )

    _rebuild_one_mask(run.run_id, results, name, basis.rank)
    table("Variance rebuilt", cached(bases.reconstruction_table, results, name))


def _rebuild_one_mask(run_id: int, results: Results, name: str, rank: int) -> None:
    st.subheader("Rebuild one mask", anchor=False)
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        search = text("Find a photo", "find", placeholder="Part of its name")
    asked = st.query_params.get("photo", "")
    rows = read(class_photos, run_id, name, search, asked, LISTED_PHOTOS).set_index("photo_id")
    if rows.empty:
        st.info("No photo of this class has such a name.")
        return
    with controls:
        labels = (rows["dataset"] + " / " + rows["photo"]).to_dict()
        hint = f"The first {LISTED_PHOTOS} that are found."
        chosen = select("Photo", "photo", labels, show=labels.__getitem__, help=hint, width=260)
        count = slider("Eigenregions", "components", 0, rank, default=paper.COMPONENTS)
    left, right = st.columns([1, 3], vertical_alignment="center")
    with left:
        for photo in read(masked_photos, rows.loc[[chosen]].drop(columns="coverage")):
            show_photo(photo, results.class_names)
    with right:
        coverage = rows["coverage"].to_dict()[chosen]
        chart("The mask, rebuilt", bases.rebuilt_mask, results, name, coverage, count)
