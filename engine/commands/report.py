"""``eigenregions report``."""

from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import RunOption, open_run, say
from engine.errors import InputError


def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE.html", dir_okay=False, help="Where to write.")],
    run_id: RunOption = None,
    photos: Annotated[
        bool,
        typer.Option("--photos", help="Include small copies of a few, with their names."),
    ] = False,
) -> None:
    """Write a run's findings as one HTML file that opens offline."""
    from db.files import write_file
    from engine.workflows.report import report as make_report

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: a report is HTML, so give a name that ends in .html.")
    workspace, run = open_run(context, run_id)
    write_file(out, make_report(workspace, run, with_photos=photos))
    say(f"Wrote the report of run {run.run_id} to {out}.")
