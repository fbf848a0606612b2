"""The suspect masks, each with its place, its reason and the owner's choices."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ....db.queries import audits
from ....db.queries.audits import FINE, LEFT_OUT, AuditRecord
from ....db.workspace import Workspace
from ....engine.figures.audit.masks import SCORE_MEANING, cautions, suspects_answer
from ....engine.figures.colours import class_colour
from ....engine.figures.explore.photos import panels_html
from ....engine.workflows.audit.auditing import choose
from ....engine.workflows.audit.pictures import mask_panels
from ..cache import current_workspace, from_workspace, read
from ..navigation import link
from ..server.access import is_owner
from ..widgets.actions import action
from ..widgets.controls import paged, select
from ..widgets.display import table
from ..widgets.header import Header
from ..widgets.panels import panel_style
from ..widgets.text import bold, colour_chip, plain

_LISTS = {"ranked": "All, by score", "open": "Undecided", "decided": "Fine or left out"}
_PER_PAGE = 8
_MOST_CLASSES = 8


def suspects_view(page: Header, records: Sequence[AuditRecord]) -> None:
    """Draw the masks of some audited data sets, the most suspect first."""
    ids = [record.dataset_id for record in records]
    ranked, decided = read(audits.suspects, ids), read(audits.choices, ids)
    if said := list(cautions(map(vars, records))):
        page.notices.info("  \n".join(said), icon=":material/info:")
    page.answer(suspects_answer(ranked) if len(ranked) else "No mask could be ranked.")
    if ranked.empty and decided.empty:
        return
    with page.controls:
        shown = select("Show", "show", _LISTS, show=_LISTS.__getitem__, width=160)
    lists = {"ranked": ranked, "open": ranked[ranked["choice"].isna()], "decided": decided}
    st.caption(SCORE_MEANING)
    cards = st.grid(2, min_column_width=320, gap="small")
    positions = paged("page", range(len(lists[shown])), _PER_PAGE)
    rows: list[Any] = lists[shown].iloc[list(positions)].to_dict("records")
    details = read(audits.mask_details, [row["mask_id"] for row in rows])
    panel_style()
    for row in rows:
        with cards.container(border=True):
            _card({**row, **details[row["mask_id"]]})
    if not rows:
        st.info("There is no such mask.", icon=":material/info:")
    table("Every mask", ranked.drop(columns=["photo_id", "mask_id"]), folded=True)


def _panels(workspace: Workspace, photo_id: int, mask_id: int) -> tuple[str, list[str]]:
    panels, classes = mask_panels(workspace, photo_id, mask_id)
    return panels_html(panels), classes


def _card(row: Mapping[str, Any]) -> None:
    workspace, mask_id = current_workspace(), row["mask_id"]
    panels, classes = from_workspace(_panels, row["photo_id"], mask_id)
    title, about = bold(row["photo"]), [plain(row["dataset"])]
    if pd.notna(row["score"]):
        title += f": {plain(row['reason'])}"
        about.append(f"score {row['score']:.2f}")
    if row.get("suspect"):
        about.append(":orange-badge[suspect]")
    if row["relabelled"]:
        about.append("labelled since")
    st.markdown(f"{title}  \n:small[{' · '.join(about)}]")
    st.html(panels)
    keys = (
        colour_chip(class_colour(name, classes), plain(name)) for name in classes[:_MOST_CLASSES]
    )
    st.caption(" &nbsp; ".join(keys))
    decide = partial(choose, workspace, [mask_id])
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if pd.notna(row["choice"]):
            st.badge(row["choice"].capitalize(), color="green" if row["choice"] == FINE else "red")
            action("Undo", partial(decide, None), key=f"undo-{mask_id}")
        else:
            action("Fine", partial(decide, FINE), key=f"fine-{mask_id}")
            action(
                "Leave out",
                partial(decide, LEFT_OUT),
                key=f"leave-{mask_id}",
                help="Of later runs, training, tuning and evaluations. Earlier ones keep it.",
            )
        if is_owner():
            address = {"photo": row["photo_id"], "dataset": row["dataset_id"], "order": "all"}
            seen = [name for name in row["looked_for"] if name in str(row["reason"])]
            wanted = list(dict.fromkeys([*seen, *classes]))[:_MOST_CLASSES]
            link("label", "Label", address | {"classes": wanted})
