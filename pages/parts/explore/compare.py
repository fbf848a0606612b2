"""The Compare page's choice of sides, and the photos that gained and lost most."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from ....db.queries.photo_figures import ResultKey
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ....engine.figures.explore.compare import PAIRING, clearest_change, pair_names
from ....engine.figures.explore.photos import panels_html
from ....engine.figures.measures import NOUNS
from ....engine.workflows.explore.compare import Side
from ....engine.workflows.explore.evidence import open_evidence
from ....engine.workflows.explore.paired import photo_changes
from ....engine.workflows.study.settings import settings_of
from ..cache import cached, current_workspace, from_workspace
from ..navigation import link
from ..runs.choice import generated_notice, pick_run, run_label
from ..widgets.controls import new_click, select, select_many
from ..widgets.display import table
from ..widgets.empty import stop_with
from ..widgets.header import Header
from ..widgets.panels import colour_key, panel_style
from ..widgets.subject import note_choice
from ..widgets.text import plain

_EACH = {"": "Each"}
_AT_EACH_END = 3
_LEAST_CHANGE = 1e-6
_SEGMENTERS = ("baseline_segmenter", "segmenter")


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
    numbers = " ".join(map(str, ids))
    note_choice("against", "Against", f"against {numbers}", "; ".join(map(run_label, others)))
    if not baseline.generated and any(run.generated for run in others):
        with page.notices:
            generated_notice()
    with beside_baseline:
        each = {} if others == [baseline] else _EACH
        old = _segmenter("Its segmenter", "before", each | _short_names(baseline))
    with page.controls:
        new = _segmenter("Their segmenter", "after", _EACH | _short_names(*others))
    having = [run for run in others if new is None or new in settings_of(run).segmenters]
    return Side(baseline, old), [Side(run, new) for run in having]


def _segmenter(label: str, key: str, names: Mapping[str, str]) -> str | None:
    return select(label, key, names, show=names.__getitem__, width=180, help=PAIRING) or None


def _short_names(*runs: Run) -> dict[str, str]:
    all_settings = map(settings_of, runs)
    return {spec: each.label(spec) for each in all_settings for spec in each.segmenters}


def pick_comparison(rows: pd.DataFrame, named: pd.DataFrame, picked: dict[str, Any] | None) -> int:
    """Draw the choice of one of `rows`, which a click in the chart also makes; return its place.

    `named` is the same rows with short names, which the address does not hold.
    """
    ids = pair_names(rows)
    names = dict(zip(ids, pair_names(named), strict=True))
    if picked := new_click("pair", picked):
        st.query_params["pair"] = ids[min(int(picked["place"]), len(ids) - 1)]
    shown = (rows["measure"].iloc[0], rows["class"].iloc[0], *rows["run"].unique())
    if st.session_state.setdefault("compared", shown) != shown and "saved" not in st.query_params:
        st.query_params.pop("pair", None)  # another number has its own clearest change
    st.session_state["compared"] = shown
    clearest = ids[clearest_change(rows)]
    chosen = select("Comparison", "pair", ids, default=clearest, show=names.__getitem__, width=340)
    return ids.index(chosen)


def photo_changes_section(runs: Mapping[int, Run], row: Mapping[Any, Any]) -> None:
    """Show the photos behind one row of a comparison."""
    baseline, run, measure = runs[row["baseline_run"]], runs[row["run"]], row["measure"]
    variant = (row["eigenregions"], row["classifier"]) if measure == "rate" else ()
    before, after = (ResultKey(row["class"], row[key], *variant) for key in _SEGMENTERS)
    if measure == "distance":
        _distance_links((baseline, before), (run, after))
        return
    st.subheader("Photos that gained and lost most", anchor=False)
    changes = cached(photo_changes, current_workspace(), baseline, before, run, after, measure)
    gain = changes["difference"] * (-1 if measure == "missed" else 1)
    by_gain = changes.assign(gain=gain).sort_values("gain", ascending=False, kind="stable")
    gains = by_gain[by_gain["gain"] > _LEAST_CHANGE]
    losses = by_gain[by_gain["gain"] < -_LEAST_CHANGE][::-1]
    part = " Each number is the photo's part in it." if measure == "rate" else ""
    st.markdown(
        f"Of {len(changes):,} shared photos, **{len(gains):,} gained** and "
        f"**{len(losses):,} lost** in {NOUNS[measure]}.{part}"
    )
    if gains.empty and losses.empty:
        return
    panel_style()
    colour_key(row["class"], settings_of(run).classes, mistakes=measure == "rate")
    extremes = pd.concat([gains[:_AT_EACH_END], losses[:_AT_EACH_END]])
    _before_and_after(extremes, 4 if measure == "rate" else 2, (baseline, before), (run, after))
    table("Every shared photo", changes, folded=True)


def _distance_links(*sides: tuple[Run, ResultKey]) -> None:
    st.subheader("What lies behind it", anchor=False)
    st.caption("A distance belongs to a whole sample, so no photo gains or loses by itself.")
    for when, (run, cell) in zip(("Before", "After"), sides, strict=True):
        name = plain(settings_of(run).label(cell.segmenter))
        address = {"run": run.run_id, "class": cell.class_name, "segmenter": cell.segmenter}
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{when}:** {name} in run {run.run_id}", width="content")
            link("eigenregions", "Its eigenregions", address)
            link("photos", "Its photos", address | {"measure": "distance"})


def _before_and_after(photos: pd.DataFrame, digits: int, *sides: tuple[Run, ResultKey]) -> None:
    """Draw the photos that gained on the left, and those that lost on the right."""
    strips = from_workspace(_strips, photos["photo_id"].tolist(), sides)
    grid = st.grid(2, min_column_width=460, gap="medium")
    gained, lost = grid.container(gap="xsmall"), grid.container(gap="xsmall")
    for photo, panels in zip(photos.to_dict("records"), strips, strict=True):
        with gained if photo["gain"] > 0 else lost:
            st.markdown(
                f"**{photo['difference']:+.{digits}f}** &nbsp;{plain(photo['photo'])} &nbsp;:small["
                f"{plain(photo['dataset'])} · "
                f"{photo['before']:.{digits}f} to {photo['after']:.{digits}f}]"
            )
            st.html(panels)


def _strips(
    workspace: Workspace, photo_ids: list[int], sides: Sequence[tuple[Run, ResultKey]]
) -> list[str]:
    """Return each photo, its mask and both sides' outcomes as HTML."""
    old, new = (open_evidence(workspace, run, cell, photo_ids) for run, cell in sides)
    strips = []
    for was, now in zip(old, new, strict=True):
        outcomes = [
            replace(side.outcome(), title=f"{when}: {side.settings.label(side.cell.segmenter)}")
            for when, side in (("Before", was), ("After", now))
        ]
        strips.append(panels_html([now.photo(), now.mask(), *outcomes]))
    return strips
