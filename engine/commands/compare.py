"""``eigenregions compare``: how runs, or segmenters inside them, differ."""

from enum import StrEnum
from typing import Annotated

import typer

from engine.commands.console import FormatOption, RowFormat, open_workspace, say
from engine.commands.results import print_table, say_if_generated
from engine.errors import InputError


class MeasureName(StrEnum):
    """What can be compared."""

    FIT = "fit"
    IOU = "iou"
    MISSED = "missed"
    RATE = "rate"
    DISTANCE = "distance"


def compare(
    context: typer.Context,
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN[:SEGMENTER]...",
            help="The baseline, then what to set against it: `1 2`, or `1:kmeans 1:kmeans:k=6`.",
        ),
    ],
    measures: Annotated[
        list[MeasureName] | None,
        typer.Option("--measure", case_sensitive=False, help="Repeatable. Default: fit."),
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="C", help="Repeatable. Default: all.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Print how results differ, with intervals paired by photo, and which settings differ."""
    from db.runs import finished_run
    from engine.masks.legend import class_name
    from engine.workflows.explore.compare import Side, result_differences, setting_differences

    if len(names) < 2:
        raise InputError("Name a baseline and at least one other, as in `compare 1 2`.")
    workspace, sides = open_workspace(context), []
    for name in names:
        number, _, segmenter = name.partition(":")
        if not (number.isdecimal() and len(number) < 10):
            raise InputError(f"{name!r} does not start with a run's id. Write 2, or 2:kmeans.")
        with workspace.read() as cursor:
            sides.append(Side.checked(finished_run(cursor, int(number)), segmenter))
    baseline, *others = sides
    runs = list({side.run.run_id: side.run for side in sides}.values())
    for run in runs:
        say_if_generated(run)
    for row in setting_differences(workspace, runs[0], runs[1:]).to_dict("records"):
        what = row.pop("what")
        say(f"{what}: {'; '.join(f'{text} ({run})' for run, text in row.items())}")

    chosen = [measure.value for measure in dict.fromkeys(measures or [MeasureName.FIT])]
    rows = result_differences(
        workspace, baseline, others, chosen, [*map(class_name, classes or ())]
    )
    if rows.empty:
        raise InputError("There is nothing to compare: the sides are one, or share no such class.")
    print_table(rows, row_format)
