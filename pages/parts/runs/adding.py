"""What a page shows in place of an analysis that its run left out."""

from functools import partial

import streamlit as st

from ....db.queries.runs import Run
from ....engine.workflows.study.left_out import left_out, left_out_text
from ....engine.workflows.study.repeating import why_not_extendable
from ....engine.workflows.study.stages.table import ANALYSES
from ....engine.workflows.study.status import addition_title, run_job, start_addition
from ..cache import current_workspace, read
from ..server.access import is_owner
from ..widgets.actions import action
from ..widgets.job_progress import job_outcome, job_progress
from ..widgets.text import plain


def require_analysis(run: Run, name: str) -> None:
    """End the page with `offer_analysis` if the run left out the analysis `name`."""
    if name in left_out(run):
        offer_analysis(run, name)
        st.stop()


def offer_analysis(run: Run, name: str) -> None:
    """If the run left an analysis out, say so, and let the owner add it. The page then fills."""
    if name not in left_out(run):
        return
    workspace, said = current_workspace(), left_out_text(run, [name])
    obstacle = read(why_not_extendable, run.run_id)
    more = plain(obstacle) if obstacle else "" if is_owner() else "The owner can add that."
    st.info(f"{said} {more}", icon=":material/info:")
    job = run_job(workspace, run.run_id)
    if obstacle or job_progress(job):
        return
    state = job.state()
    if state and state.title == addition_title(run.run_id, [name]) and state.status != "done":
        job_outcome(job)
    action(
        f"Add {ANALYSES[name].title}",
        partial(start_addition, workspace, run.run_id, name),
        key=f"add-{run.run_id}-{name}",
        help="Adds to this run, on the photos and masks that it had. It goes on if you leave.",
        icon=":material/add:",
        type="primary",
    )
