"""``eigenregions segment`` and ``tune``: applying a segmenter, and searching its parameters."""

from pathlib import Path
from typing import Annotated, Literal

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


def _list_segmenters(wanted: bool) -> None:
    if wanted:
        from ..segmenters.table import SEGMENTERS

        for segmenter in SEGMENTERS.values():
            print(f"{segmenter.name}: {segmenter.summary}")
            for parameter in segmenter.parameters:
                print(f"  {parameter}: {parameter.help}")
        raise typer.Exit


def segment(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files and folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write STEM.png.")],
    segmenter: Annotated[
        str, typer.Option(metavar="NAME[:key=value,...]", help="Such as kmeans:k=6.")
    ] = "kmeans",
    size: Annotated[str, typer.Option(metavar="WxH", help="The working size.")] = "64x48",
    overwrite: OverwriteOption = False,
    jobs: JobsOption = None,
    _: Annotated[
        bool,
        typer.Option(
            "--list",
            callback=_list_segmenters,
            is_eager=True,
            help="Show the segmenters and their parameters, and exit.",
        ),
    ] = False,
) -> None:
    """Write each photo's region numbers, at the working size, as a grey PNG."""
    from ..segmenters.table import SegmenterSpec
    from ..workflows.apply.segmenting import segment_files
    from ..workflows.study.settings import Settings, parse_size

    spec = SegmenterSpec.parse(segmenter)
    size_wh = parse_size(size)
    Settings.checked(size_wh=size_wh, grid_wh=(size_wh[0], 1))  # the same limits as a run's
    with progress_bars() as progress:
        outcomes = list(
            segment_files(
                photos,
                out,
                spec,
                size_wh,
                overwrite=overwrite,
                jobs=jobs,
                progress=progress,
                warn=say,
            )
        )
    problems = [str(outcome) for outcome in outcomes if isinstance(outcome, InputError)]
    say(f"Wrote the regions of {len(outcomes) - len(problems)} of {len(outcomes)} photos to {out}.")
    exit_on_problems(problems)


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
    scheduler: SchedulerOption = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Search a segmenter's parameters for a class, and test the winner on held-out photos."""
    from ...db.queries.results import view_records
    from ..workflows.study.settings import Settings, parse_size
    from ..workflows.study.tuning import tune_segmenter

    settings = Settings.checked(
        segmenters=[segmenter],
        classes=[name],
        datasets=datasets or (),
        size_wh=parse_size(size),
        grid_wh=parse_size(grid),
        seed=seed,
    )
    workspace = open_for_work(context)
    with progress_bars() as progress:
        tuning_id = tune_segmenter(
            workspace, settings, objective=by, trials=trials,
            jobs=jobs, scheduler=scheduler, progress=progress,
        )  # fmt: skip
    with workspace.read() as cursor:
        tunings = view_records(cursor, "tunings")
    (row,) = (tuning for tuning in tunings if tuning["tuning_id"] == tuning_id)
    columns = ["class", "winner", "start_test_fit", "winner_test_fit", "gain", "low", "high"]
    columns += ["start_test_distance", "winner_test_distance"] if by == "distance" else []
    print_rows([*columns, "test_photos"], [row], row_format)
    if row["reason"]:
        say(f"Warning: {row['reason']}.")
    say(f"Use it with `eigenregions run --segmenter {row['winner']}`.")
