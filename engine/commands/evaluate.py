"""``eigenregions evaluate`` and ``evaluations``: scoring models against masks."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..formats.choices import Choices, Encoding, MaskFrame
from .console import (
    FormatOption,
    JobsOption,
    RowFormat,
    complain,
    open_for_work,
    open_workspace,
    print_rows,
    progress_bars,
    say,
)
from .results import print_table

if TYPE_CHECKING:
    import pandas as pd

    from ..stats.evaluation import Evaluation

evaluations = typer.Typer(help="List, show, rename and delete evaluations.", no_args_is_help=True)

_MOST_MESSAGES = 10
_AS_IN_IMPORT = "As in import."


class Table(StrEnum):
    """Which of an evaluation's tables is printed."""

    SCORES = "scores"
    CONFUSION = "confusion"
    PHOTOS = "photos"
    TAGS = "tags"
    PROBLEMS = "problems"


TableOption = Annotated[
    Table, typer.Option(case_sensitive=False, help="What to print. tags: scores by tag and split.")
]
IdArgument = Annotated[int, typer.Argument(metavar="ID", help="The evaluation's id.")]


def evaluate(
    context: typer.Context,
    truth: Annotated[str, typer.Argument(metavar="TRUTH", help="A data set's name, or a folder.")],
    predictions: Annotated[
        list[str],
        typer.Argument(
            metavar="PREDICTION...",
            help="A folder of maps, or the name of a segmenter, imported or built in.",
        ),
    ],
    classes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The legend. A folder of maps that has its own keeps that."
        ),
    ] = None,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="T", help="Only photos with this tag or split. Repeatable."),
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX",
            help="Names each photo's video or site, which counts once in intervals.",
        ),
    ] = None,
    regions: Annotated[
        bool, typer.Option("--regions", help="Compare the regions alone, whatever their classes.")
    ] = False,
    encoding: Annotated[Encoding | None, typer.Option(help=_AS_IN_IMPORT)] = None,
    count_from: Annotated[int | None, typer.Option(metavar="0|1", help=_AS_IN_IMPORT)] = None,
    mask_frame: Annotated[MaskFrame | None, typer.Option(help=_AS_IN_IMPORT)] = None,
    stretch: Annotated[bool | None, typer.Option(help=_AS_IN_IMPORT)] = None,
    table: TableOption = Table.SCORES,
    name: Annotated[str, typer.Option(metavar="TEXT", help="What to call the evaluation.")] = "",
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on this Dask cluster.")
    ] = None,
) -> None:
    """Score models' maps against masks, say which is best, and store the result."""
    from ..formats.legends.class_files import Classes
    from ..formats.legends.published import read_class_file
    from ..workflows.evaluate.groups import grouped_by
    from ..workflows.evaluate.reading import Reading
    from ..workflows.evaluate.sources import find_models, find_truth, is_built_in
    from ..workflows.evaluate.stored import evaluate_and_store

    workspace = open_for_work(context)
    choices = Choices(
        encoding=encoding, count_from=count_from, mask_frame=mask_frame, stretch=stretch
    )
    regions = regions or all(map(is_built_in, predictions))
    reading = Reading(read_class_file(classes) if classes else Classes(), choices, regions)
    masks = find_truth(truth, reading, workspace)
    masks = grouped_by(masks, group_by) if group_by else masks
    models = find_models(predictions, masks, reading, workspace)
    with progress_bars() as progress:
        evaluation_id, evaluation = evaluate_and_store(
            workspace,
            masks,
            models,
            name,
            regions=regions,
            tags=tags or (),
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    _print(evaluation, table, row_format)
    problems = evaluation.problems.fillna({"segmenter": "The truth"})
    for _, alike in problems.groupby(["segmenter", "kind"], sort=False):
        for segmenter, message in alike[["segmenter", "message"]][:_MOST_MESSAGES].to_numpy():
            complain(f"{segmenter}: {message}")
        if len(alike) > _MOST_MESSAGES:
            listing = f"eigenregions evaluations show {evaluation_id} --table problems"
            say(f"... and {len(alike) - _MOST_MESSAGES:,} more: `{listing}` lists them.")
    say(f"Stored as evaluation {evaluation_id}. The dashboard's Evaluate page shows its photos.")
    if len(problems):
        raise typer.Exit(1)


def _print(evaluation: Evaluation, table: Table, row_format: RowFormat) -> None:
    from ..figures.evaluate.answers import cautions, verdict_answer
    from ..figures.markdown import as_text

    makers: dict[Table, Callable[[], pd.DataFrame]] = {
        Table.SCORES: lambda: evaluation.scores,
        Table.CONFUSION: evaluation.pooled_confusion,
        Table.PHOTOS: evaluation.photo_scores,
        Table.TAGS: evaluation.breakdown,
        Table.PROBLEMS: lambda: evaluation.problems,
    }
    rows = makers[table]()
    if row_format is RowFormat.TABLE:  # to fit a terminal
        rows = rows.drop(columns=["gap", "gap_low", "gap_high"], errors="ignore")
    print_table(rows, row_format)
    for sentence in (as_text(verdict_answer(evaluation.scores)), *cautions(evaluation)):
        say(sentence)


@evaluations.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the stored evaluations."""
    from ...db.queries.results import view_records

    with open_workspace(context).read() as cursor:
        rows = view_records(cursor, "evaluations")
    columns = ["evaluation_id", "name", "kind", "truth", "segmenters", "photos", "created"]
    print_rows(columns, rows, row_format)


@evaluations.command()
def show(
    context: typer.Context,
    evaluation_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="Default: the latest.")
    ] = None,
    table: TableOption = Table.SCORES,
    row_format: FormatOption = RowFormat.TABLE,
) -> None:
    """Print a table of a stored evaluation."""
    from ..workflows.evaluate.stored import load_evaluation

    _print(load_evaluation(open_workspace(context), evaluation_id), table, row_format)


@evaluations.command()
def rename(context: typer.Context, evaluation_id: IdArgument, name: str) -> None:
    """Give an evaluation another name."""
    from ..workflows.evaluate.upkeep import rename_evaluation

    rename_evaluation(open_workspace(context), evaluation_id, name)
    say(f"Renamed evaluation {evaluation_id}.")


@evaluations.command()
def delete(
    context: typer.Context,
    evaluation_id: IdArgument,
    with_views: Annotated[
        bool, typer.Option("--with-views", help="Also delete the saved views that show it.")
    ] = False,
) -> None:
    """Delete an evaluation, with its copies of masks and maps."""
    from ...db.queries.evaluations import views_showing
    from ..errors import InputError
    from ..workflows.evaluate.upkeep import delete_evaluation

    workspace = open_workspace(context)
    with workspace.read() as cursor:
        views = views_showing(cursor, evaluation_id)
    if views and not with_views:
        raise InputError(f"Saved views show it: {', '.join(views)}. Add --with-views.")
    delete_evaluation(workspace, evaluation_id)
    say(f"Deleted evaluation {evaluation_id}.")
