"""``eigenregions results``, ``compare`` and ``pick``: what finished runs found."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from .console import (
    FormatOption,
    RowFormat,
    RunOption,
    open_run,
    open_workspace,
    print_rows,
    print_view,
    say,
)

if TYPE_CHECKING:
    import pandas as pd

    from ...db.queries.photo_figures import By
    from ...db.queries.runs import Run
    from ...db.workspace import Workspace
    from ..workflows.explore.compare import Side


class Part(StrEnum):
    """What results can be broken down by."""

    DATASET = "dataset"
    TAG = "tag"
    ORIENTATION = "orientation"


def results(
    context: typer.Context,
    table: Annotated[
        str,
        typer.Argument(
            help="masks, scores, distances, eigenregions, reconstruction, subsets, rates, ... "
            "An unknown name lists them all."
        ),
    ],
    run_id: RunOption = None,
    by: Annotated[
        Part | None,
        typer.Option(case_sensitive=False, help="Break scores, predictions or rates down."),
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Print a table of results."""
    from ...db.queries.results import view_columns
    from ...db.queries.runs import finished_run
    from ..workflows.study.left_out import left_out_advice, left_out_of_view

    table, workspace = table.lower(), open_workspace(context)
    with workspace.read() as cursor:
        columns = view_columns(cursor, table)
        run = finished_run(cursor, run_id) if "run_id" in columns and table != "runs" else None
    if run:
        say_if_generated(run)
    if run and not by and (names := left_out_of_view(run, table)):
        say(left_out_advice(run, names))
    if by:
        _print_breakdown(workspace, run, table, by.value, row_format)
    else:
        print_view(workspace, table, run.run_id if run else None, row_format)


def say_if_generated(run: Run) -> None:
    """Warn that a run's figures are not those of real photos."""
    if run.generated:
        say(f"Run {run.run_id} is on the demo's generated scenes, not on real photos.")


def print_table(table: pd.DataFrame, row_format: RowFormat) -> None:
    """Print a DataFrame. For reading on a terminal, its empty columns are left out."""
    from ...db.queries.rows import plain_records

    _print_filled(list(table.columns), plain_records(table), row_format)


def _print_filled(columns: list[str], rows: list[dict[str, Any]], row_format: RowFormat) -> None:
    if row_format is RowFormat.TABLE and rows:
        columns = [name for name in columns if any(row[name] is not None for row in rows)]
    print_rows(columns, rows, row_format)


def _print_breakdown(
    workspace: Workspace, run: Run | None, table: str, by: By, row_format: RowFormat
) -> None:
    from ...db.queries.results import kept_breakdown

    with workspace.read() as cursor:
        kept = kept_breakdown(cursor, run.run_id, table, by) if run else None
    if run and kept:
        rows = [{"run_id": run.run_id} | row for row in kept]
        _print_filled(list(rows[0]), rows, row_format)
    else:
        print_table(_broken_down(workspace, run, table, by), row_format)


def _broken_down(workspace: Workspace, run: Run | None, table: str, by: By) -> pd.DataFrame:
    from ..workflows.explore.breakdown import BREAKDOWNS

    if run is None or table not in BREAKDOWNS:
        advice = (
            f" For {table}, narrow a run: `run --like {run.run_id} --{by} NAME`." if run else ""
        )
        raise InputError(f"Only scores, predictions and rates can be broken down.{advice}")
    rows = BREAKDOWNS[table](workspace, run, by)
    rows.insert(0, "run_id", run.run_id)
    return rows


class MeasureName(StrEnum):
    """What can be compared."""

    FIT = "fit"
    IOU = "iou"
    MATCHED_IOU = "matched_iou"
    MISSED = "missed"
    RATE = "rate"
    DISTANCE = "distance"


def named_side(workspace: Workspace, name: str) -> Side:
    """Return the run, or the segmenter of it, that ``RUN[:SEGMENTER]`` stands for."""
    from ...db.queries.runs import finished_run
    from ..workflows.explore.compare import Side

    number, _, segmenter = name.partition(":")
    if not (number.isdecimal() and len(number) < 10):
        raise InputError(f"{name!r} does not start with a run's id. Write 2, or 2:kmeans.")
    with workspace.read() as cursor:
        return Side.checked(finished_run(cursor, int(number)), segmenter)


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
        typer.Option(
            "--measure",
            case_sensitive=False,
            help="Repeatable. Default: fit, after iou for maps that name classes.",
        ),
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="C", help="Repeatable. Default: all.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Print how results differ, with intervals paired by photo, and which settings differ."""
    from ..figures.measures import NO_IOU
    from ..masks.legend import class_name
    from ..workflows.explore.compare import result_differences, setting_differences, usual_measures

    if len(names) < 2:
        raise InputError("Name a baseline and at least one other, as in `compare 1 2`.")
    workspace = open_workspace(context)
    sides = [named_side(workspace, name) for name in names]
    baseline, *others = sides
    runs = list({side.run.run_id: side.run for side in sides}.values())
    for run in runs:
        say_if_generated(run)
    for row in setting_differences(workspace, runs[0], runs[1:]).to_dict("records"):
        what = row.pop("what")
        say(f"{what}: {'; '.join(f'{text} ({run})' for run, text in row.items())}")

    chosen = [measure.value for measure in dict.fromkeys(measures or ())]
    chosen = chosen or usual_measures(workspace, baseline, others)
    rows = result_differences(
        workspace, baseline, others, chosen, [*map(class_name, classes or ())]
    )
    if rows.empty and chosen == ["iou"]:
        raise InputError(f"{NO_IOU} For regions, use --measure matched_iou.")
    if rows.empty:
        raise InputError("There is nothing to compare: the sides are one, or share no such class.")
    print_table(rows, row_format)


def pick(
    context: typer.Context,
    name: Annotated[str, typer.Option("--class", metavar="C", help="The class.")],
    size: Annotated[int, typer.Option("--photos", metavar="N", help="How many to pick.")] = 50,
    run_id: RunOption = None,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """List the N photos whose eigenregions are closest to those of the whole class."""
    from ...db.queries.results import view_records
    from ..masks.legend import class_name
    from ..workflows.study.picking import pick_photos

    workspace, run = open_run(context, run_id)
    name = class_name(name)

    def rows_of_pick(view: str) -> list[dict[str, Any]]:
        with workspace.read() as cursor:
            rows = view_records(cursor, view, run.run_id)
        return [row for row in rows if row["class"] == name and row["size"] == size]

    pick_photos(workspace, run, name, size)
    print_rows(
        ["dataset", "photo", "photo_id", "digest"], rows_of_pick("picked_photos"), row_format
    )
    against = {"whole": "From the whole class", "outside": "From photos outside the pool"}
    for row in rows_of_pick("picks"):
        found = row["reason"] or (
            f"{row['distance']:.1f} degrees; random draws average {row['random_mean']:.1f}, and "
            f"their best is {row['random_best']:.1f}"
        )
        say(f"{against[row['against']]}: {found}.")
