"""Starting the demo from a page, and following it."""

import streamlit as st

from engine.workflows.jobs import Job
from engine.workflows.study.status import run_job
from pages.parts.job_progress import job_outcome, job_progress
from pages.parts.workspace import current_workspace


def demo_button() -> None:
    """Draw a button that starts the demo. For the owner, while `follow_demo` is false."""
    if st.button(
        "Try the demo",
        icon=":material/landscape:",
        help="Makes generated scenes and runs the study on them. They never mix with your photos.",
    ):
        _job().start("The demo", ["demo", "--detach"])
        st.rerun()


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
