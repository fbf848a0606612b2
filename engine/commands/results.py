"""``eigenregions results``: print a table of results, whole or broken down."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, cast

import typer

from engine.commands.console import (
    FormatOption,
    RowFormat,
    RunOption,
    open_workspace,
    print_rows,
    say,
)
from engine.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from db.photo_figures import By
    from db.runs import Run
    from db.workspace import Workspace


class Part(StrEnum):
    """What results can be broken down by."""

    DATASET = "dataset"
    TAG = "tag"
    ORIENTATION = "orientation"


def results(
    context: typer.Context,
    table: Annotated[
        str,
        typer.Argument(
            help="masks, scores, distances, eigenregions, reconstruction, subsets, rates, ... "
            "An unknown name lists them all."
        ),
    ],
    run_id: RunOption = None,
    by: Annotated[
        Part | None, typer.Option(case_sensitive=False, help="Break scores or rates down by this.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Print a table of results."""
    from db.results import view_columns, view_records
    from db.runs import finished_run

    table, workspace = table.lower(), open_workspace(context)
    with workspace.read() as cursor:
        columns = view_columns(cursor, table)
        run = finished_run(cursor, run_id) if "run_id" in columns and table != "runs" else None
        rows = [] if by else view_records(cursor, table, run.run_id if run else None)
    if run:
        say_if_generated(run)
    if by:
        print_table(_broken_down(workspace, run, table, by.value), row_format)
    else:
        print_rows(columns, rows, row_format)


def say_if_generated(run: Run) -> None:
    """Warn that a run's figures are not those of real photos."""
    if run.generated:
        say(f"Run {run.run_id} is on the demo's generated scenes, not on real photos.")


def print_table(table: pd.DataFrame, row_format: RowFormat) -> None:
    """Print a DataFrame. For reading on a terminal, its empty columns are left out."""
    if row_format is RowFormat.TABLE and len(table):
        table = table.dropna(axis="columns", how="all")
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    print_rows(list(table.columns), cast("list[dict[str, object]]", rows), row_format)


def _broken_down(workspace: Workspace, run: Run | None, table: str, by: By) -> pd.DataFrame:
    from engine.workflows.explore.breakdown import rates_by, scores_by

    if run is None or table not in ("scores", "rates"):
        advice = (
            f" For {table}, narrow a run: `run --like {run.run_id} --{by} NAME`." if run else ""
        )
        raise InputError(f"Only scores and rates can be broken down.{advice}")
    rows = (scores_by if table == "scores" else rates_by)(workspace, run, by)
    rows.insert(0, "run_id", run.run_id)
    return rows
