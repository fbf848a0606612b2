"""Carrying a queued run through to its stored results, and adding analyses to a finished one."""

import json
import shutil
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from ....db.connection import Cursor
from ....db.errors import WorkspaceError
from ....db.queries import runs
from ....db.queries.analyses import delete_rows, is_fresh
from ....db.queries.rows import insert
from ....db.workspace import Workspace
from ...errors import InputError
from ...runtime.progress import Progress, silent
from ...runtime.workers import one_opencv_thread, one_scipy_thread
from ..explore.breakdown import keep_breakdowns
from ..jobs.cluster import open_workers
from ..jobs.job import CancelledError
from .plan import pinned_sources
from .repeating import why_not_extendable, why_not_resumable
from .reuse import analysis_keys, earlier_rows
from .schedule import run_analyses
from .settings import settings_of
from .stages.table import ANALYSES, Analysis, completed
from .status import addition_title, run_folder, run_job
from .study import Study, Tables

_ROWS_PER_TRANSACTION = 100_000


def execute_run(
    workspace: Workspace,
    run_id: int,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    milliseconds: Mapping[str, float] | None = None,
) -> dict[str, int]:
    """Do a run, or go on with it from its checkpoints, once the jobs before it have ended.

    The per-photo work goes to the Dask `scheduler` if there is one, and the rest to `jobs` cores.
    `milliseconds` gives the time per photo of segmenters whose maps were made beforehand.
    Return the earlier run that each analysis was taken from, for those that were not computed.
    """
    with _as_job(workspace, run_id, f"Run {run_id}", progress) as report:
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
            names = settings_of(run).analyses
            return _analyse(workspace, run, names, jobs, scheduler, report, milliseconds or {})
        except BaseException as error:
            _record_stop(workspace, run_id, error, time.monotonic() - started)
            raise


def add_analyses(
    workspace: Workspace,
    run_id: int,
    names: Collection[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Add analyses to a finished run, on the data that it pinned, and return those that it lacked.

    The run has all of them or, however this is cut off, none. Options are as in `execute_run`.
    """
    wanted = completed(names)
    with workspace.read() as cursor:
        runs.finished_run(cursor, run_id)
    with _as_job(workspace, run_id, addition_title(run_id, names), progress) as report:
        with workspace.write() as cursor:
            run = runs.finished_run(cursor, run_id)
            missing = [name for name in wanted if name not in settings_of(run).analyses]
            if missing and (obstacle := why_not_extendable(cursor, run_id)):
                advice = f"Start a new one with `eigenregions run --like {run_id} --analysis all`."
                raise InputError(f"{obstacle} {advice}")
            for name in missing:  # an attempt that was cut off can have left per-photo rows
                for table, condition in ANALYSES[name].rows.items():
                    delete_rows(cursor, run_id, table, condition)
        if missing:
            _analyse(workspace, run, missing, jobs, scheduler, report, {})
    return missing


@contextmanager
def _as_job(
    workspace: Workspace, run_id: int, title: str, progress: Progress
) -> Iterator[Progress]:
    """Be the run's job, and yield what reports to both it and `progress`."""
    job = run_job(workspace, run_id)

    def report(stage: str, done: int, total: int) -> None:
        job.report(stage, done, total)
        progress(stage, done, total)

    with job.working(title, progress):
        yield report


def _analyse(
    workspace: Workspace,
    run: runs.Run,
    names: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    report: Progress,
    milliseconds: Mapping[str, float],
) -> dict[str, int]:
    """Store the analyses `names`, computing those that no earlier run has. Say which run had."""
    started, settings = time.monotonic(), settings_of(run)
    analyses = [ANALYSES[name] for name in names]
    photos, sources = pinned_sources(workspace, run.run_id)
    keys = analysis_keys(analyses, settings, photos, sources, milliseconds)
    results: dict[str, Tables] = {}
    taken_from: dict[str, int] = {}
    with workspace.read() as cursor:
        for analysis in () if is_fresh(cursor, run.run_id) else analyses:
            if found := earlier_rows(cursor, analysis, keys[analysis.name]):
                taken_from[analysis.name], results[analysis.name] = found
    folder = run_folder(workspace, run.run_id)
    if remaining := [analysis for analysis in analyses if analysis.name not in results]:
        needed = {name for analysis in remaining for name in analysis.segmenters(settings)}
        segmenters = tuple(name for name in settings.segmenters if name in needed)
        narrowed = settings.model_copy(update={"segmenters": segmenters})
        _keep_checkpoints_of(segmenters, folder)
        with open_workers(jobs, scheduler, photos=len(photos)) as workers:
            study = Study(workspace, run.run_id, narrowed, photos, sources, *workers, report)
            results |= _compute(study, remaining, milliseconds)
    key_rows = {"analysis_keys": pd.DataFrame(keys.items(), columns=["analysis", "key"])}
    with _storing(workspace, run.run_id, [*(results[name] for name in names), key_rows]) as cursor:
        delete_rows(cursor, run.run_id, "breakdowns", "true")  # added analyses can change them
        _record_done(cursor, run.run_id, names, time.monotonic() - started)
    shutil.rmtree(folder, ignore_errors=True)
    keep_breakdowns(workspace, run.run_id)
    return taken_from


def _compute(
    study: Study, analyses: Sequence[Analysis], milliseconds: Mapping[str, float]
) -> dict[str, Tables]:
    """Do the per-photo work, and return the rows of each analysis by its name."""
    with one_opencv_thread(), one_scipy_thread():
        study.measure()
        measured = study.measured  # read now, so that analyses that run side by side share it
        for segmenter in milliseconds.keys() & study.segmenters:
            measured.milliseconds[:, study.segmenters.index(segmenter)] = milliseconds[segmenter]
        return run_analyses(study, analyses)


def _keep_checkpoints_of(segmenters: Sequence[str], folder: Path) -> None:
    """Delete an earlier attempt's checkpoints, unless it measured these very segmenters."""
    path, listed = folder / "segmenters.json", json.dumps(segmenters).encode()
    if not (path.exists() and path.read_bytes() == listed):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        path.write_bytes(listed)


@contextmanager
def _storing(workspace: Workspace, run_id: int, results: Sequence[Tables]) -> Iterator[Cursor]:
    """Insert the results, and yield the transaction that commits them.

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
        yield cursor


def _record_done(cursor: Cursor, run_id: int, names: Sequence[str], seconds: float) -> None:
    """Make the analyses visible. The settings are read anew, as short names can have changed."""
    settings = settings_of(runs.get_run(cursor, run_id))
    analyses = completed([*settings.analyses, *names])
    runs.set_settings(
        cursor, run_id, settings.model_copy(update={"analyses": analyses}).model_dump_json()
    )
    runs.set_status(cursor, run_id, "done", seconds=seconds)


def _record_stop(workspace: Workspace, run_id: int, error: BaseException, seconds: float) -> None:
    cancelled = isinstance(error, CancelledError | KeyboardInterrupt)
    status, message = ("cancelled", None) if cancelled else ("failed", str(error) or repr(error))
    # On a full disk this fails too. The run then shows as interrupted, and resumes all the same.
    with suppress(WorkspaceError, OSError), workspace.write() as cursor:
        if runs.get_run(cursor, run_id).status != "done":
            runs.set_status(cursor, run_id, status, message=message, seconds=seconds)
