"""``eigenregions backup``."""

from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import open_workspace, progress_bars, say


def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="The zip file to write.")]
) -> None:
    """Write the whole workspace to one file. The dashboard may keep running."""
    from engine.workflows.backup import back_up

    with progress_bars() as progress:
        back_up(open_workspace(context), file, progress)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
