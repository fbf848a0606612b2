"""``eigenregions restore``."""

from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import open_workspace, progress_bars, say


def restore(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="What `backup` wrote.")]
) -> None:
    """Fill a new workspace from a backup. Existing data are never replaced."""
    from engine.workflows.backup import restore_backup

    workspace = open_workspace(context)
    with progress_bars() as progress:
        restore_backup(file, workspace, progress)
    say(f"Restored {file} into {workspace.folder}.")
