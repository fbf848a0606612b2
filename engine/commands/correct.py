"""``eigenregions correct`` and ``assess``: removing colour casts, and measuring each method."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .console import (
    FormatOption,
    JobsOption,
    OverwriteOption,
    RowFormat,
    SchedulerOption,
    exit_on_problems,
    open_for_work,
    print_rows,
    progress_bars,
    say,
)

_COLUMNS = ["class", "method", "photos", "error", "low", "high"]


def correct(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files and folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the corrected photos go.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="M",
            help="auto; content, which uses pretrained features; by-class; or a classic method "
            "such as grey-world. An unknown name lists them all.",
        ),
    ] = "auto",
    strength: Annotated[
        float, typer.Option(help="How much of the correction to apply, from 0 to 1.5.")
    ] = 1.0,
    overwrite: OverwriteOption = False,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
) -> None:
    """Remove colour casts. A photo that needs nothing is copied as it is."""
    from ..correct.table import find_method
    from ..workflows.apply.correcting import MAX_STRENGTH, Outcome, correct_files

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
                warn=say,
            )
        )
    rows = [asdict(outcome) for outcome in outcomes if isinstance(outcome, Outcome)]
    print_rows([field.name for field in fields(Outcome)], rows, row_format)
    exit_on_problems([str(outcome) for outcome in outcomes if isinstance(outcome, InputError)])


def assess(
    context: typer.Context,
    wrong: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Photos with casts; needs --right.")
    ] = None,
    right: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The same photos, by name, as they should be."),
    ] = None,
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", metavar="D", help="Test only on this data set. Repeatable."),
    ] = None,
    photos: Annotated[int, typer.Option(min=1, help="The most workspace photos to test on.")] = 200,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Measure each colour correction, on simulated casts of the workspace's photos or on pairs."""
    from ...db.queries.corrections import ALL_CASTS, PAIRS, SIMULATED, is_generated
    from ...db.queries.results import view_records
    from ..workflows.apply.assessing import assess_pairs, assess_simulated, files_in

    if (wrong is None) != (right is None) or (wrong and datasets):
        raise InputError("Give --wrong and --right together, and then no --dataset.")
    workspace = open_for_work(context)
    with progress_bars() as progress:
        if wrong and right:
            problems = assess_pairs(
                workspace,
                files_in(wrong),
                files_in(right),
                jobs,
                progress,
                say,
                scheduler=scheduler,
            )
        else:
            problems = assess_simulated(
                workspace, datasets or [], photos, jobs, progress, say, scheduler=scheduler
            )
    source = PAIRS if wrong else SIMULATED
    with workspace.read() as cursor:
        rows = view_records(cursor, "corrections")
        generated = is_generated(cursor, source)
    if generated:
        say("These errors are on the demo's generated scenes, not on real photos.")
    rows = [row for row in rows if (row["source"], row["cast_name"]) == (source, ALL_CASTS)]
    print_rows(_COLUMNS, rows, row_format)
    exit_on_problems(problems)
