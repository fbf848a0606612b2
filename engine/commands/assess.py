"""``eigenregions assess``: each correction method's error, by class of photo."""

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

_COLUMNS = ["class", "method", "photos", "error", "low", "high"]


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
        list[str] | None, typer.Option("--dataset", metavar="D", help="Cast only these photos.")
    ] = None,
    photos: Annotated[int, typer.Option(min=1, help="The most workspace photos to cast.")] = 200,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
) -> None:
    """Measure each colour correction, on simulated casts of the workspace's photos or on pairs."""
    from db.corrections import ALL_CASTS, PAIRS, SIMULATED, is_generated
    from db.results import view_records
    from engine.workflows.assessing import assess_pairs, assess_simulated, files_in

    if (wrong is None) != (right is None) or (wrong and datasets):
        raise InputError("Give --wrong and --right together, and then no --dataset.")
    workspace = open_workspace(context)
    with progress_bars() as progress:
        if wrong and right:
            problems = assess_pairs(workspace, files_in(wrong), files_in(right), jobs, progress)
        else:
            problems = assess_simulated(workspace, datasets or [], photos, jobs, progress)
    source = PAIRS if wrong else SIMULATED
    with workspace.read() as cursor:
        rows = view_records(cursor, "corrections")
        generated = is_generated(cursor, source)
    if generated:
        say("These errors are on the demo's generated scenes, not on real photos.")
    rows = [row for row in rows if (row["source"], row["cast_name"]) == (source, ALL_CASTS)]
    print_rows(_COLUMNS, rows, row_format)
    exit_on_problems(problems)
