"""``eigenregions pick``: a class's representative photos."""

from typing import Annotated, Any

import typer

from engine.commands.console import (
    FormatOption,
    RowFormat,
    RunOption,
    open_run,
    print_rows,
    say,
)


def pick(
    context: typer.Context,
    name: Annotated[str, typer.Option("--class", metavar="C", help="The class.")],
    size: Annotated[int, typer.Option("--photos", metavar="N", help="How many to pick.")] = 50,
    run_id: RunOption = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """List the N photos whose eigenregions are closest to those of the whole class."""
    from db.results import view_records
    from engine.masks.legend import class_name
    from engine.workflows.picking import pick_photos

    workspace, run = open_run(context, run_id)
    name = class_name(name)

    def rows_of_pick(view: str) -> list[dict[str, Any]]:
        with workspace.read() as cursor:
            rows = view_records(cursor, view, run.run_id)
        return [row for row in rows if row["class"] == name and row["size"] == size]

    pick_photos(workspace, run, name, size)
    print_rows(
        ["dataset", "photo", "photo_id", "digest"], rows_of_pick("picked_photos"), row_format
    )
    against = {"whole": "From the whole class", "outside": "From photos outside the pool"}
    for row in rows_of_pick("picks"):
        found = row["reason"] or (
            f"{row['distance']:.1f} degrees; random draws average {row['random_mean']:.1f}, and "
            f"their best is {row['random_best']:.1f}"
        )
        say(f"{against[row['against']]}: {found}.")
