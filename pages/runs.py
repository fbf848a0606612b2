"""Runs: starting the study, following it, and looking after old runs."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ..db.queries.catalogue import has_photos
from ..db.queries.runs import Run, all_runs
from ..engine.workflows.study.manifest import plan_manifest
from ..engine.workflows.study.plan import queue_plan, queue_run
from ..engine.workflows.study.repeating import settings_now
from ..engine.workflows.study.status import run_status
from .parts.cache import current_workspace, read
from .parts.runs.card import UNDER_WAY, run_card
from .parts.runs.choice import start_run_button
from .parts.runs.form import add_segmenters, fill_form, form_settings, outline_text, run_form
from .parts.server.access import is_owner, require_owner
from .parts.widgets.controls import choose, paged
from .parts.widgets.empty import stop_with, stop_without_photos
from .parts.widgets.header import Header, header
from .parts.widgets.text import bold, plain

VIEWS = {"list": "All runs", "new": "New run", "manifest": "From a manifest"}
PER_PAGE = 8


def show() -> None:
    """Draw the page."""
    page = header("What has been studied, and what next?")
    runs = read(all_runs)
    if not runs and not read(has_photos):
        stop_without_photos()
    if "like" in st.query_params or "add" in st.query_params:
        require_owner("start runs")
        _fill_form_from_address(page, runs)
    view = "list"
    if is_owner():
        with page.controls:
            first = "list" if runs else "new"
            view = choose("Show", "show", VIEWS, default=first, show=VIEWS.__getitem__)
    if view == "new":
        _new_run(page)
    elif view == "manifest":
        _from_manifest(page)
    elif runs:
        _run_list(page, runs)
    else:
        stop_with("The photos have not been studied yet.")


def _fill_form_from_address(page: Header, runs: Sequence[Run]) -> None:
    """Turn ``like=RUN`` and ``add=SEGMENTER`` into the values of the form for a new run."""
    like, added = st.query_params.get("like"), st.query_params.get_all("add")
    size = {key: value for key, value in st.query_params.items() if key == "size_wh"}
    st.query_params.from_dict({"show": "new", **size})
    if earlier := next((run for run in runs if str(run.run_id) == like), None):
        fill_form(read(settings_now, earlier.run_id))
        st.query_params.update(size)
    elif like:
        page.notices.warning(f"There is no run {plain(like[:20])}. These are the defaults.")
    add_segmenters(added)


def _new_run(page: Header) -> None:
    page.answer("A run cuts photos into regions, and compares the regions with the masks.")
    settings = form_settings(run_form())
    st.markdown(outline_text(settings))
    with st.form("start", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", placeholder="Optional", max_chars=200, width=320)
        afresh = st.checkbox("Compute afresh", help="Takes no analysis from an earlier run.")
        queue = partial(queue_run, current_workspace(), settings, name, afresh=afresh)
        start_run_button("Start the run", queue, in_form=True, type="primary")
    st.caption("It goes on if you close this page. What earlier runs have computed is reused.")


def _from_manifest(page: Header) -> None:
    page.answer("A manifest repeats a colleague's run here, if you have the same photos and masks.")
    workspace = current_workspace()
    upload = st.file_uploader("A run's manifest", "json", help="Under More, on any run's card.")
    if upload is None:
        return

    def queue() -> int:
        plan = plan_manifest(workspace, upload.getvalue(), upload.name)
        return queue_plan(workspace, plan, f"From {upload.name}")

    start_run_button("Repeat this run", queue, type="primary")


def _run_list(page: Header, runs: Sequence[Run]) -> None:
    statuses = {run.run_id: run_status(current_workspace(), run) for run in runs}
    done = sum(status == "done" for status in statuses.values())
    busy = sum(status in UNDER_WAY for status in statuses.values())
    counts = {"done": done, "under way": busy, "stopped early": len(runs) - done - busy}
    told = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    waiting = " Runs take turns, the oldest first." if busy > 1 else ""
    page.answer(f"{bold(len(runs))} run{'s' * (len(runs) > 1)}: {told}.{waiting}")
    cards = st.container()
    under_way_first = sorted(runs, key=lambda run: statuses[run.run_id] not in UNDER_WAY)
    shown = paged("page", under_way_first, PER_PAGE)
    with cards:
        for run in shown:
            run_card(run, statuses[run.run_id])
