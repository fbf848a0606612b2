"""Choosing a run, reading its results, and starting one."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ....db.connection import Cursor
from ....db.queries.catalogue import has_photos
from ....db.queries.differences import changes_since
from ....db.queries.results import view
from ....db.queries.runs import Run, all_runs
from ....engine.workflows.explore.outline import unusual_method
from ....engine.workflows.study.settings import settings_of
from ....engine.workflows.study.status import start_run
from ..cache import current_workspace, read, read_run
from ..navigation import go
from ..widgets.actions import action
from ..widgets.controls import select
from ..widgets.empty import stop_during_demo, stop_with, stop_without_photos
from ..widgets.header import Header
from ..widgets.text import bold, plain


def finished_runs() -> list[Run]:
    """Return the runs that have results, newest first. Without any, end the page helpfully."""
    runs = read(all_runs)
    if finished := [run for run in runs if run.status == "done"]:
        return finished
    if not read(has_photos):
        stop_without_photos()
    stop_during_demo()
    if runs:
        stop_with("No run has finished yet.", "runs", "See how far it is")
    return stop_with("The photos have not been studied yet.", "runs", "Start a run")


def pick_run(page: Header, label: str = "Run", default: int | None = None) -> Run:
    """Draw the choice of a finished run, by default the latest, and what to know about it."""
    runs = {run.run_id: run for run in finished_runs()}
    asked = st.query_params.get("run")
    if asked and asked not in map(str, runs):
        page.notices.warning(
            f"Run {plain(asked[:20])} has been deleted or has not finished. This is another run.",
            icon=":material/warning:",
        )
    with page.controls:
        chosen = select(
            label, "run", runs, default=default, show=lambda id_: run_label(runs[id_]), width=230
        )
    run = runs[chosen]
    with page.notices:
        if run.generated:
            generated_notice()
        if unusual := unusual_method(settings_of(run)):
            said = " · ".join(f"{title}: {bold(text)}" for title, text in unusual.items())
            st.caption(f":gray-badge[Not the defaults] {said}")
        _moved_on_notice(run)
    return run


def start_run_button(label: str, queue: Callable[[], int], **options: Any) -> None:
    """Draw an `action` that starts the run which `queue` records, and leaves for the Runs page."""
    workspace = current_workspace()
    action(
        label,
        lambda: start_run(workspace, queue()),
        then=lambda _: go("runs", {"show": "list"}),
        icon=":material/play_arrow:",
        **options,
    )


def run_label(run: Run) -> str:
    """Return a run's name as plain text, with its id."""
    return f"{run.run_id} \N{MIDDLE DOT} {run.name}"


def generated_notice() -> None:
    """Say that the page shows the demo's scenes."""
    st.caption(":orange-badge[Demo] These are generated scenes, not photos.")


def results(run: Run, name: str) -> pd.DataFrame:
    """Return a finished run's rows of the view ``results.NAME``, without `run_id`."""
    return read_run(run, _view_of_run, name)


def _view_of_run(cursor: Cursor, run_id: int, name: str) -> pd.DataFrame:
    return view(cursor, name, run_id).drop(columns="run_id")


def _moved_on_notice(run: Run) -> None:
    if changes := read(changes_since, run.run_id).summary():
        st.caption(
            f":blue-badge[Older data] The data have moved on since run {run.run_id}: "
            f"{changes}. Its numbers stay as they were; a new run takes the changes in."
        )
