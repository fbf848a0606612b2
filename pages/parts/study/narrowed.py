"""Runs of their own for the parts of a run, which distances and eigenregions need."""

from collections.abc import Sequence

import streamlit as st

from ....db.queries.photo_figures import NO_TAG, By
from ....db.queries.runs import Run, all_runs
from ....engine.workflows.explore.breakdown import narrowed_settings
from ....engine.workflows.study.plan import queue_run
from ....engine.workflows.study.settings import settings_of
from ....engine.workflows.study.status import start_run
from ..cache import current_workspace, read
from ..navigation import go, link
from ..server.access import is_owner
from ..widgets.text import plain


def narrowed_runs(run: Run, by: By, parts: Sequence[str]) -> None:
    """Lead to each part's own run, or offer the owner to start it."""
    wanted = {part: narrowed_settings(run, by, part) for part in parts if part != NO_TAG}
    wanted = {part: own for part, own in wanted.items() if own != settings_of(run)}
    if not wanted:
        return
    st.subheader("Distances and eigenregions", anchor=False)
    st.caption(
        "These belong to a whole sample, so each part needs a run of its own, which "
        f"{'reuses the regions that are cut already' if is_owner() else 'the owner can start'}."
    )
    finished = [(own, settings_of(own)) for own in read(all_runs) if own.status == "done"]
    with st.container(horizontal=True, vertical_alignment="center"):
        for part, settings in wanted.items():
            if found := next((own for own, its in finished if its == settings), None):
                link("distances", f"{plain(part)}: run {found.run_id}", {"run": found.run_id})
            elif is_owner() and st.button(
                f"Run on {plain(part)}", f"narrow-{part}", icon=":material/play_arrow:"
            ):
                workspace = current_workspace()
                start_run(
                    workspace, queue_run(workspace, settings, f"Run {run.run_id}, {part} only")
                )
                go("runs", {"show": "list"})
