"""Compare: how runs, or segmenters inside them, differ, and on which photos."""

import streamlit as st

from engine.figures.explore import compare
from engine.figures.explore.measures import MEANINGS, NAMES
from engine.workflows.explore.compare import Side, result_differences, setting_differences
from engine.workflows.explore.outline import settings_of
from pages.parts.changes import photo_changes_section
from pages.parts.computed import compute
from pages.parts.controls import choose, select, select_many
from pages.parts.display import chart, table
from pages.parts.empty import stop_with
from pages.parts.header import header
from pages.parts.runs import finished_runs, generated_notice, pick_run, run_label
from pages.parts.sharing import SHOWN_RUNS
from pages.parts.text import plain

page = header("What changed, and is it real?")
runs = {run.run_id: run for run in finished_runs()}
newest, *older = runs.values()
alike = [run.run_id for run in older if run.generated == newest.generated]
baseline = pick_run(page, "Baseline", default=next(iter(alike), None))
if gone := [
    name for name in st.query_params.get_all("against") if name and name not in map(str, runs)
]:
    page.notices.warning(f"Run {plain(gone[0][:20])} has been deleted or has not finished.")
with page.controls:
    first = st.container(width="content")
    with st.container(width=340):
        ids = select_many(
            "Against",
            "against",
            runs,
            default=[newest.run_id],
            show=lambda id_: run_label(runs[id_]),
        )
    others = [runs[run_id] for run_id in ids]
    own = settings_of(baseline).segmenters
    alone = ids == [baseline.run_id]
    with first:
        old = select(
            "Its segmenter",
            "before",
            own if alone else ["", *own],
            show=lambda n: n or "Each",
            width=180,
            help=compare.PAIRING,
        )
    theirs = [name for run in others for name in settings_of(run).segmenters]
    new = select("Their segmenter", "after", ["", *theirs], show=lambda n: n or "Each", width=180)
st.session_state[SHOWN_RUNS].update(ids)
if not others:
    stop_with("Choose one or more runs to set against the baseline. It may be the same run.")
if not baseline.generated and any(run.generated for run in others):
    with page.notices:
        generated_notice()

sides = [Side(run, new or None) for run in others if not new or new in settings_of(run).segmenters]
classes = [
    c
    for c in settings_of(baseline).classes
    if any(c in settings_of(side.run).classes for side in sides)
]
with st.container(horizontal=True, gap="medium"):
    name = choose("Class", "class", classes) if classes else ""
    measure = choose("Number", "measure", NAMES, show=NAMES.__getitem__)
rows = compute(result_differences, Side(baseline, old or None), sides, [measure], [name])

columns = st.grid(1 if alone else 2, min_column_width=420, gap="medium")
picked = None
if rows.empty:
    page.answer(
        "There is nothing to compare: choose two different segmenters, or runs that share a class."
    )
else:
    page.answer(compare.differences_answer(rows, measure, name))
    with columns.container():
        meaning = f"{MEANINGS[measure]} {compare.PAIRED * (measure != 'distance')}"
        picked = chart("Differences", compare.differences_chart, rows, measure, caption=meaning)
if not alone:
    with columns.container():
        differing = compute(setting_differences, baseline, others)
        if len(differing):
            table("Settings and data that differ", differing, columns={"what": ""})
        else:
            st.info("These runs have the same settings, photos, masks and versions.")
if len(rows):
    photo_changes_section(runs, rows, picked)
    table("All differences", rows.dropna(axis=1, how="all"), caption=compare.COLUMNS_MEANING)
