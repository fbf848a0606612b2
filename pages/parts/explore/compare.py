"""The Compare page's choice of sides, and the photos that gained and lost most."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from ....db.queries.photo_figures import ResultKey
from ....db.queries.runs import Run
from ....engine.figures.explore.compare import PAIRING, clearest_change, pair_names
from ....engine.workflows.explore.compare import Side
from ....engine.workflows.explore.evidence import open_evidence
from ....engine.workflows.explore.paired import photo_changes
from ....engine.workflows.study.settings import settings_of
from ..cache import cached, current_workspace
from ..runs.choice import generated_notice, pick_run, run_label
from ..widgets.controls import new_click, select, select_many
from ..widgets.display import table
from ..widgets.empty import stop_with
from ..widgets.header import Header
from ..widgets.panels import colour_key, panel_style, show_panels
from ..widgets.text import plain

_EACH = ""
_AT_EACH_END = 3
_LEAST_CHANGE = 1e-6
_SEGMENTERS = ("baseline_segmenter", "segmenter")
_PHOTO_MEASURES = {
    **dict.fromkeys(["fit", "distance"], ("fit", "fit")),
    **dict.fromkeys(["matched_iou", "missed"], ("matched_iou", "matched IoU")),
    "iou": ("iou", "IoU"),
    "rate": ("right_share", "the share of pixels that are classified rightly"),
}
"""For each measure, the nearest one that a single photo has, and its name in a sentence."""


def pick_sides(page: Header, runs: Mapping[int, Run]) -> tuple[Side, list[Side]]:
    """Draw the choices. At first the newest of `runs` is set against the one before it."""
    newest, *older = runs.values()
    alike = (run.run_id for run in older if run.generated == newest.generated)
    baseline = pick_run(page, "Baseline", default=next(alike, None))
    if gone := set(st.query_params.get_all("against")) - {"", *map(str, runs)}:
        page.notices.warning(f"Run {plain(min(gone)[:20])} has been deleted or has not finished.")
    beside_baseline = page.controls.container(width="content")
    with page.controls.container(width=340):
        ids = select_many(
            "Against", "against", runs, default=[newest.run_id], show=lambda i: run_label(runs[i])
        )
    if not (others := [runs[run_id] for run_id in ids]):
        stop_with("Choose one or more runs to set against the baseline. It may be the same run.")
    if not baseline.generated and any(run.generated for run in others):
        with page.notices:
            generated_notice()
    with beside_baseline:
        each = [] if others == [baseline] else [_EACH]
        old = _segmenter("Its segmenter", "before", [*each, *settings_of(baseline).segmenters])
    with page.controls:
        theirs = [name for run in others for name in settings_of(run).segmenters]
        new = _segmenter("Their segmenter", "after", [_EACH, *theirs])
    having = [run for run in others if new is None or new in settings_of(run).segmenters]
    return Side(baseline, old), [Side(run, new) for run in having]


def _segmenter(label: str, key: str, names: Iterable[str]) -> str | None:
    name = select(label, key, names, show=lambda name: name or "Each", width=180, help=PAIRING)
    return name or None


def photo_changes_section(
    runs: Mapping[int, Run], rows: pd.DataFrame, picked: dict[str, Any] | None
) -> None:
    """Show the photos of one of the comparisons in `rows`: the one `picked` in the chart."""
    st.subheader("Photos that gained and lost most", anchor=False)
    row = _pick_comparison(rows, picked)
    baseline, run, rated = runs[row["baseline_run"]], runs[row["run"]], row["measure"] == "rate"
    variant = (row["eigenregions"], row["classifier"]) if rated else ()
    before, after = (ResultKey(row["class"], row[key], *variant) for key in _SEGMENTERS)
    measure, noun = _PHOTO_MEASURES[row["measure"]]
    changes = cached(photo_changes, current_workspace(), baseline, before, run, after, measure)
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
    extremes = pd.concat([gains[:_AT_EACH_END], losses[:_AT_EACH_END]])
    _before_and_after(extremes, (baseline, before), (run, after))
    table("Every shared photo", changes, folded=True)


def _pick_comparison(rows: pd.DataFrame, picked: dict[str, Any] | None) -> dict[Any, Any]:
    names = pair_names(rows)
    if picked := new_click("pair", picked):
        st.query_params["pair"] = names[min(int(picked["place"]), len(names) - 1)]
    chosen = select("Comparison", "pair", names, default=names[clearest_change(rows)], width=420)
    return rows.iloc[names.index(chosen)].to_dict()


def _before_and_after(photos: pd.DataFrame, *sides: tuple[Run, ResultKey]) -> None:
    """Draw the photos that gained on the left, and those that lost on the right."""
    photo_ids = photos["photo_id"].tolist()
    old, new = (open_evidence(current_workspace(), run, cell, photo_ids) for run, cell in sides)
    grid = st.grid(2, min_column_width=460, gap="medium")
    gained, lost = grid.container(gap="xsmall"), grid.container(gap="xsmall")
    for photo, was, now in zip(photos.to_dict("records"), old, new, strict=True):
        with gained if photo["difference"] > 0 else lost:
            st.markdown(
                f"**{photo['difference']:+.2f}** &nbsp;{plain(photo['photo'])} &nbsp;:small["
                f"{plain(photo['dataset'])} · {photo['before']:.2f} to {photo['after']:.2f}]"
            )
            outcomes = [
                replace(side.outcome(), title=f"{when}: {side.cell.segmenter}")
                for when, side in (("Before", was), ("After", now))
            ]
            show_panels([now.photo(), now.mask(), *outcomes])
