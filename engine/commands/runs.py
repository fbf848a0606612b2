"""``eigenregions runs``: list, resume, cancel, describe and delete runs."""

from typing import Annotated

import typer

from engine.commands.console import (
    FormatOption,
    JobsOption,
    RowFormat,
    open_workspace,
    print_rows,
    say,
)
from engine.commands.run import SchedulerOption, carry_out
from engine.errors import InputError

runs = typer.Typer(help="List, resume, cancel, describe and delete runs.", no_args_is_help=True)

RunArgument = Annotated[int, typer.Argument(metavar="RUN", help="The run's id.")]


@runs.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the runs, the newest first."""
    from db.runs import all_runs
    from engine.workflows.study.status import run_status

    workspace = open_workspace(context)
    with workspace.read() as cursor:
        found = all_runs(cursor)
    columns = ["run_id", "name", "status", "photos", "created", "seconds", "note", "message"]
    rows = [
        {column: getattr(run, column) for column in columns}
        | {"status": run_status(workspace, run), "created": run.created.replace(microsecond=0)}
        for run in found
    ]
    print_rows(columns, rows, row_format)


@runs.command()
def resume(
    context: typer.Context,
    run_id: RunArgument,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Go on with a run that was cancelled, was interrupted or failed."""
    carry_out(open_workspace(context), run_id, jobs, scheduler)


@runs.command()
def cancel(context: typer.Context, run_id: RunArgument) -> None:
    """Stop a run that is under way. It can be resumed."""
    from engine.workflows.study.status import run_job

    job = run_job(open_workspace(context), run_id)
    if not ((state := job.state()) and state.active):
        raise InputError(f"Run {run_id} is not under way.")
    job.cancel()
    say(f"Run {run_id} will stop in a moment.")


@runs.command()
def describe(
    context: typer.Context,
    run_id: RunArgument,
    name: Annotated[str | None, typer.Option(help="The new name.")] = None,
    note: Annotated[str | None, typer.Option(help="The new note.")] = None,
) -> None:
    """Name or annotate a run."""
    from db.runs import describe_run, get_run

    with open_workspace(context).write() as cursor:
        run = get_run(cursor, run_id)
        describe_run(cursor, run_id, name=name or run.name, note=run.note if note is None else note)


@runs.command()
def delete(context: typer.Context, run_id: RunArgument) -> None:
    """Delete a run and its results. Photos and masks stay."""
    from engine.workflows.study.status import delete_run

    delete_run(open_workspace(context), run_id)
