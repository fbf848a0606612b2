"""``eigenregions import``."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.commands.console import (
    JobsOption,
    exit_on_problems,
    open_workspace,
    progress_bars,
    say,
)
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.workflows.import_batches import Imported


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
    jobs: JobsOption = None,
) -> None:
    """Import photos and their masks. The format is recognised; the same files add nothing."""
    if as_segmenter is None and datasets:
        raise InputError("--dataset goes with --as-segmenter. To name a data set, use --name.")
    if as_segmenter is not None and (name or tags):
        raise InputError("--name and --tag do not go with --as-segmenter, which adds no photos.")
    from engine.workflows.importing import import_paths

    workspace, new_names = open_workspace(context), dict(map(_old_and_new, renames or ()))
    with progress_bars() as progress:
        if as_segmenter is None:
            reports = import_paths(
                workspace, paths, name=name, tags=tags or (),
                classes_file=classes, renames=new_names, jobs=jobs, progress=progress,
            )  # fmt: skip
        else:
            from engine.workflows.import_maps import import_maps

            reports = [
                import_maps(
                    workspace, path, as_segmenter, datasets=datasets or (),
                    classes_file=classes, renames=new_names, jobs=jobs, progress=progress,
                )
                for path in paths
            ]  # fmt: skip
    tell(reports)


def tell(reports: Sequence[Imported]) -> None:
    """Say what each import did, and exit non-zero if anything was skipped."""
    for report in reports:
        if report.photos:
            say(report.summary)
        for note in report.notes:
            say(f"Note: {note}")
    exit_on_problems([problem for report in reports for problem in report.problems])


def _old_and_new(text: str) -> tuple[str, str]:
    from engine.masks.legend import class_name

    old, _, new = map(class_name, text.partition("="))
    if not old or not new:
        raise InputError(f"--rename takes OLD=NEW, such as tree=vegetation, not {text!r}.")
    return old, new
