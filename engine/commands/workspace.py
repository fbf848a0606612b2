"""``eigenregions datasets``, ``backup`` and ``restore``: looking after a workspace."""

from pathlib import Path
from typing import Annotated

import typer

from ..text import printable
from .console import FormatOption, RowFormat, open_workspace, print_rows, progress_bars, say
from .export import OverwriteOption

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
    from ..workflows.data.datasets import finish_removals

    finish_removals(workspace := open_workspace(context))
    with workspace.read() as cursor:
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
    photos: Annotated[
        list[str] | None,
        typer.Option("--photo", help="Remove only this photo, by its name or path. Repeatable."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a data set, or some of its photos. Your files, and old runs' results, stay."""
    from ...db.queries.catalogue import dataset_named
    from ..workflows.data.datasets import (
        find_photos,
        finish_removals,
        remove_dataset,
        remove_photos,
    )

    workspace = open_workspace(context)
    if photos or not yes:  # these look names up first, which an interrupted removal took away
        finish_removals(workspace)
    found = find_photos(workspace, name, photos) if photos else {}
    what = f"{', '.join(found.values())} from {name}" if found else name
    if not yes:
        with workspace.read() as cursor:
            dataset_named(cursor, name)
        typer.confirm(f"Erase {printable(what)}?", abort=True, err=True)
    kept = remove_photos(workspace, name, found) if found else remove_dataset(workspace, name)
    staying = f" Other data sets or labels keep {kept:,} of the photos." if kept else ""
    say(f"Removed {what}.{staying}")


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The zip file to write.")],
    overwrite: OverwriteOption = False,
) -> None:
    """Write the whole workspace to one file. The dashboard may keep running."""
    from ..workflows.data.backup import back_up

    with progress_bars() as progress:
        back_up(open_workspace(context), file, progress, overwrite=overwrite)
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
