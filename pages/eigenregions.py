"""Eigenregions: each segmenter's beside the human ones, and the photos at both ends of each."""

import streamlit as st

from ..db.queries.runs import Run
from ..engine.figures.study import bases, segmenters
from ..engine.figures.study.marks import eigenregion_tile
from ..engine.figures.study.results import Results, rows_of
from ..engine.names import GENERAL, NORMAL
from ..engine.workflows.explore.findings import eigenregion_ends
from .parts.cache import cached, read
from .parts.study.shared import open_study, pick_class, pick_segmenter, show_photo
from .parts.widgets.controls import choose, select
from .parts.widgets.display import chart, table
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header("Where in the frame does a class lie?")
    run, results = open_study(page)
    name = pick_class(page, [*results.class_names, GENERAL, NORMAL])
    with page.controls:
        count = choose("Eigenregions shown", "components", (5, 8, 10), default=8)
    page.answer(cached(bases.eigenregions_answer, results, name))
    segmenter_names = bases.basis_owners(results, name)
    if not segmenter_names:
        st.stop()

    chart(
        "Mean coverage and eigenregions",
        bases.eigenregion_grid,
        results,
        name,
        count,
        caption=f"{bases.MEANING} Blue and orange cells vary against each other, and signs "
        "agree with the first row. Under each is its share of the variance. **general** is all "
        "regions, and **normal** those that match no studied class. "
        f"{cached(bases.missing_bases, results, name)}",
    )

    _photos_at_both_ends(run, results, name, segmenter_names)
    if name in (GENERAL, NORMAL):
        meaning = "The angle between two bases, weighted by the reference's variances."
        chart("Between segmenters", segmenters.pairs_heatmap, results, name, caption=meaning)
    table("Eigenregions as numbers", rows_of(results.eigenregions, name), folded=True)


def _photos_at_both_ends(run: Run, results: Results, name: str, segmenter_names: list[str]) -> None:
    st.subheader("The photos at both ends", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        segmenter = pick_segmenter("Of", run, segmenter_names)
        rows = rows_of(results.eigenregions, name, segmenter)
        component = select("Eigenregion", "component", sorted(rows["component"]), width=120)
        vector = rows["vector"][rows["component"] == component].iloc[0]
        st.image(eigenregion_tile(vector, results.grid_wh), width=88, alt="The chosen eigenregion")
    for end, photos in read(eigenregion_ends, run.run_id, name, vector.tolist()).items():
        st.caption(f"**{end}**" if photos else f"**{end}:** these photos have been removed.")
        with st.container(horizontal=True, key=f"strip-{end}"):
            for photo in photos:
                show_photo(photo, results.class_names)
    st.caption("Photos are ordered by the projection of their human mask, which is tinted.")
