"""The related photos that cross a split, in pairs, and grouping them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ....db.queries import audits, groups
from ....db.queries.audits import AuditRecord
from ....engine.figures.audit.masks import GROUPING_MEANING, leaks_answer, unchecked_photos
from ....engine.figures.explore.photos import Panel
from ....engine.workflows.audit import pairing
from ....engine.workflows.audit.pictures import photo_pixels
from ..cache import current_workspace, read
from ..widgets.actions import action
from ..widgets.controls import paged
from ..widgets.display import table
from ..widgets.header import Header
from ..widgets.panels import panel_style, show_panels

_PER_PAGE = 8


def leaks_view(page: Header, records: Sequence[AuditRecord]) -> None:
    """Draw the leaks of some audited data sets."""
    workspace, ids = current_workspace(), [record.dataset_id for record in records]
    leaks = read(audits.leaks, ids)
    page.answer(leaks_answer(leaks))
    if said := list(unchecked_photos(map(vars, records))):
        page.notices.info("  \n".join(said), icon=":material/info:")
    if leaks.empty:
        return
    joined = {photo_id for members in read(groups.joins).values() for photo_id in members}
    with page.controls:
        if not leaks["grouped"].all():
            group = partial(pairing.group_leaks, workspace, ids)
            action("Group all", group, type="primary", icon=":material/link:")
        if joined.intersection(leaks["photo_id"]):
            ungroup = partial(pairing.ungroup_leaks, workspace, ids)
            action("Ungroup all", ungroup, icon=":material/link_off:")
    st.caption(
        f"Grouping a pair takes in all that is related to it, such as its video. {GROUPING_MEANING}"
        f" Photos to train on now: {len(read(groups.training_photo_ids)):,}."
    )
    cards = st.grid(2, min_column_width=320, gap="small")
    positions = paged("page", range(len(leaks)), _PER_PAGE)
    rows: list[Any] = leaks.iloc[list(positions)].to_dict("records")
    panel_style()
    for row in rows:
        with cards.container(border=True):
            _card(row, undoable={row["photo_id"], row["other_id"]} <= joined)
    table("Every pair", leaks.drop(columns=["photo_id", "other_id"]), folded=True)


def _card(row: Mapping[str, Any], *, undoable: bool) -> None:
    workspace, pair = current_workspace(), (row["photo_id"], row["other_id"])
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(f"**{row['kind'].capitalize()}**", width="stretch")
        if not row["grouped"]:
            action("Group", partial(pairing.group_pairs, workspace, [pair]), key=f"group-{pair}")
        else:
            st.badge("Grouped", color="green")
            if undoable:
                action("Undo", partial(pairing.ungroup_photos, workspace, pair), key=f"part-{pair}")
    show_panels(
        Panel(
            row[f"{prefix}photo"],
            f"{row[f'{prefix}dataset']}, {row[f'{prefix}split']}",
            photo_pixels(workspace, photo_id),
        )
        for prefix, photo_id in zip(("", "other_"), pair, strict=True)
    )
