"""``eigenregions classify``: photos in, a score and a map for each class out."""

from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import (
    FormatOption,
    JobsOption,
    RowFormat,
    exit_on_problems,
    open_workspace,
    print_rows,
    progress_bars,
    say,
)
from engine.errors import InputError


def classify(
    context: typer.Context,
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files and folders.")],
    row_format: FormatOption = RowFormat.TABLE,
    maps: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Also write DIR/CLASS/STEM.png: the probability, 0-255, at the photo's size.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="builtin, trained, demo, or a model's file. "
            "Default: the one trained on your photos if there is one, else builtin.",
        ),
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Score photos for sky, vegetation and skin, or for the classes of your own model.

    A score runs from 0 to 1, and is above 0.5 when the class seems to cover over 1% of the photo.
    """
    from engine.parallel import threads
    from engine.photos.batch import find_photos
    from engine.workflows.classifying import Row, classify_files, score_columns
    from engine.workflows.models import choose_model

    chosen = choose_model(open_workspace(context), model)
    found = find_photos(photos, out=maps)
    say(f"Using {chosen.summary}.")
    rows: list[Row] = []
    problems = []
    with threads(jobs) as workers, progress_bars() as progress:
        for done, outcome in enumerate(classify_files(chosen.saved.model, found, maps, workers), 1):
            if isinstance(outcome, InputError):
                problems.append(str(outcome))
            else:
                rows.append(outcome)
            progress("Classifying photos", done, len(found))
    print_rows(score_columns(chosen.saved.model), rows, row_format)
    exit_on_problems(problems)
