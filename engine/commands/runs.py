"""``eigenregions run`` and ``runs``: starting the study, and looking after its runs."""

from __future__ import annotations

from operator import mod
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..workflows.study.stages.table import ALL, ANALYSES, OPTIONAL
from .console import (
    FormatOption,
    JobsOption,
    RowFormat,
    SchedulerOption,
    open_workspace,
    print_rows,
    progress_bars,
    say,
)

if TYPE_CHECKING:
    from ...db.workspace import Workspace

runs = typer.Typer(
    help="List, resume, add to, cancel, describe and delete runs.", no_args_is_help=True
)

RunArgument = Annotated[int, typer.Argument(metavar="RUN", help="The run's id.")]
_ANALYSES = f"{', '.join(OPTIONAL)}, or {ALL}"


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def run(
    context: typer.Context,
    segmenters: Annotated[
        list[str] | None,
        _option(
            "NAME[:key=value,...]",
            "A segmenter, built in or imported. Repeatable. Default: the paper's four and grid.",
            "--segmenter",
        ),
    ] = None,
    classes: Annotated[
        list[str] | None,
        _option("C", "A class to study. Repeatable. Default: sky, vegetation, skin.", "--class"),
    ] = None,
    datasets: Annotated[
        list[str] | None,
        _option("D", "A data set. Repeatable. Default: all that you imported.", "--dataset"),
    ] = None,
    tags: Annotated[list[str] | None, _option("T", "Only photos with this tag.", "--tag")] = None,
    orientation: Annotated[str | None, _option("O", "Only landscape, portrait or square.")] = None,
    colours: Annotated[
        list[str] | None,
        _option("C=COLOUR", "Narrow a class by colour: sky=blue, or 'sky=b<-20'.", "--colour"),
    ] = None,
    matching: Annotated[str | None, _option("RULE", "majority (default), any or union.")] = None,
    size: Annotated[str | None, _option("WxH", "The working size. Default: 64x48.")] = None,
    grid: Annotated[
        str | None, _option("WxH", "The grid of coverages. Default: 8x6, or near it.")
    ] = None,
    min_share: Annotated[
        float | None, _option("S", "A class's photos have this share of it. Default: 0.01.")
    ] = None,
    purity: Annotated[
        float | None, _option("S", "Classify regions that are purer than this. Default: 0.5.")
    ] = None,
    threshold: Annotated[
        float | None, _option("P", "The posterior that makes a region the class. Default: 0.5.")
    ] = None,
    folds: Annotated[int | None, _option("N", "Folds of cross-validation. Default: 10.")] = None,
    seed: Annotated[int | None, _option("N", "Seeds folds and draws. Default: 0.")] = None,
    thorough: Annotated[
        bool | None, typer.Option("--thorough/--quick", help="Add the slower evaluations.")
    ] = None,
    analyses: Annotated[
        list[str] | None,
        _option(
            "NAME",
            f"Only this, beside fit and eigenregions: {_ANALYSES}; scores for no more. Repeatable. "
            "Default: all, but detectors only where sky is studied or photos have their tags.",
            "--analysis",
        ),
    ] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Compute even what an earlier run has computed.")
    ] = False,
    like: Annotated[int | None, _option("RUN", "Start from this run's settings.")] = None,
    manifest: Annotated[
        Path | None, _option("FILE", "Repeat the run that `export manifest` wrote.")
    ] = None,
    name: Annotated[str, _option("TEXT", "What to call the run.")] = "",
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Segment the photos, and compare the regions with the masks. Prints the run's id."""
    from ..photos.pictures import read_bytes
    from ..workflows.study.manifest import plan_manifest
    from ..workflows.study.plan import queue_plan, queue_run
    from ..workflows.study.repeating import settings_now
    from ..workflows.study.settings import Settings, parse_size

    options = {
        "segmenters": segmenters or None,
        "classes": classes or None,
        "datasets": datasets or None,
        "tags": tags or None,
        "orientation": orientation and orientation.lower(),
        "colours": dict(rule.partition("=")[::2] for rule in colours) if colours else None,
        "matching": matching and matching.lower(),
        "size_wh": parse_size(size) if size else None,
        "grid_wh": parse_size(grid) if grid else None,
        "min_share": min_share,
        "purity": purity,
        "threshold": threshold,
        "folds": folds,
        "seed": seed,
        "thorough": thorough,
        "analyses": analyses or None,
    }
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    workspace = open_workspace(context)
    if manifest and (given or like):
        raise InputError("A manifest holds all the settings of its run: give no others with it.")
    if manifest:
        plan = plan_manifest(workspace, read_bytes(manifest), str(manifest))
        run_id = queue_plan(workspace, plan, name)
    else:
        if like is not None:
            with workspace.read() as cursor:
                given = dict(settings_now(cursor, like)) | given
        if size and not grid and any(map(mod, given["size_wh"], given.get("grid_wh", ()))):
            del given["grid_wh"]  # the earlier run's does not divide the new size
        settings = Settings.checked(**given)
        if size and settings.size_wh != given["size_wh"]:
            say("No grid divides {}, so the working size is {}x{}.".format(size, *settings.size_wh))
        run_id = queue_run(workspace, settings, name, afresh=afresh)
    carry_out(workspace, run_id, jobs, scheduler)


