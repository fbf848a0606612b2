"""``eigenregions datasets``."""

from typing import Annotated

import typer

from engine.commands.console import FormatOption, RowFormat, open_workspace, print_rows, say

datasets = typer.Typer(help="List, rename and remove data sets.")

_COLUMNS = ("name", "kind", "format", "photos", "masks", "classes", "created", "origin")


@datasets.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_(context)


@datasets.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the data sets."""
    from db.catalogue import dataset_summaries

    with open_workspace(context).read() as cursor:
        rows = dataset_summaries(cursor)
    print_rows(_COLUMNS, [vars(row) for row in rows], row_format)


@datasets.command()
def rename(context: typer.Context, name: str, new_name: str) -> None:
    """Rename a data set. Old runs keep the old name."""
    from engine.workflows.datasets import rename_dataset

    rename_dataset(open_workspace(context), name, new_name)


@datasets.command()
def remove(
    context: typer.Context,
    name: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a data set from the workspace. Your own files, and old runs' figures, stay."""
    from db.catalogue import dataset_named
    from engine.workflows.datasets import remove_dataset

    workspace = open_workspace(context)
    with workspace.read() as cursor:
        dataset_named(cursor, name)
    if not yes:
        typer.confirm(f"Erase {name!r} from the workspace?", abort=True, err=True)
    kept = remove_dataset(workspace, name)
    say(f"Removed {name}." + (f" {kept:,} of its photos stay in other data sets." if kept else ""))
