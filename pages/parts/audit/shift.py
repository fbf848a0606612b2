"""How the masks of two data sets or tags differ."""

from collections.abc import Sequence

import streamlit as st

from ....db.queries.catalogue import DatasetRecord, dataset_summaries, datasets
from ....db.queries.tags import tag_counts
from ....engine.figures.audit import shift as figures
from ....engine.figures.audit.shift_charts import shift_dots, shift_maps
from ....engine.workflows.audit.shifting import compare_sides
from ..cache import from_workspace, read, shared_flag
from ..server.access import require_owner
from ..widgets.actions import action
from ..widgets.controls import select
from ..widgets.display import chart, table
from ..widgets.empty import stop_with
from ..widgets.header import Header
from ..widgets.text import plain

_MOST_CLASSES = 20
_MOST_UNASKED_PHOTOS = 5000
"""Data sets up to this size together are compared as the page opens."""


def shift_view(page: Header, within: Sequence[DatasetRecord]) -> None:
    """Draw the choice of two sides, and how they differ. Tags are looked for `within` these."""
    known = {f"dataset:{d.dataset_id}": d for d in read(datasets).values() if d.kind != "segmenter"}
    labels = {key: dataset.name for key, dataset in known.items()}
    labels |= {f"tag:{tag}": f"Tag: {tag}" for tag in read(tag_counts)}
    if len(labels) < 2:
        stop_with("A shift lies between two data sets or tags. Import another, or tag some photos.")
    splits = [key for key in ("tag:train", "tag:val", "tag:test") if key in labels]
    usual = splits if len(splits) > 1 else list(labels)
    with page.controls:
        keys = [
            select(side, side.lower(), labels, default=default, show=labels.__getitem__, width=160)
            for side, default in zip("AB", usual, strict=False)
        ]
    first, second = (f"dataset:{known[key].name}" if key in known else key for key in keys)
    names = [dataset.name for dataset in within]
    read_whole = {d.dataset_id for key in keys for d in ([known[key]] if key in known else within)}
    photos = sum(d.photos for d in read(dataset_summaries) if d.dataset_id in read_whole)
    if photos > _MOST_UNASKED_PHOTOS and not (asked := shared_flag(first, second, names)).is_set():
        page.answer(f"This comparison goes through {photos:,} photos, so it waits to be started.")
        require_owner("start it")
        with page.controls:
            action("Compare", asked.set, type="primary", icon=":material/play_arrow:")
        st.stop()
    with st.spinner("Comparing the masks"):
        shift = from_workspace(compare_sides, first, second, names)
    page.answer(figures.shift_answer(shift))
    if shift.notes:
        page.notices.info("  \n".join(map(plain, shift.notes)), icon=":material/info:")

    classes = shift.table["class"].tolist()
    with page.controls:
        name = select("Class", "class", classes, width=160)
    maps = shift.classes[name]
    chart(f"Where {name} sits", shift_maps, name, maps, caption=figures.MAPS_MEANING)
    charts = st.grid(2, min_column_width=320, gap="medium")
    for aspect, title in ("frequency", "How often"), ("size", "How large"):
        with charts.container():
            chart(title, shift_dots, shift.table[:_MOST_CLASSES], shift.sides, aspect)
    table("Every class", shift.table.dropna(axis=1, how="all"), caption=figures.TABLE_MEANING)
