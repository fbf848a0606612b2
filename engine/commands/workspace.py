"""``eigenregions datasets``, ``backup`` and ``restore``: looking after a workspace."""

from pathlib import Path
from typing import Annotated

import typer

from .console import FormatOption, RowFormat, open_workspace, print_rows, progress_bars, say

datasets = typer.Typer(help="List, rename and remove data sets.")

_COLUMNS = ("name", "kind", "format", "photos", "masks", "classes", "created", "origin")


@datasets.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_(context)


@datasets.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the data sets."""
    from ...db.queries.catalogue import dataset_summaries

    with open_workspace(context).read() as cursor:
        rows = dataset_summaries(cursor)
    print_rows(_COLUMNS, [vars(row) for row in rows], row_format)


@datasets.command()
def rename(context: typer.Context, name: str, new_name: str) -> None:
    """Rename a data set. Old runs keep the old name."""
    from ..workflows.data.datasets import rename_dataset

    rename_dataset(open_workspace(context), name, new_name)


@datasets.command()
def remove(
    context: typer.Context,
    name: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a data set from the workspace. Your own files, and old runs' figures, stay."""
    from ...db.queries.catalogue import dataset_named
    from ..workflows.data.datasets import remove_dataset

    workspace = open_workspace(context)
    with workspace.read() as cursor:
        dataset_named(cursor, name)
    if not yes:
        typer.confirm(f"Erase {name!r} from the workspace?", abort=True, err=True)
    kept = remove_dataset(workspace, name)
    say(f"Removed {name}." + (f" {kept:,} of its photos stay in other data sets." if kept else ""))


def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="The zip file to write.")]
) -> None:
    """Write the whole workspace to one file. The dashboard may keep running."""
    from ..workflows.data.backup import back_up

    with progress_bars() as progress:
        back_up(open_workspace(context), file, progress)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")


def restore(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="What `backup` wrote.")]
) -> None:
    """Fill a new workspace from a backup. Existing data are never replaced."""
    from ..workflows.data.backup import restore_backup

    workspace = open_workspace(context)
    with progress_bars() as progress:
        restore_backup(file, workspace, progress)
    say(f"Restored {file} into {workspace.folder}.")
