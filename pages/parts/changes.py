"""The Compare page's photos: those that gained and lost most."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from db.photo_figures import Cell
from db.runs import Run
from engine.figures.explore.compare import clearest_change, pair_names
from engine.workflows.explore.evidence import open_evidence
from engine.workflows.explore.paired import photo_changes
from pages.parts.controls import select
from pages.parts.display import table
from pages.parts.panels import colour_key, panel_style, show_panels
from pages.parts.text import plain
from pages.parts.workspace import compute, current_workspace

_AT_EACH_END = 3
_LEAST_CHANGE = 1e-6
_SEGMENTERS = ("baseline_segmenter", "segmenter")
_FIGURES = {
    **dict.fromkeys(["fit", "distance"], ("fit", "fit")),
    **dict.fromkeys(["iou", "missed"], ("iou", "IoU")),
    "rate": ("right_share", "the share of pixels that are classified rightly"),
}
"""For each measure, what one photo has that is nearest to it."""


def photo_changes_section(
    runs: Mapping[int, Run], rows: pd.DataFrame, picked: dict[str, Any] | None
) -> None:
    """Show the photos of one of the comparisons in `rows`: the one `picked` in the chart."""
    st.subheader("Photos that gained and lost most", anchor=False)
    names = pair_names(rows)
    if picked and picked != st.session_state.get("picked pair"):
        st.query_params["pair"] = names[min(int(picked["place"]), len(names) - 1)]
    st.session_state["picked pair"] = picked
    chosen = select("Comparison", "pair", names, default=names[clearest_change(rows)], width=420)
    row = rows.iloc[names.index(chosen)].to_dict()
    baseline, run, rated = runs[row["baseline_run"]], runs[row["run"]], row["measure"] == "rate"
    variant = (row["eigenregions"], row["classifier"]) if rated else ()
    before, after = (Cell(row["class"], row[key], *variant) for key in _SEGMENTERS)
    figure, noun = _FIGURES[row["measure"]]
    changes = compute(photo_changes, baseline, before, run, after, figure)
    gains = changes[changes["difference"] > _LEAST_CHANGE]
    losses = changes[changes["difference"] < -_LEAST_CHANGE][::-1]
    st.markdown(
        f"Of {len(changes):,} shared photos, **{len(gains):,} gained** and "
        f"**{len(losses):,} lost** in {noun}."
    )
    if gains.empty and losses.empty:
        return
    panel_style()
    colour_key(row["class"], mistakes=rated)
    ends = pd.concat([gains[:_AT_EACH_END], losses[:_AT_EACH_END]])
    old, new = (
        open_evidence(current_workspace(), own, cell, ends["photo_id"].tolist())
        for own, cell in ((baseline, before), (run, after))
    )
    grid = st.grid(2, min_column_width=460, gap="medium")
    columns = {True: grid.container(gap="xsmall"), False: grid.container(gap="xsmall")}
    for photo, was, now in zip(ends.to_dict("records"), old, new, strict=True):
        with columns[photo["difference"] > 0]:
            st.markdown(
                f"**{photo['difference']:+.2f}** &nbsp;{plain(photo['photo'])} &nbsp;:small["
                f"{plain(photo['dataset'])} · {photo['before']:.2f} to {photo['after']:.2f}]"
            )
            outcomes = [
                replace(own.outcome(), title=f"{when}: {own.cell.segmenter}")
                for when, own in (("Before", was), ("After", now))
            ]
            show_panels([now.photo(), now.mask(), *outcomes])
    table("Every shared photo", changes, folded=True)
