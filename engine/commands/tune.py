"""``eigenregions tune``: search a segmenter's parameters for a class."""

from typing import Annotated, Literal

import typer

from engine.commands.console import (
    FormatOption,
    JobsOption,
    RowFormat,
    open_workspace,
    print_rows,
    progress_bars,
    say,
)


def tune(
    context: typer.Context,
    segmenter: Annotated[
        str, typer.Option(metavar="NAME[:key=value,...]", help="The segmenter, and where to start.")
    ],
    name: Annotated[str, typer.Option("--class", metavar="C", help="The class to tune for.")],
    by: Annotated[Literal["fit", "distance"], typer.Option(help="What to improve.")] = "fit",
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", metavar="D", help="Repeatable. Default: all that you imported."),
    ] = None,
    trials: Annotated[int, typer.Option(min=2, max=2000, help="Settings to try.")] = 60,
    size: Annotated[str, typer.Option(metavar="WxH", help="The working size.")] = "64x48",
    grid: Annotated[str, typer.Option(metavar="WxH", help="The grid of coverages.")] = "8x6",
    seed: Annotated[int, typer.Option(help="Seeds the search.")] = 0,
    jobs: JobsOption = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Search a segmenter's parameters for a class, and test the winner on held-out photos."""
    from db.results import view_records
    from engine.workflows.study.settings import Settings, parse_size
    from engine.workflows.tuning import tune_segmenter

    settings = Settings.checked(
        segmenters=[segmenter],
        classes=[name],
        datasets=datasets or (),
        size_wh=parse_size(size),
        grid_wh=parse_size(grid),
        seed=seed,
    )
    workspace = open_workspace(context)
    with progress_bars() as progress:
        tuning_id = tune_segmenter(
            workspace, settings, objective=by, trials=trials, jobs=jobs, progress=progress
        )
    with workspace.read() as cursor:
        (row,) = (own for own in view_records(cursor, "tunings") if own["tuning_id"] == tuning_id)
    columns = ["class", "winner", "start_test_fit", "winner_test_fit", "gain", "low", "high"]
    columns += ["start_test_distance", "winner_test_distance"] if by == "distance" else []
    print_rows([*columns, "test_photos"], [row], row_format)
    if row["reason"]:
        say(f"Warning: {row['reason']}.")
    say(f"Use it with `eigenregions run --segmenter {row['winner']}`.")
