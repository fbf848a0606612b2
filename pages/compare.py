"""Compare: how runs, or segmenters inside them, differ, and on which photos."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..db.queries.runs import Run
from ..engine.figures.explore import compare
from ..engine.figures.measures import COMPARED, MEANINGS, NAMES, NOUNS
from ..engine.names import GAUSSIAN
from ..engine.workflows.explore.compare import (
    Side,
    changed_numbers,
    result_differences,
    setting_differences,
    usual_measures,
    with_short_names,
)
from ..engine.workflows.study.settings import settings_of
from .parts.cache import cached, current_workspace
from .parts.explore.compare import photo_changes_section, pick_comparison, pick_sides
from .parts.explore.filters import pick_classifier
from .parts.runs.adding import require_analysis
from .parts.runs.choice import finished_runs, results
from .parts.widgets.controls import choose, select
from .parts.widgets.display import chart, table
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header("What changed, and is it real?")
    workspace, runs = current_workspace(), {run.run_id: run for run in finished_runs()}
    baseline, sides = pick_sides(page, runs)
    changed = cached(changed_numbers, workspace, baseline, sides)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        name, measure = _pick_number(baseline, sides, changed)
    variant = _pick_variant(controls, baseline, sides) if measure == "rate" else None
    rows = cached(result_differences, workspace, baseline, sides, [measure], [name], variant)
    _what_differs(baseline.run, [side.run for side in sides if side.run != baseline.run])
    if rows.empty:
        page.answer(
            "There is nothing to compare: choose two segmenters, or runs that share a class."
        )
        return

    named = with_short_names(rows, runs)
    meaning = MEANINGS[measure] + ("" if measure == "distance" else f" {compare.PAIRED}")
    title = f"Change in {NOUNS[measure]}"
    picked = chart(title, compare.differences_chart, named, measure, caption=meaning)
    with controls:
        place = pick_comparison(rows, named, picked)
    page.answer(compare.differences_answer(named, measure, name, place))
    if elsewhere := compare.other_changes(changed, measure):
        page.notices.markdown(elsewhere)
    photo_changes_section(runs, rows.iloc[place].to_dict())
    filled = named.dropna(axis=1, how="all")
    table("All differences", filled, caption=compare.COLUMNS_MEANING, folded=True)


def _pick_number(baseline: Side, sides: list[Side], changed: pd.DataFrame) -> tuple[str, str]:
    """Draw the choice of a class and a measure. At first they are what changed most."""
    theirs = {name for side in sides for name in settings_of(side.run).classes}
    classes = [name for name in settings_of(baseline.run).classes if name in theirs]
    most = next(iter(changed["class"]), None)
    name = choose("Class", "class", classes, default=most) if classes else ""
    usual = cached(usual_measures, current_workspace(), baseline, sides)
    measures = [measure for measure in COMPARED if measure != "iou" or measure in usual]
    first = next(iter(changed["measure"][changed["class"] == name]), usual[0])
    return name, select("Number", "measure", measures, default=first, show=NAMES.__getitem__)


def _pick_variant(controls: DeltaGenerator, baseline: Side, sides: list[Side]) -> tuple[str, str]:
    """Draw the choice of eigenregions and a classifier, which every side must have tested."""
    for side in baseline, *sides:
        require_analysis(side.run, "classifiers")
    with controls:
        eigenregions, classifier, _ = pick_classifier(results(baseline.run, "rates"))
    for side in sides if classifier != GAUSSIAN else ():
        require_analysis(side.run, "network")
    return eigenregions, classifier


def _what_differs(baseline: Run, others: list[Run]) -> None:
    if not others:
        return
    if len(differing := cached(setting_differences, current_workspace(), baseline, others)):
        widths = dict.fromkeys(map(str, differing), st.column_config.Column(width=120))
        table("Settings and data that differ", differing, columns=widths)
    else:
        st.info("These runs have the same settings, photos, masks and versions.")
