"""Breakdown: a run's results on each data set, tag or orientation by itself."""

import streamlit as st

from ..db.queries.photo_figures import Cell, part_sizes
from ..engine.figures.explore import breakdown
from ..engine.figures.explore.measures import MEANINGS, NAMES
from ..engine.workflows.explore.breakdown import rates_by, scores_by
from ..engine.workflows.study.settings import settings_of
from .parts.cache import cached, current_workspace, read_run
from .parts.navigation import go
from .parts.runs.choice import pick_run, results
from .parts.study.cells import pick_classifier
from .parts.study.narrowed import narrowed_runs
from .parts.study.shared import CLICK, pick_class
from .parts.widgets.controls import choose, pager
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header
from .parts.widgets.text import bold

PER_PAGE = 12


def show() -> None:
    """Draw the page."""
    page = header("Does the answer hold for every kind of photo?")
    run = pick_run(page)
    name = pick_class(page, settings_of(run).classes)
    sizes = read_run(run, part_sizes)
    with page.controls:
        usual = next((by for by in sizes if len(sizes[by]) > 1), None)
        by = choose(
            "By", "by", sizes, default=usual, show=lambda by: breakdown.PARTS[by].capitalize()
        )
        measure = choose(
            "Number", "measure", ["fit", "iou", "missed", "rate"], show=NAMES.__getitem__
        )
        first = PER_PAGE * (pager("page", -(-len(sizes[by]) // PER_PAGE)) - 1)
    parts = list(sizes[by])[first : first + PER_PAGE]
    if len(parts) < len(sizes[by]):
        page.notices.caption(
            f"This page is about {len(parts)} of {len(sizes[by]):,}, the largest first."
        )

    address: dict[str, object] = {"run": run.run_id, "class": name}
    if measure == "rate":
        rates = results(run, "rates").dropna(subset="rate")
        rates = rates[rates["class"] == name]
        if rates.empty:
            stop_with(f"The run has too few examples of {bold(name)} for any rate.")
        with page.controls:
            kind, classifier, rates = pick_classifier(rates)
        cells = [Cell(name, segmenter, kind, classifier) for segmenter in rates["segmenter"]]
        rows = cached(rates_by, current_workspace(), run, by, cells, parts)
        address |= {"eigenregions": kind, "classifier": classifier}
    else:
        rows = cached(scores_by, current_workspace(), run, by, [name], parts)
        address |= {"iou": {"order": "iou"}, "missed": {"only": "missed"}}.get(measure, {})
    page.answer(breakdown.parts_answer(rows, measure, name))

    if len(rows):
        charts, picks = st.grid(2, min_column_width=420, gap="medium"), []
        with charts.container():
            meaning = f"{MEANINGS[measure]} {CLICK}"
            picks.append(
                chart(NAMES[measure], breakdown.parts_heatmap, rows, measure, caption=meaning)
            )
        with charts.container():
            sure = "rate" if measure == "rate" else "fit"
            meaning = breakdown.INTERVALS_MEANING[sure]
            title = f"95% intervals of {sure}"
            picks.append(chart(title, breakdown.parts_intervals, rows, sure, caption=meaning))
        picks.append(
            table("All figures", rows.dropna(axis=1, how="all"), pickable=True, folded=True)
        )
        for picked in filter(None, picks):
            go("photos", address | {key: picked[key] for key in (by, "segmenter")})
    narrowed_runs(run, by, parts)
