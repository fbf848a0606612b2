"""Photos: what lies behind a fit or a balanced accuracy, worst first."""

import math

import streamlit as st

from ..db.queries.photo_figures import Narrowing, ResultKey, cell_photos, cell_totals
from ..db.queries.runs import Run
from ..engine.figures.explore import photos
from ..engine.figures.explore.measures import MEANINGS, NAMES
from ..engine.workflows.explore.evidence import changed_algorithms, open_evidence
from ..engine.workflows.study.settings import settings_of
from .parts.cache import current_workspace, read_run
from .parts.explore.filters import pick_classifier, pick_photos
from .parts.navigation import link
from .parts.runs.choice import pick_run, results
from .parts.study.shared import pick_class
from .parts.widgets.controls import choose, pager, select
from .parts.widgets.empty import stop_with
from .parts.widgets.header import Header, header
from .parts.widgets.panels import colour_key, panel_style, show_panels
from .parts.widgets.text import bold, listed, plain

PANELS_PER_PAGE = 48
CELL_KEYS = ("run", "class", "measure", "eigenregions", "classifier")


def show() -> None:
    """Draw the page."""
    page = header("Which photos are behind this number?")
    run = pick_run(page)
    cell, measure = _pick_number(page, run)
    if changed := changed_algorithms(run):
        page.notices.warning(
            f"This release draws other regions for {listed(changed)} than the run had."
        )
    narrowing, order = pick_photos(run, measure)
    totals = read_run(run, cell_totals, cell, narrowing)
    if not totals["photos"]:
        stop_with("No photo passes these filters. Widen one of them.")
    if measure == "rate":
        page.answer(photos.rate_answer(totals, cell.class_name))
    else:
        page.answer(photos.fit_answer(totals, cell.class_name, cell.segmenter))
    panel_style()
    colour_key(cell.class_name, mistakes=measure == "rate")
    _photo_rows(run, cell, narrowing, order, totals["photos"])
    st.caption(MEANINGS[measure])
    address = {key: st.query_params[key] for key in CELL_KEYS if key in st.query_params}
    link("breakdown", "Break this down by data set, tag or orientation", address)


def _pick_number(page: Header, run: Run) -> tuple[ResultKey, str]:
    """Draw the choice of one of the run's numbers, and return it with its measure."""
    settings = settings_of(run)
    name = pick_class(page, settings.classes)
    with page.controls:
        asked = "rate" if st.query_params.keys() & {"eigenregions", "classifier"} else "fit"
        measure = choose(
            "Number", "measure", ["fit", "rate"], default=asked, show=NAMES.__getitem__
        )
        rows = results(run, "scores" if measure == "fit" else "rates")
        rows = rows[rows["class"] == name]
        ranked = rows.sort_values(measure, ascending=False)["segmenter"]
        best = next(iter(ranked[ranked.isin(settings.segmenters)]), None)
        segmenter = select(
            "Segmenter", "segmenter", rows["segmenter"].unique(), default=best, width=170
        )
        rows = rows[rows["segmenter"] == segmenter]
        cell = ResultKey(name, segmenter)
        if measure == "rate":
            kind, classifier, rows = pick_classifier(rows)
            cell = ResultKey(name, segmenter, kind, classifier)
    if rows[measure].isna().all():
        stop_with(f"There is no {NAMES[measure].lower()} here: {plain(rows['reason'].iloc[0])}.")
    return cell, measure


def _photo_rows(run: Run, cell: ResultKey, narrowing: Narrowing, order: str, count: int) -> None:
    """Draw a page of the `count` photos, each with its mask and every segmenter's regions."""
    strips = st.container(gap="small")
    per_page = min(8, max(2, PANELS_PER_PAGE // (len(settings_of(run).segmenters) + 3)))
    offset = per_page * (pager("page", math.ceil(count / per_page)) - 1)
    shown = read_run(run, cell_photos, cell, narrowing, order, range(offset, offset + per_page))
    evidence = open_evidence(current_workspace(), run, cell, [row["photo_id"] for row in shown])
    for place, (row, photo) in enumerate(zip(shown, evidence, strict=True), offset + 1):
        facts = [*map(plain, (row["dataset"], *row["tags"])), photos.photo_remark(row)]
        title = f"{place:,}\\. {bold(row['photo'])} &nbsp;:small[{' · '.join(facts)}]"
        with strips.container(gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(title, width="stretch")
                if photo.work:
                    link("playground", "Play", photo.playground_address(row["regions_of"]))
            show_panels(photo.panels())
