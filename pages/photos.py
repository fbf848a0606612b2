"""Photos: what lies behind one of a run's numbers, worst first."""

import math
from typing import Any, NamedTuple

import streamlit as st

from ..db.queries.photo_figures import Narrowing, ResultKey, cell_photos, cell_totals
from ..db.queries.runs import Run
from ..db.workspace import Workspace
from ..engine.figures.explore import photos
from ..engine.figures.measures import BROKEN_DOWN, MEANINGS, MEASURES, NAMES, NOUNS
from ..engine.figures.study.results import rows_of
from ..engine.names import HUMAN
from ..engine.workflows.explore.evidence import changed_algorithms, open_evidence
from ..engine.workflows.study.settings import Settings, settings_of
from .parts.cache import from_workspace, read_run
from .parts.explore.filters import pick_classifier, pick_photos
from .parts.navigation import link
from .parts.runs.adding import require_analysis
from .parts.runs.choice import pick_run, results
from .parts.study.shared import pick_class
from .parts.widgets.controls import pager, select
from .parts.widgets.empty import stop_with
from .parts.widgets.header import Header, header
from .parts.widgets.panels import colour_key, panel_style
from .parts.widgets.text import bold, listed, plain

PANELS_PER_PAGE = 48
CELL_KEYS = ("run", "class", "measure", "eigenregions", "classifier")
VIEWS = {
    **dict.fromkeys(["fit", "matched_iou", "missed"], "scores"),
    **dict.fromkeys(["rate", "pixel_rate", "pixel_iou"], "rates"),
    **dict.fromkeys(["distance", "frechet"], "distances"),
}
"""The table that has each measure."""


class Number(NamedTuple):
    """One number of a run, and its row of that table."""

    cell: ResultKey
    measure: str
    row: dict[Any, Any]


def show() -> None:
    """Draw the page."""
    page = header("Which photos are behind this number?")
    run = pick_run(page)
    number = _pick_number(page, run)
    cell, settings = number.cell, settings_of(run)
    if changed := changed_algorithms(run):
        page.notices.warning(
            f"This release draws other regions for {listed(changed)} than the run had."
        )
    narrowing, order = pick_photos(run, "rate" if cell.classifier else "fit")
    totals = read_run(run, cell_totals, cell, narrowing)
    if not totals["photos"]:
        stop_with("No photo passes these filters. Widen one of them.")
    page.answer(_answer(number, totals, settings))
    panel_style()
    colour_key(cell.class_name, settings.classes, mistakes=bool(cell.classifier))
    _photo_rows(run, number, narrowing, order, totals["photos"])
    st.caption(MEANINGS[number.measure])
    address = {key: st.query_params[key] for key in CELL_KEYS if key in st.query_params}
    if VIEWS[number.measure] == "distances":
        link("eigenregions", "See the eigenregions that this distance compares", address)
    elif number.measure in BROKEN_DOWN:
        link("breakdown", "Break this down by data set, tag or orientation", address)


def _answer(number: Number, totals: dict[str, Any], settings: Settings) -> str:
    cell, measure, row = number
    if VIEWS[measure] == "distances":
        names = {key: settings.label(row[key]) for key in ("segmenter", "reference")}
        return photos.distance_answer(row | names, measure)
    if not cell.classifier:
        name = settings.label(cell.segmenter)
        return photos.regions_answer(totals, measure, cell.class_name, name)
    if measure != "rate" and totals["pixel_hits"] is None:
        return photos.uncounted_answer(row[measure], measure, cell.class_name)
    return photos.classifier_answer(totals, measure, cell.class_name)


def _pick_number(page: Header, run: Run) -> Number:
    """Draw the choice of one of the run's numbers."""
    settings = settings_of(run)
    name = pick_class(page, settings.classes)
    with page.controls:
        asked = "rate" if st.query_params.keys() & {"eigenregions", "classifier"} else "fit"
        measure = select("Number", "measure", VIEWS, default=asked, show=NAMES.__getitem__)
    if VIEWS[measure] == "rates":
        require_analysis(run, "classifiers")
    with page.controls:
        rows = rows_of(results(run, VIEWS[measure]), name)
        if "reference" in rows:
            references = rows["reference"].unique()
            reference = select("From", "reference", references, default=HUMAN, show=settings.label)
            rows = rows[rows["reference"] == reference]
        lower_is_better = MEASURES[measure].best < MEASURES[measure].worst
        ranked = rows.sort_values(measure, ascending=lower_is_better)["segmenter"]
        best = next(iter(ranked[ranked.isin(settings.segmenters)]), None)
        segmenter = select(
            "Segmenter", "segmenter", rows["segmenter"].unique(), default=best, show=settings.label
        )
        rows = rows[rows["segmenter"] == segmenter]
        cell = ResultKey(name, segmenter)
        if "classifier" in rows:
            kind, classifier, rows = pick_classifier(rows)
            cell = ResultKey(name, segmenter, kind, classifier)
    if rows[measure].isna().all():
        stop_with(f"There is no {NOUNS[measure]} here: {plain(rows['reason'].iloc[0])}.")
    return Number(cell, measure, rows.iloc[0].to_dict())


def _photo_rows(run: Run, number: Number, narrowing: Narrowing, order: str, count: int) -> None:
    """Draw a page of the `count` photos, each with its mask and every segmenter's regions."""
    cell, measure, strips = number.cell, number.measure, st.container(gap="small")
    per_page = min(8, max(2, PANELS_PER_PAGE // (len(settings_of(run).segmenters) + 3)))
    offset = per_page * (pager("page", math.ceil(count / per_page)) - 1)
    places = range(offset, offset + per_page)
    shown = read_run(run, cell_photos, cell, narrowing, order, places, measure)
    segmenters = {row["photo_id"]: row["regions_of"] for row in shown}
    drawn = from_workspace(_strips, run, cell, segmenters, number.row.get("reference", HUMAN))
    for place, (row, (panels, address)) in enumerate(zip(shown, drawn, strict=True), offset + 1):
        facts = [*map(plain, (row["dataset"], *row["tags"])), photos.photo_remark(row, measure)]
        title = f"{place:,}\\. {bold(row['photo'])} &nbsp;:small[{' · '.join(facts)}]"
        with strips.container(gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(title, width="stretch")
                if address:
                    link("playground", "Play", address)
            st.html(panels)


def _strips(
    workspace: Workspace, run: Run, cell: ResultKey, segmenters: dict[int, str], reference: str
) -> list[tuple[str, dict[str, object] | None]]:
    """Return each photo's panels as HTML, and its address in the playground unless it is erased."""
    evidence = open_evidence(workspace, run, cell, list(segmenters))
    return [
        (
            photos.panels_html(photo.panels(reference)),
            photo.playground_address(segmenter) if photo.work else None,
        )
        for photo, segmenter in zip(evidence, segmenters.values(), strict=True)
    ]
