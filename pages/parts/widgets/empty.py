"""What a page says when it has nothing to show yet, and starting the demo from there."""

from functools import partial
from typing import NoReturn

import streamlit as st

from ....engine.workflows.jobs.job import Job
from ....engine.workflows.study.status import run_job
from ..cache import current_workspace
from ..navigation import link
from ..server.access import is_owner
from .actions import action
from .job_progress import job_outcome, job_progress


def stop_without_photos() -> NoReturn:
    """End the page by offering the demo and import."""
    stop_during_demo()
    if not is_owner():
        stop_with("This workspace has no photos yet. Its owner can import some.")
    st.markdown("This workspace has no photos yet. There are two ways to begin.")
    ways = st.grid(2, min_column_width=280, width=820)
    with ways.card("Look around first", caption="Generated scenes, and the whole study on them."):
        demo_button()
    with ways.card("Bring your own", caption="Photos with masks, or without, to label here."):
        link("data", "Import photos", {"view": "import"})
    st.stop()


def stop_during_demo() -> None:
    """End the page with the demo's progress, if it is under way. The page then fills by itself."""
    if follow_demo():
        st.stop()


def stop_with(message: str, page: str | None = None, label: str = "") -> NoReturn:
    """End the page by saying what is missing, in Markdown, and where the owner can make it."""
    st.info(message, icon=":material/info:")
    if is_owner() and page:
        link(page, label)
    st.stop()


def demo_button() -> None:
    """Draw a button that starts the demo. For the owner, while `follow_demo` is false."""
    action(
        "Try the demo",
        partial(_job().start, "The demo", ["demo", "--detach"]),
        icon=":material/landscape:",
        help="Makes generated scenes and runs the study on them. They never mix with your photos.",
    )


def follow_demo() -> bool:
    """Draw the progress of the demo's scenes, then of its run. Tell whether either is under way."""
    job = _job()
    if job_progress(job):
        return True
    state = job.state()
    if state is None or state.status != "done":
        job_outcome(job)
        return False
    run = run_job(current_workspace(), int((job.folder / "output").read_bytes()))
    if (state := run.state()) and state.status != "done":
        job_outcome(run)
    return job_progress(run)


def _job() -> Job:
    return Job.named(current_workspace().folder, "demo")
