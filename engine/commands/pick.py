"""``eigenregions pick``: a class's representative photos."""

from typing import Annotated

import typer

from engine.commands.console import FormatOption, RowFormat, open_workspace, print_rows, say


def pick(
    context: typer.Context,
    name: Annotated[str, typer.Option("--class", metavar="C", help="The class.")],
    size: Annotated[int, typer.Option("--photos", metavar="N", help="How many to pick.")] = 50,
    run_id: Annotated[
        int | None, typer.Option("--run", metavar="ID", help="Default: the latest finished run.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """List the N photos whose eigenregions are closest to those of the whole class."""
    from db.results import view_records
    from db.runs import finished_run
    from engine.masks.legend import class_name
    from engine.workflows.picking import pick_photos

    workspace, name = open_workspace(context), class_name(name)
    with workspace.read() as cursor:
        run = finished_run(cursor, run_id)
    pick_photos(workspace, run, name, size)
    with workspace.read() as cursor:
        checks, photos = (
            [
                r
                for r in view_records(cursor, view, run.run_id)
                if (r["class"], r["size"]) == (name, size)
            ]
            for view in ("picks", "picked_photos")
        )
    print_rows(["dataset", "photo", "photo_id", "digest"], photos, row_format)
    against = {"whole": "From the whole class", "outside": "From photos outside the pool"}
    for row in checks:
        found = row["reason"] or (
            f"{row['distance']:.1f} degrees; random draws average {row['random_mean']:.1f}, and "
            f"their best is {row['random_best']:.1f}"
        )
        say(f"{against[row['against']]}: {found}.")
