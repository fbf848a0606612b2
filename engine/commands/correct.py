"""``eigenregions correct``: remove colour casts from photos."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import (
    FormatOption,
    JobsOption,
    RowFormat,
    exit_on_problems,
    print_rows,
    progress_bars,
)
from engine.errors import InputError


def correct(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files and folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the corrected photos go.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="M",
            help="auto, or a classic method such as grey-world. An unknown name lists them all.",
        ),
    ] = "auto",
    strength: Annotated[
        float, typer.Option(help="How much of the correction to apply, from 0 to 1.5.")
    ] = 1.0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files in DIR, but never the originals.")
    ] = False,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
) -> None:
    """Remove colour casts. A photo that needs nothing is copied as it is."""
    from engine.correct.table import find_method
    from engine.workflows.correcting import MAX_STRENGTH, Outcome, correct_files

    if not 0 <= strength <= MAX_STRENGTH:
        raise InputError(f"The strength must be from 0 to {MAX_STRENGTH}, not {strength:g}.")
    chosen = find_method(method)
    with progress_bars() as progress:
        outcomes = list(
            correct_files(
                photos,
                out,
                chosen,
                strength=strength,
                overwrite=overwrite,
                jobs=jobs,
                progress=progress,
            )
        )
    rows = [asdict(outcome) for outcome in outcomes if isinstance(outcome, Outcome)]
    print_rows([field.name for field in fields(Outcome)], rows, row_format)
    exit_on_problems([str(outcome) for outcome in outcomes if isinstance(outcome, InputError)])