def carry_out(
    workspace: Workspace, run_id: int, jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Do a queued run with progress bars, then say what it found and print its id."""
    from ...db.queries.results import view, view_records
    from ...db.queries.runs import get_run
    from ..figures.markdown import as_text
    from ..figures.study.verdicts import headline, thin_notice
    from ..workflows.study.execute import execute_run
    from ..workflows.study.left_out import left_out, left_out_advice

    try:
        with progress_bars() as progress:
            taken_from = execute_run(
                workspace, run_id, jobs=jobs, scheduler=scheduler, progress=progress
            )
    except KeyboardInterrupt:
        say(f"Run {run_id} is cancelled. `eigenregions runs resume {run_id}` goes on with it.")
        raise
    with workspace.read() as cursor:
        classes, scores = view_records(cursor, "classes", run_id), view(cursor, "scores", run_id)
        predictions, run = view(cursor, "predictions", run_id), get_run(cursor, run_id)
    if len(predictions):
        from ..figures.predictions import predictions_lead

        say(as_text(predictions_lead(predictions)))
    for summary in classes:
        name, size = summary["class"], summary["suggested_size"]
        if verdict := headline(name, scores[scores["class"] == name]):
            say(as_text(verdict))
        if thin := thin_notice(name, summary["thickness"], size):
            again = f" Try `eigenregions run --like {run_id} --size {size}`." if size else ""
            say(as_text(thin) + again)
        if summary["reason"]:
            say(f"Warning: {summary['reason']}.")
    for earlier in sorted(set(taken_from.values())):
        names = ", ".join(name for name, source in taken_from.items() if source == earlier)
        say(f"Taken from run {earlier}, which had the same input: {names}. --afresh computes them.")
    if absent := left_out(run):
        say(left_out_advice(run, absent))
    say(f"Run {run_id} is done. See it with `eigenregions serve` or `eigenregions results scores`.")
    print(run_id)


@runs.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the runs, the newest first."""
    from ...db.queries.runs import all_runs
    from ..workflows.study.status import run_status

    workspace = open_workspace(context)
    with workspace.read() as cursor:
        found = all_runs(cursor)
    columns = ["run_id", "name", "status", "photos", "created", "seconds", "note", "message"]
    rows = [
        {column: getattr(run, column) for column in columns}
        | {"status": run_status(workspace, run), "created": run.created.replace(microsecond=0)}
        for run in found
    ]
    print_rows(columns, rows, row_format)


@runs.command()
def resume(
    context: typer.Context,
    run_id: RunArgument,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Go on with a run that was cancelled, was interrupted or failed."""
    carry_out(open_workspace(context), run_id, jobs, scheduler)


@runs.command()
def add(
    context: typer.Context,
    run_id: RunArgument,
    names: Annotated[list[str], typer.Argument(metavar="ANALYSIS...", help=f"{_ANALYSES}.")],
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Add analyses that a finished run left out, on the photos and masks that it had."""
    from ..workflows.study.execute import add_analyses

    workspace = open_workspace(context)
    with progress_bars() as progress:
        added = add_analyses(
            workspace, run_id, names, jobs=jobs, scheduler=scheduler, progress=progress
        )
    for name in added:
        say(f"Run {run_id} now has {ANALYSES[name].title}.")
    if not added:
        say(f"Run {run_id} has {', '.join(names)} already.")


@runs.command()
def cancel(context: typer.Context, run_id: RunArgument) -> None:
    """Stop a run, or an addition to one, that is under way. It can be resumed."""
    from ..workflows.study.status import run_job

    job = run_job(open_workspace(context), run_id)
    if not ((state := job.state()) and state.active):
        raise InputError(f"Run {run_id} is not under way.")
    job.cancel()
    say(f"Run {run_id} will stop in a moment.")


@runs.command()
def describe(
    context: typer.Context,
    run_id: RunArgument,
    name: Annotated[str | None, typer.Option(help="The new name.")] = None,
    note: Annotated[str | None, typer.Option(help="The new note.")] = None,
    short_names: Annotated[
        list[str] | None,
        _option("NAME=SEGMENTER", "What to call a segmenter. Repeatable.", "--short-name"),
    ] = None,
) -> None:
    """Name or annotate a run, or give its segmenters short names."""
    from ...db.queries.runs import describe_run, get_run
    from ..workflows.study.naming import name_segmenters

    pairs = [given.partition("=") for given in short_names or ()]
    if not all(spec for _, _, spec in pairs):
        raise InputError("Write --short-name as NAME=SEGMENTER, such as coarse=kmeans:k=4.")
    with open_workspace(context).write() as cursor:
        name_segmenters(cursor, run_id, {spec: short for short, _, spec in pairs})
        run = get_run(cursor, run_id)
        describe_run(cursor, run_id, name=name or run.name, note=run.note if note is None else note)


@runs.command()
def delete(context: typer.Context, run_id: RunArgument) -> None:
    """Delete a run and its results. Photos and masks stay."""
    from ..workflows.study.status import delete_run

    delete_run(open_workspace(context), run_id)
