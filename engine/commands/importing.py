"""``eigenregions import``, ``download`` and ``demo``: bringing photos into a workspace."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..formats.choices import Choices, Encoding, FormatName, MaskFrame, SplitChoice, Unannotated
from .console import (
    FormatOption,
    JobsOption,
    RowFormat,
    exit_on_problems,
    open_workspace,
    print_rows,
    progress_bars,
    say,
)
from .runs import carry_out

if TYPE_CHECKING:
    from ..formats.report import Plan
    from ..workflows.data.import_batches import Imported


def _plan(text: str, metavar: str | None = None) -> Any:
    """Declare an option that overrides a part of the plan."""
    return typer.Option(help=text, metavar=metavar, rich_help_panel="How the files are read")


def import_(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Data sets, folders of them, photos or archives."),
    ],
    name: Annotated[
        str | None,
        typer.Option(help="The data set to make, or add to. Default: one for each folder."),
    ] = None,
    classes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A legend, with the columns value,class.")
    ] = None,
    renames: Annotated[
        list[str] | None,
        typer.Option("--rename", metavar="OLD=NEW", help="Rename a class, as tree=vegetation."),
    ] = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tag", help="Give every photo this tag.")
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX",
            help="Keep a video or patient in one fold. The first group, or the whole match, in a "
            "file's stem names its sequence, as with '^([^_]+)_'.",
        ),
    ] = None,
    white_level: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="White in 16-bit photos, as 4095 for 12 bits. Default: measured."
        ),
    ] = None,
    replace_all: Annotated[
        bool,
        typer.Option("--replace", help="Remove the data set's photos and masks that are not here."),
    ] = False,
    as_segmenter: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="PATH holds label maps of photos that are already imported: rank them in runs "
            "as the segmenter NAME.",
        ),
    ] = None,
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", help="With --as-segmenter: the data set that the maps are of."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the plan, and store nothing.")
    ] = False,
    list_files: Annotated[
        bool, typer.Option("--list", help="With --dry-run: a row for each file.")
    ] = False,
    row_format: FormatOption = RowFormat.TABLE,
    read_as: Annotated[FormatName | None, _plan("The format of the annotations.")] = None,
    photos: Annotated[list[str] | None, _plan("The files that are photos.", "PATTERN")] = None,
    masks: Annotated[list[str] | None, _plan("The annotation files to read.", "PATTERN")] = None,
    exclude: Annotated[list[str] | None, _plan("Files to leave out.", "PATTERN")] = None,
    pair_by: Annotated[
        str | None, _plan("The part of a stem that a photo and its mask share.", "REGEX")
    ] = None,
    encoding: Annotated[
        Encoding | None, _plan("What a legend refers to, or what the mask of one class holds.")
    ] = None,
    matrix: Annotated[str | None, _plan("The variable to read from .mat files.", "NAME")] = None,
    count_from: Annotated[
        int | None, _plan("The value of the first name in a plain list of classes.", "0|1")
    ] = None,
    mask_frame: Annotated[
        MaskFrame | None,
        _plan("Whether masks were drawn on the upright photo or the stored pixels."),
    ] = None,
    stretch: Annotated[bool | None, _plan("Whether to stretch masks of another aspect.")] = None,
    unannotated: Annotated[
        Unannotated | None, _plan("What it means that a listed photo has no shapes.")
    ] = None,
    split: Annotated[SplitChoice | None, _plan("The split of every photo.")] = None,
    jobs: JobsOption = None,
) -> None:
    """Import photos and their masks. The format is recognised; the same files add nothing."""
    if list_files and not dry_run:
        raise InputError("--list goes with --dry-run.")
    if as_segmenter is None and datasets:
        raise InputError("--dataset goes with --as-segmenter. To name a data set, use --name.")
    if as_segmenter is not None and (name or tags or group_by or white_level):
        raise InputError(
            "--name, --tag, --group-by and --white-level do not go with --as-segmenter, which adds "
            "no photos."
        )
    from ..workflows.data.import_options import ImportOptions
    from ..workflows.data.importing import import_paths

    new_names = dict(map(_old_and_new, renames or ()))
    choices = Choices(
        read_as, photos or (), masks or (), exclude or (), pair_by, encoding, matrix, count_from,
        mask_frame, stretch, unannotated, split,
    )  # fmt: skip
    options = ImportOptions(
        name, classes, new_names, tags or (),
        group_by=group_by, white_level=white_level, replace=replace_all, choices=choices,
    )  # fmt: skip
    if dry_run:
        from ..workflows.data.import_plan import plan_import, plan_maps

        if as_segmenter is None:
            plan = plan_import(paths, options)
        else:
            plan = plan_maps(open_workspace(context), paths, options, datasets or ())
        _print_plan(plan, list_files, row_format)
        return
    workspace = open_workspace(context)
    with progress_bars() as progress:
        if as_segmenter is None:
            reports = import_paths(workspace, paths, options, jobs=jobs, progress=progress)
        else:
            from ..workflows.data.import_maps import import_maps

            reports = [
                import_maps(
                    workspace, paths, as_segmenter, datasets=datasets or (),
                    classes_file=classes, renames=new_names, choices=choices,
                    jobs=jobs, progress=progress,
                )
            ]  # fmt: skip
    tell(reports)


def _print_plan(plan: Plan, list_files: bool, row_format: RowFormat) -> None:
    from ..formats.dataset import one_per_cause
    from ..formats.report import COLUMNS, FILE_COLUMNS

    if list_files:
        print_rows(FILE_COLUMNS, plan.files, row_format)
    elif row_format is RowFormat.TABLE:  # the long messages follow as errors
        rows = [row for row in plan.rows if row["part"] not in ("skipped", "question")]
        print_rows(COLUMNS, rows, row_format)
    else:
        print_rows(COLUMNS, plan.rows, row_format)
    for note in plan.notes:
        if not note.startswith(("Passed over", "These photos have no mask")):  # rows say so
            say(f"Note: {note}")
    exit_on_problems([*one_per_cause(plan.problems), *map(str, plan.questions)])


def tell(reports: Sequence[Imported]) -> None:
    """Say what each import did, and exit non-zero if anything was skipped."""
    from ..formats.dataset import one_per_cause

    for report in reports:
        if report.photos:
            say(report.summary)
        for note in report.notes:
            say(f"Note: {note}")
    exit_on_problems(one_per_cause(problem for report in reports for problem in report.problems))


def _old_and_new(text: str) -> tuple[str, str]:
    from ..masks.legend import class_name

    old, _, new = map(class_name, text.partition("="))
    if not old or not new:
        raise InputError(f"--rename takes OLD=NEW, such as tree=vegetation, not {text!r}.")
    return old, new


def download(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="stanford or clothing.")],
    url: Annotated[
        str | None, typer.Option(help="A mirror of the archive. Its content is checked the same.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Fetch a public data set with masks, check its content, and import it."""
    from dataclasses import replace

    from ..formats.downloads import fetch, public_set
    from ..workflows.data.importing import import_paths
    from ..workflows.jobs.scratch import scratch_folder

    public = public_set(name)
    say(f"{public.title}: {public.summary}\nCredit: {public.credit}\nTerms: {public.terms}")
    workspace = open_workspace(context)
    with scratch_folder(workspace) as scratch, progress_bars() as progress:
        root = fetch(replace(public, url=url or public.url), scratch, progress)
        reports = import_paths(workspace, [root], name=name.lower(), jobs=jobs, progress=progress)
    tell(reports)


def demo(
    context: typer.Context,
    scenes: Annotated[int, typer.Option(min=1, max=100_000, help="How many to make.")] = 200,
    detach: Annotated[
        bool, typer.Option("--detach", help="Leave the run to go on in the background.")
    ] = False,
    jobs: JobsOption = None,
) -> None:
    """Make scenes with exact masks and run the study on them. Prints the run's id."""
    from ..workflows.data.demo import queue_demo
    from ..workflows.study.status import start_run

    workspace = open_workspace(context)
    with progress_bars() as progress:
        run_id = queue_demo(workspace, scenes, jobs=jobs, progress=progress)
    if detach:
        start_run(workspace, run_id)
        print(run_id)
    else:
        carry_out(workspace, run_id, jobs)
