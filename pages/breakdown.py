"""Breakdown: a run's results on each data set, tag or orientation by itself."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from ..db.queries.photo_figures import NO_TAG, By, ResultKey, part_classes, part_sizes
from ..db.queries.runs import Run, all_runs, names_now
from ..engine.figures.explore import breakdown
from ..engine.figures.measures import BROKEN_DOWN, MEANINGS, NAMES
from ..engine.workflows.explore.breakdown import (
    narrowed_settings,
    predictions_by,
    rates_by,
    scores_by,
)
from ..engine.workflows.study.naming import labelled
from ..engine.workflows.study.plan import queue_run
from ..engine.workflows.study.repeating import renamed, settings_now
from ..engine.workflows.study.settings import Settings, settings_of
from .parts.cache import cached, current_workspace, read, read_run
from .parts.explore.filters import pick_classifier
from .parts.navigation import go, link
from .parts.runs.adding import require_analysis
from .parts.runs.choice import pick_run, results, start_run_button
from .parts.server.access import is_owner
from .parts.study.shared import CLICK, follow, pick_class
from .parts.widgets.controls import choose, paged
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import Header, header
from .parts.widgets.text import bold, plain

PER_PAGE = 12


def show() -> None:
    """Draw the page."""
    page = header("Does the answer hold for every kind of photo?")
    run = pick_run(page)
    name = pick_class(page, settings_of(run).classes)
    by, measure, parts = _pick_parts(page, run, name)
    number: dict[str, object] = {"class": name}
    if measure == "rate":
        cells = _pick_cells(page, run, name)
        rows = cached(rates_by, current_workspace(), run, by, cells, parts)
        number |= {"eigenregions": cells[0].eigenregions, "classifier": cells[0].classifier}
    elif measure == "iou":
        rows = cached(predictions_by, current_workspace(), run, by, [name], parts)
    else:
        rows = cached(scores_by, current_workspace(), run, by, [name], parts)
    rows = labelled(rows, settings_of(run))
    page.answer(breakdown.parts_answer(rows, measure, name))
    for picked, shown in _charts(rows, measure) if len(rows) else ():
        if picked and measure == "iou":
            whose = {"segmenter": settings_of(run).spec(str(picked["segmenter"])), by: picked[by]}
            go("evaluate", {"run": run.run_id, "view": "photos"} | number | whose)
        elif picked:
            follow(run, number | picked, shown, **{by: picked[by]})
    _runs_of_parts(run, by, parts)


def _pick_parts(page: Header, run: Run, name: str) -> tuple[By, str, Sequence[str]]:
    """Draw the choice of what to split by and of a measure, and page through the parts."""
    sizes = read_run(run, part_sizes)
    predictions = results(run, "predictions")
    is_predicted = bool(predictions["photos"][predictions["class"] == name].any())
    with page.controls:
        usual = next((by for by in sizes if len(sizes[by]) > 1), None)
        by = choose(
            "By", "by", sizes, default=usual, show=lambda by: breakdown.PARTS[by].capitalize()
        )
        measures = ("iou", *BROKEN_DOWN) if is_predicted else BROKEN_DOWN
        measure = choose("Number", "measure", measures, show=NAMES.__getitem__)
        parts = paged("parts", list(sizes[by]), PER_PAGE)
    if len(parts) < len(sizes[by]):
        page.notices.caption(
            f"This page is about {len(parts)} of {len(sizes[by]):,}, the largest first."
        )
    return by, measure, parts


def _pick_cells(page: Header, run: Run, name: str) -> list[ResultKey]:
    """Draw the choice of a classifier, and return its result on each segmenter's regions."""
    require_analysis(run, "classifiers")
    rates = results(run, "rates").dropna(subset="rate")
    rates = rates[rates["class"] == name]
    if rates.empty:
        stop_with(f"The run has too few examples of {bold(name)} to score a classifier.")
    with page.controls:
        kind, classifier, rates = pick_classifier(rates)
    return [ResultKey(name, segmenter, kind, classifier) for segmenter in rates["segmenter"]]


def _charts(rows: pd.DataFrame, measure: str) -> list[tuple[dict[str, object] | None, str]]:
    """Draw the parts' numbers. Return what was clicked in each chart, with the chart's measure."""
    charts = st.grid(2, min_column_width=420, gap="medium")
    with charts.container():
        meaning = f"{MEANINGS[measure]} {CLICK}"
        cell = chart(NAMES[measure], breakdown.parts_heatmap, rows, measure, caption=meaning)
    with charts.container():
        ranged = measure if measure in breakdown.INTERVALS_MEANING else "fit"
        title, meaning = f"{NAMES[ranged]}, with 95% intervals", breakdown.INTERVALS_MEANING[ranged]
        dot = chart(title, breakdown.parts_intervals, rows, ranged, caption=meaning)
    row = table("All numbers", rows.dropna(axis=1, how="all"), pickable=True, folded=True)
    return [(cell, measure), (dot, ranged), (row, measure)]


def _runs_of_parts(run: Run, by: By, parts: Sequence[str]) -> None:
    """Link to the run on each part alone, or offer the owner to start it."""
    names, whole = read(names_now, "run", run.run_id), read(settings_now, run.run_id)
    classes = read_run(run, part_classes, by)
    narrowed = {
        part: settings.model_copy(update={"analyses": whole.analyses})
        for part in parts
        if part != NO_TAG
        and part in classes
        and _essential(settings := renamed(narrowed_settings(run, by, part, classes[part]), names))
        != _essential(whole)
    }
    if not narrowed:
        return
    st.subheader("Distances and eigenregions", anchor=False)
    st.caption(
        "These belong to a whole sample, so each part needs a run of its own, which "
        f"{'reuses the regions that are cut already' if is_owner() else 'the owner can start'}."
    )
    done = [other.run_id for other in read(all_runs) if other.status == "done"]
    finished = {run_id: _essential(read(settings_now, run_id)) for run_id in done}
    with st.container(horizontal=True, vertical_alignment="center"):
        for part, settings in narrowed.items():
            wanted = _essential(settings)
            if found := next((id_ for id_, used in finished.items() if used == wanted), None):
                link("distances", f"{plain(part)}: run {found}", {"run": found})
            else:
                name = f"Run {run.run_id}, {part} only"
                queue = partial(queue_run, current_workspace(), settings, name)
                start_run_button(f"Run on {plain(part)}", queue, key=f"narrow-{by}-{part}")


def _essential(settings: Settings) -> Settings:
    """Drop the settings that cannot change a distance or an eigenregion."""
    return settings.model_copy(update={"labels": {}, "analyses": ()})
