"""``eigenregions results``: print a table of results."""

from typing import Annotated

import typer

from engine.commands.console import FormatOption, RowFormat, open_workspace, print_rows, say


def results(
    context: typer.Context,
    table: Annotated[
        str,
        typer.Argument(
            help="masks, scores, distances, eigenregions, reconstruction, subsets, rates, ... "
            "An unknown name lists them all."
        ),
    ],
    run_id: Annotated[
        int | None, typer.Option("--run", metavar="ID", help="Default: the latest finished run.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Print a table of results."""
    from db.results import view_columns, view_records
    from db.runs import finished_run

    table = table.lower()
    with open_workspace(context).read() as cursor:
        columns = view_columns(cursor, table)
        run = finished_run(cursor, run_id) if "run_id" in columns and table != "runs" else None
        rows = view_records(cursor, table, run.run_id if run else None)
    if run and run.generated:
        say(f"Run {run.run_id} is on the demo's generated scenes, not on real photos.")
    print_rows(columns, rows, row_format)
