"""The Compare page's choice of a baseline, and of what to set against it."""

from collections.abc import Iterable, Mapping

import streamlit as st

from db.runs import Run
from engine.figures.explore.compare import PAIRING
from engine.workflows.explore.compare import Side
from engine.workflows.study.settings import settings_of
from pages.parts.controls import select, select_many
from pages.parts.empty import stop_with
from pages.parts.header import Header
from pages.parts.runs import generated_notice, pick_run, run_label
from pages.parts.sharing import SHOWN_RUNS
from pages.parts.text import plain

_EACH = ""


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
    st.session_state[SHOWN_RUNS].update(ids)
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
