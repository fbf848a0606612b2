"""Compare: how runs, or segmenters inside them, differ, and on which photos."""

import streamlit as st

from ..engine.figures.explore import compare
from ..engine.figures.explore.measures import MEANINGS, NAMES
from ..engine.workflows.explore.compare import (
    result_differences,
    setting_differences,
    usual_measures,
)
from ..engine.workflows.study.settings import settings_of
from .parts.cache import cached, current_workspace
from .parts.explore.compare import photo_changes_section, pick_sides
from .parts.explore.filters import pick_classifier
from .parts.runs.choice import finished_runs, results
from .parts.widgets.controls import choose
from .parts.widgets.display import chart, table
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header("What changed, and is it real?")
    runs = {run.run_id: run for run in finished_runs()}
    baseline, sides = pick_sides(page, runs)
    others = [side.run for side in sides if side.run != baseline.run]
    theirs = {name for side in sides for name in settings_of(side.run).classes}
    classes = [name for name in settings_of(baseline.run).classes if name in theirs]
    with st.container(horizontal=True, gap="medium"):
        name = choose("Class", "class", classes) if classes else ""
        usual = cached(usual_measures, current_workspace(), baseline, sides)
        names = [name for name in NAMES if name != "iou" or name in usual]
        measure = choose("Number", "measure", names, default=usual[0], show=NAMES.__getitem__)
        variant = pick_classifier(results(baseline.run, "rates"))[:2] if measure == "rate" else None
    rows = cached(
        result_differences, current_workspace(), baseline, sides, [measure], [name], variant
    )

    picked = None
    if rows.empty:
        page.answer(
            "There is nothing to compare: choose two segmenters, or runs that share a class."
        )
    else:
        page.answer(compare.differences_answer(rows, measure, name))
        meaning = MEANINGS[measure]
        if measure != "distance":
            meaning += f" {compare.PAIRED}"
        picked = chart("Differences", compare.differences_chart, rows, measure, caption=meaning)
    if others and len(
        differing := cached(setting_differences, current_workspace(), baseline.run, others)
    ):
        table("Settings and data that differ", differing, columns={"what": ""})
    elif others:
        st.info("These runs have the same settings, photos, masks and versions.")
    if len(rows):
        photo_changes_section(runs, rows, picked)
        filled = rows.dropna(axis=1, how="all")
        table("All differences", filled, caption=compare.COLUMNS_MEANING, folded=True)
