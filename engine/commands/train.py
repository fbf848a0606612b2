"""``eigenregions train``: a model for ``classify``, from the workspace's masks."""

from typing import Annotated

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


def train(
    context: typer.Context,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class",
            metavar="C",
            help="Repeatable. Default: sky, vegetation and skin, else the three commonest.",
        ),
    ] = None,
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", metavar="D", help="Repeatable. Default: all that you imported."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed and data give the same model.")] = 0,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
) -> None:
    """Train a model on your masks, and print how it does on the test share, which it never sees."""
    from engine.classify.maps.assess import REPORT_COLUMNS
    from engine.parallel import threads
    from engine.workflows.models import DEMO, model_path
    from engine.workflows.study.settings import Settings
    from engine.workflows.training import train_model

    settings = Settings.checked(classes=classes or (), datasets=datasets or (), seed=seed)
    workspace = open_workspace(context)
    with threads(jobs) as workers, progress_bars() as progress:
        trained = train_model(workspace, settings, workers, progress)
    for reason in trained.left_out:
        say(f"Left out a class. {reason}")
    chosen = trained.chosen
    say(f"Saved {chosen.summary}, as {model_path(workspace, chosen.name)}.")
    if chosen.name == DEMO:
        say("It knows no real photos, so `classify` uses it only with --model demo.")
    else:
        say("`classify` now uses it; --model builtin goes back to the built-in model.")
    print_rows(REPORT_COLUMNS, chosen.saved.report, row_format)
