"""Runs: starting the study, following it, and looking after old runs."""

import math
from typing import NoReturn

import streamlit as st

from ..db.queries.catalogue import has_photos
from ..db.queries.runs import all_runs
from ..engine.workflows.study.manifest import plan_manifest
from ..engine.workflows.study.plan import queue_plan, queue_run
from ..engine.workflows.study.settings import settings_of
from ..engine.workflows.study.status import run_status, start_run
from .parts.cache import current_workspace, read
from .parts.navigation import go
from .parts.runs.card import UNDER_WAY, run_card
from .parts.runs.form import add_segmenters, fill_form, form_settings, outline_text, run_form
from .parts.server.access import is_owner, require_owner
from .parts.widgets.controls import choose, pager
from .parts.widgets.empty import stop_with, stop_without_photos
from .parts.widgets.header import header
from .parts.widgets.text import bold, plain

VIEWS = {"list": "All runs", "new": "New run", "manifest": "From a manifest"}
PER_PAGE = 8


def start(run_id: int) -> NoReturn:
    """Start a queued run, and show it."""
    start_run(current_workspace(), run_id)
    go("runs", {"show": "list"})


def show() -> None:
    """Draw the page."""
    page = header("What has been studied, and what next?")
    workspace = current_workspace()
    runs = {str(run.run_id): run for run in read(all_runs)}
    if not runs and not read(has_photos):
        stop_without_photos()

    if "like" in st.query_params or "add" in st.query_params:
        require_owner("start runs")
        like, added = st.query_params.get("like"), st.query_params.get_all("add")
        size = {key: value for key, value in st.query_params.items() if key == "size_wh"}
        st.query_params.from_dict({"show": "new", **size})
        if like in runs:
            fill_form(settings_of(runs[like]))
        elif like:
            page.notices.warning(f"There is no run {plain(like[:20])}. These are the defaults.")
        add_segmenters(added)

    view = "list"
    if is_owner():
        with page.controls:
            view = choose(
                "Show", "show", VIEWS, default="list" if runs else "new", show=VIEWS.__getitem__
            )

    if view == "new":
        page.answer("A run cuts photos into regions, and compares the regions with the masks.")
        settings = form_settings(run_form())
        st.markdown(outline_text(settings))
        with (
            st.form("start", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            name = st.text_input("Name", placeholder="Optional", max_chars=200, width=320)
            if st.form_submit_button("Start the run", type="primary", icon=":material/play_arrow:"):
                start(queue_run(workspace, settings, name))
        st.caption(
            "It goes on if you close this page. Regions that were cut before are not cut again."
        )
    elif view == "manifest":
        page.answer(
            "A manifest repeats a colleague's run here, if you have the same photos and masks."
        )
        upload = st.file_uploader("A run's manifest", "json", help="Under More, on any run's card.")
        if upload and st.button("Repeat this run", type="primary", icon=":material/play_arrow:"):
            plan = plan_manifest(workspace, upload.getvalue(), upload.name)
            start(queue_plan(workspace, plan, f"From {upload.name}"))
    elif not runs:
        stop_with("The photos have not been studied yet.")
    else:
        statuses = {run.run_id: run_status(workspace, run) for run in runs.values()}
        done = sum(status == "done" for status in statuses.values())
        busy = sum(status in UNDER_WAY for status in statuses.values())
        counts = {"done": done, "under way": busy, "stopped early": len(runs) - done - busy}
        told = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        waiting = " Runs take turns, the oldest first." if busy > 1 else ""
        page.answer(f"{bold(len(runs))} run{'s' * (len(runs) > 1)}: {told}.{waiting}")
        cards = st.container()
        first = PER_PAGE * (pager("page", math.ceil(len(runs) / PER_PAGE)) - 1)
        ordered = sorted(runs.values(), key=lambda run: statuses[run.run_id] not in UNDER_WAY)
        with cards:
            for run in ordered[first : first + PER_PAGE]:
                run_card(run, statuses[run.run_id])
