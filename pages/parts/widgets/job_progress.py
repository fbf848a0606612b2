"""Following a job from a page."""

import math

import streamlit as st

from ....engine.text import duration
from ....engine.workflows.jobs.job import Job, JobState
from ..server.access import is_owner
from .actions import action
from .text import bold, plain

_MOST_LOG_LINES = 500
_ENDINGS = {
    "done": ("is done.", st.success),
    "failed": ("met problems.", st.warning),
    "cancelled": ("was cancelled.", st.info),
    "interrupted": ("was interrupted. Start it again to go on from where it stopped.", st.warning),
}


def job_progress(job: Job) -> bool:
    """Follow `job` if it is under way, and tell whether it is. The page reruns when it ends."""
    state = job.state()
    if state is None or not state.active:
        return False
    _follow(job)
    return True


def job_outcome(job: Job) -> None:
    """Tell the owner how `job` ended and what it said, until they dismiss that."""
    state = job.state()
    if state is None or state.active or not is_owner():
        return
    ending, show = _ENDINGS[state.status]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(f"{bold(state.title)} {ending}")
            action("Dismiss", job.forget, key=f"dismiss-{job.folder.name}")
        _log(job)


@st.fragment(run_every=0.7)
def _follow(job: Job) -> None:
    state = job.state()
    if state is None or not state.active:
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(min(1.0, state.done / max(state.total, 1)), _caption(state))
        action("Cancel", job.cancel, key=f"cancel-{job.folder.name}")


def _caption(state: JobState) -> str:
    parts = [bold(state.title), plain(state.stage or "Starting")]
    if state.total > 1:
        parts.append(f"{state.done:,} of {state.total:,}")
    if left := state.seconds_left:
        parts.append(f"about {duration(math.ceil(left))} left")
    return " · ".join(parts)


def _log(job: Job) -> None:
    log = job.log()
    if lines := log.splitlines():
        shown = "\n".join(lines[:_MOST_LOG_LINES])
        st.code(shown, language=None, wrap_lines=True, height=240 if len(lines) > 8 else "content")
    if len(lines) > _MOST_LOG_LINES:
        label = f"Download all {len(lines):,} lines"
        st.download_button(label, log, "log.txt", key=f"log-{job.folder.name}", on_click="ignore")
