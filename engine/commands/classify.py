"""``eigenregions classify`` and ``train``: applying a model, and training one."""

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
    open_workspace,
    print_rows,
    progress_bars,
    say,
)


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
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Also write DIR/STEM.png, the likeliest class at each pixel, and their legend "
            "DIR/classes.csv. `evaluate` reads that folder.",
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
    overwrite: OverwriteOption = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Score photos for sky, vegetation and skin, or for the classes of your own model.

    A score runs from 0 to 1, and is above 0.5 when the class seems to cover over 1% of the photo.
    """
    from ..photos.batch import find_photos
    from ..photos.write import map_outputs
    from ..workflows.apply.classifying import Row, choose_model, classify_files, score_columns
    from ..workflows.jobs.cluster import open_workers

    chosen = choose_model(open_workspace(context), model)
    found = find_photos(photos, out=maps or labels, warn=say)
    if maps and labels:  # pass over the earlier results in both
        outside = {photo.path for photo in find_photos(photos, out=labels, warn=lambda _: None)}
        found = [photo for photo in found if photo.path in outside]
    outputs = map_outputs([*photos, *(photo.path for photo in found)], overwrite=overwrite)
    say(f"Using {chosen.summary}.")
    rows: list[Row] = []
    problems = []
    with open_workers(jobs, scheduler) as (local, workers), progress_bars() as progress:
        outcomes = classify_files(
            chosen.saved.model, found, maps, local, outputs,
            labels=labels, cluster=workers if scheduler else None, progress=progress,
        )  # fmt: skip
        for done, outcome in enumerate(outcomes, 1):
            if isinstance(outcome, InputError):
                problems.append(str(outcome))
            else:
                rows.append(outcome)
            progress("Classifying photos", done, len(found))
    print_rows(score_columns(chosen.saved.model), rows, row_format)
    exit_on_problems(problems)


def train(
    context: typer.Context,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class",
            metavar="C",
            help="Repeatable, up to 150. "
            "Default: sky, vegetation and skin, else the three commonest.",
        ),
    ] = None,
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", metavar="D", help="Repeatable. Default: all that you imported."),
    ] = None,
    all_classes: Annotated[
        bool,
        typer.Option("--all-classes", help="Every class with enough photos, up to 150."),
    ] = False,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="dinov2|classic",
            help="Default: dinov2, whose weights (88 MB) are downloaded once; classic where they "
            "cannot be had, and for the demo.",
        ),
    ] = None,
    patches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="How finely dinov2 looks at a photo; time grows a little faster than N. "
            "Default: 884, or 432 for small photos.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed and data give the same model.")] = 0,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Train a model on your masks, and print how it does on the test split, which it never sees."""
    from ..models.maps.assess import REPORT_COLUMNS
    from ..workflows.apply.classifying import DEMO, model_path
    from ..workflows.apply.training import TrainingOptions, train_model
    from ..workflows.jobs.cluster import open_workers

    options = TrainingOptions(classes or (), datasets or (), seed, all_classes, features, patches)
    workspace = open_for_work(context)
    with open_workers(jobs, scheduler) as (_, workers), progress_bars() as progress:
        trained = train_model(workspace, options, workers, progress)
    if trained.fallback:
        say(trained.fallback)
    for reason in trained.left_out:
        say(f"Left out a class. {reason}")
    chosen = trained.chosen
    say(f"Saved {chosen.summary}, as {model_path(workspace, chosen.name)}.")
    if chosen.name == DEMO:
        say("It knows no real photos, so `classify` uses it only with --model demo.")
    else:
        say("`classify` now uses it; --model builtin goes back to the built-in model.")
    print_rows(REPORT_COLUMNS, chosen.saved.report, row_format)
