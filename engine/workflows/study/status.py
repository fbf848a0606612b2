"""Looking after runs: where they stand, starting them detached, deleting them."""

import shutil
from collections.abc import Collection
from pathlib import Path

from ....db.queries import runs
from ....db.queries.saved_views import titles_pinning
from ....db.workspace import Workspace
from ...errors import InputError
from ..jobs.job import Job
from .stages.table import ANALYSES


def run_folder(workspace: Workspace, run_id: int) -> Path:
    """Return where an unfinished run keeps its checkpoints."""
    return workspace.folder / "runs" / str(run_id)


def run_job(workspace: Workspace, run_id: int) -> Job:
    """Return the job that does a run or adds to it: its progress, and its cancel flag."""
    return Job.named(workspace.folder, f"run-{run_id}")


def start_run(workspace: Workspace, run_id: int) -> None:
    """Do or resume a queued run in a process of its own, which outlives the caller."""
    arguments = ["runs", "resume", str(run_id)]
    run_job(workspace, run_id).start(f"Run {run_id}", arguments, wrapped=False)


def start_addition(workspace: Workspace, run_id: int, analysis: str) -> None:
    """Add an analysis to a finished run in a process of its own, which outlives the caller."""
    title, arguments = addition_title(run_id, [analysis]), ["runs", "add", str(run_id), analysis]
    run_job(workspace, run_id).start(title, arguments, wrapped=False)


def addition_title(run_id: int, names: Collection[str]) -> str:
    """Return the title of the job that adds the analyses `names` to a run."""
    what = next((each.title for each in ANALYSES.values() if {each.name} == {*names}), "analyses")
    return f"Adding {what} to run {run_id}"


def run_status(workspace: Workspace, run: runs.Run) -> str:
    """Return queued, running, done, cancelled, failed, or interrupted: killed before its end."""
    state = None if run.status == "done" else run_job(workspace, run.run_id).state()
    if state and state.status != "starting":
        return state.status
    if state:
        return "queued"
    return "interrupted" if run.status in {"queued", "running"} else run.status


def delete_run(workspace: Workspace, run_id: int) -> None:
    """Delete a run, unless it is under way or a saved view shows it."""
    job = run_job(workspace, run_id)
    if (state := job.state()) and state.active:
        raise InputError(f"Run {run_id} is under way. Cancel it first.")
    with workspace.write() as cursor:
        runs.get_run(cursor, run_id)
        if titles := titles_pinning(cursor, run_id):
            raise InputError(
                f"Saved views show run {run_id}: {', '.join(titles)}. Delete those first, on the "
                "Share page."
            )
        runs.delete_run(cursor, run_id)
    job.forget()
    shutil.rmtree(run_folder(workspace, run_id), ignore_errors=True)
