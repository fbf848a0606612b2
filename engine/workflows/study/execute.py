"""Carrying a queued run through to its stored results."""

import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress

from ....db.errors import WorkspaceError
from ....db.queries import runs
from ....db.queries.rows import insert
from ....db.workspace import Workspace
from ...errors import InputError
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads
from ..jobs.cluster import cluster
from ..jobs.job import CancelledError
from .plan import pinned_sources
from .repeating import why_not_resumable
from .settings import settings_of
from .stages.table import STAGES
from .status import run_folder, run_job
from .study import Study, Tables

_ROWS_PER_TRANSACTION = 100_000


def execute_run(
    workspace: Workspace,
    run_id: int,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    stages: Iterable[Callable[[Study], Tables]] = STAGES.values(),
    milliseconds: Mapping[str, float] | None = None,
) -> None:
    """Do a run, or go on with it from its checkpoints, once the jobs before it have ended.

    The per-photo work goes to the Dask `scheduler` if there is one, and the rest to `jobs` threads.
    `milliseconds` gives the time per photo of segmenters whose maps were made beforehand.
    """
    job = run_job(workspace, run_id)

    def report(stage: str, done: int, total: int) -> None:
        job.report(stage, done, total)
        progress(stage, done, total)

    with job.working(f"Run {run_id}", progress):
        with workspace.write() as cursor:
            run = runs.get_run(cursor, run_id)
            if run.status == "done":
                raise InputError(f"Run {run_id} has finished already.")
            runs.clear_results(cursor, run_id)
            runs.set_status(cursor, run_id, "running")
            obstacle = why_not_resumable(cursor, run_id)
        started = time.monotonic()
        try:
            if obstacle:
                advice = f"Start a new one with `eigenregions run --like {run_id}`."
                raise InputError(f"{obstacle} {advice}")
            with threads(jobs) as local, cluster(scheduler) if scheduler else nullcontext() as far:
                settings = settings_of(run)
                photos, sources = pinned_sources(workspace, run_id)
                study = Study(
                    workspace, run_id, settings, photos, sources, local, far or local, report
                )
                study.measure()
                for segmenter, taken in (milliseconds or {}).items():
                    study.measured.milliseconds[:, study.segmenters.index(segmenter)] = taken
                _store(workspace, run_id, [stage(study) for stage in stages], started)
        except BaseException as error:
            _record_stop(workspace, run_id, error, time.monotonic() - started)
            raise
        shutil.rmtree(run_folder(workspace, run_id), ignore_errors=True)


def _store(workspace: Workspace, run_id: int, results: list[Tables], started: float) -> None:
    """Commit the results with the status that makes them visible.

    Long per-photo tables go ahead in slices, so that pages can read between transactions.
    """
    tables = [(table, rows) for result in results for table, rows in result.items()]
    long = [(table, rows) for table, rows in tables if len(rows) > _ROWS_PER_TRANSACTION]
    for table, rows in long:
        for start in range(0, len(rows), _ROWS_PER_TRANSACTION):
            with workspace.write() as cursor:
                insert(
                    cursor, table, rows[start : start + _ROWS_PER_TRANSACTION].assign(run_id=run_id)
                )
    with workspace.write() as cursor:
        for table, rows in tables:
            if len(rows) <= _ROWS_PER_TRANSACTION:
                insert(cursor, table, rows.assign(run_id=run_id))
        runs.set_status(cursor, run_id, "done", seconds=time.monotonic() - started)


def _record_stop(workspace: Workspace, run_id: int, error: BaseException, seconds: float) -> None:
    cancelled = isinstance(error, CancelledError | KeyboardInterrupt)
    status, message = ("cancelled", None) if cancelled else ("failed", str(error) or repr(error))
    # On a full disk this fails too. The run then shows as interrupted, and resumes all the same.
    with suppress(WorkspaceError, OSError), workspace.write() as cursor:
        if runs.get_run(cursor, run_id).status != "done":
            runs.set_status(cursor, run_id, status, message=message, seconds=seconds)
