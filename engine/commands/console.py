"""What commands share: the workspace, messages and progress on stderr, rows on stdout."""

from __future__ import annotations

import json
import math
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..runtime.progress import JOB_VARIABLE, Progress
from ..text import group_by_cause, printable, spreadsheet_text

if TYPE_CHECKING:
    from ...db.queries.printing import Layout
    from ...db.queries.runs import Run
    from ...db.workspace import Workspace
    from ..workflows.jobs.job import Job

_PARTS_AT_ONCE = 1000
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


class RowFormat(StrEnum):
    """How rows are printed."""

    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[RowFormat, typer.Option("--format", help="How to print the rows.")]
RunOption = Annotated[
    int | None, typer.Option("--run", metavar="ID", help="Default: the latest finished run.")
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Threads to use. Default: one per core.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the photos on this Dask cluster.")
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that are in the way, but never an input.")
]


def open_workspace(context: typer.Context) -> Workspace:
    """Open the workspace that the user chose."""
    from ...db.workspace import Workspace

    return Workspace(context.find_root().obj)


def open_for_work(context: typer.Context) -> Workspace:
    """Open the workspace for a command of many transactions, which then share their openings."""
    workspace = open_workspace(context)
    context.with_resource(workspace.database.lingering())
    return workspace


def open_run(context: typer.Context, run_id: int | None) -> tuple[Workspace, Run]:
    """Open the workspace, and find a finished run in it: by default, the latest."""
    from ...db.queries.runs import finished_run

    workspace = open_workspace(context)
    with workspace.read() as cursor:
        return workspace, finished_run(cursor, run_id)


def say(message: str) -> None:
    """Tell the user something, on stderr."""
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    """Report an error, on stderr."""
    say(f"Error: {message}")


def exit_on_problems(problems: Sequence[str]) -> None:
    """List what a batch went on past, and exit non-zero if there was anything."""
    for problem in group_by_cause(problems):
        complain(problem)
    if problems:
        raise typer.Exit(1)


def detached_job() -> AbstractContextManager[None]:
    """Record this command as a job, where a page started it as one."""
    job = _job()
    return job.working() if job else nullcontext()


def _job() -> Job | None:
    if not (folder := os.environ.get(JOB_VARIABLE)):
        return None
    from ..workflows.jobs.job import Job

    return Job(Path(folder))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yield a progress callback that draws one bar per stage, or reports to this command's job."""
    if job := _job():
        yield job.report
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(printable(stage))
            bars.update(tasks[stage], completed=done, total=total)

        yield report


def print_rows(
    columns: Sequence[str], rows: Sequence[Mapping[str, object]], row_format: RowFormat
) -> None:
    """Print rows of plain Python values on stdout."""
    if row_format is RowFormat.JSON:
        records = [{name: _json_value(row[name]) for name in columns} for row in rows]
        print(json.dumps(records, default=str, allow_nan=False))
    elif row_format is RowFormat.CSV:
        print(",".join(map(_csv_cell, columns)))
        for row in rows:
            print(",".join(_csv_cell(row[name]) for name in columns))
    else:
        lines = [list(map(_table_cell, columns))]
        lines += [[_table_cell(row[name]) for name in columns] for row in rows]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        print("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def print_view(workspace: Workspace, name: str, run_id: int | None, row_format: RowFormat) -> None:
    """Print a view of the schema ``results`` as `print_rows` would, but quickly at any length."""
    from ...db.queries.printing import PRINTABLE_TYPES, view_lines
    from ...db.queries.results import view_columns, view_records

    escapes = {"table": _table_cell, "csv": _csv_cell, "json": _json_text}
    layout: Layout = row_format.value
    with workspace.read() as cursor:
        types = view_columns(cursor, name)
        if quick := PRINTABLE_TYPES.issuperset(types.values()):
            lines = view_lines(cursor, name, run_id, types, layout, escapes[layout])
        else:
            rows = view_records(cursor, name, run_id)
    if not quick:
        print_rows(list(types), rows, row_format)
    elif row_format is RowFormat.JSON:
        _print_joined(lines, ", ", start="[", end="]")
    else:
        _print_joined(lines if row_format is RowFormat.CSV else [*map(str.rstrip, lines)], "\n")


def _print_joined(parts: Sequence[str], separator: str, start: str = "", end: str = "") -> None:
    """Print in pieces, which is several times quicker than as one text of many megabytes."""
    print(start, end="")
    for first in range(0, len(parts), _PARTS_AT_ONCE):
        piece = separator.join(parts[first : first + _PARTS_AT_ONCE])
        print(separator if first else "", piece, sep="", end="")
    print(end)


def _json_text(text: str) -> str:
    return json.dumps(text)[1:-1]


def _json_value(value: object) -> object:
    if isinstance(value, list):
        return list(map(_json_value, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_cell(value: object) -> str:
    """Return a field of CSV. Python's writer leaves a carriage return bare, which ends the row."""
    if isinstance(value, str):
        text = spreadsheet_text(value)
    else:
        text = json.dumps(value) if isinstance(value, list) else "" if value is None else str(value)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _table_cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_table_cell, value[:4])) + (", ..." if len(value) > 4 else "")
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else printable(str(value)).replace("\n", " ")
