"""``eigenregions audit`` and ``shift``: checking a data set's masks and splits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..text import counted
from .console import (
    FormatOption,
    JobsOption,
    RowFormat,
    SchedulerOption,
    open_for_work,
    print_rows,
    progress_bars,
    say,
)

if TYPE_CHECKING:
    import pandas as pd

    from ...db.queries.audits import Choice
    from ...db.workspace import Workspace


def _photos_option(name: str, text: str) -> Any:
    return typer.Option(name, metavar="PHOTO", help=f"{text} Repeatable; runs no audit.")


def audit(
    context: typer.Context,
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", metavar="D", help="Repeatable. Default: all that you imported."),
    ] = None,
    leaks: Annotated[
        bool, typer.Option("--leaks", help="Print the leaks instead: related photos across splits.")
    ] = False,
    group: Annotated[
        bool, typer.Option("--group", help="Also put each leak's photos in one group.")
    ] = False,
    ungroup: Annotated[
        bool, typer.Option("--ungroup", help="Undo --group; runs no audit.")
    ] = False,
    leave_out: Annotated[
        list[str] | None,
        _photos_option("--leave-out", "Leave this photo's mask out of later work."),
    ] = None,
    fine: Annotated[
        list[str] | None, _photos_option("--fine", "Mark this photo's mask as fine.")
    ] = None,
    undo: Annotated[
        list[str] | None, _photos_option("--undo", "Undo --leave-out or --fine.")
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Rank the masks, the most suspect first, and find photos that leak across a split."""
    from ...db.queries import audits
    from ..figures.audit.masks import cautions, leaks_answer, suspects_answer
    from ..figures.markdown import as_text
    from ..workflows.audit.auditing import run_audit
    from ..workflows.audit.pairing import group_leaks

    workspace = open_for_work(context)
    if leave_out or fine or undo or ungroup:
        if group or leaks:
            raise InputError("--group and --leaks run an audit: give them in a separate command.")
        chosen = {audits.LEFT_OUT: leave_out or [], audits.FINE: fine or [], None: undo or []}
        _decide(workspace, datasets or [], chosen, ungroup)
        return
    with progress_bars() as progress:
        ids = run_audit(
            workspace, datasets or (), jobs=jobs, scheduler=scheduler, progress=progress
        )
    if group:
        grouped = group_leaks(workspace, ids)
        say(f"Grouped {counted(grouped, 'photo')}. `eigenregions audit --ungroup` undoes it.")
    with workspace.read() as cursor:
        records = [vars(record) for id_, record in audits.audits(cursor).items() if id_ in ids]
        masks, pairs = audits.suspects(cursor, ids), audits.leaks(cursor, ids)
    _print(pairs if leaks else masks, row_format)
    ranked = [suspects_answer(masks)] if len(masks) else []
    for sentence in (*ranked, *cautions(records), leaks_answer(pairs)):
        say(as_text(sentence))
    if len(pairs) and not leaks:
        say("--leaks lists the pairs.")


def shift(
    context: typer.Context,
    first: Annotated[str, typer.Argument(metavar="A", help="A data set or a tag.")],
    second: Annotated[
        str, typer.Argument(metavar="B", help="Another. Write dataset:X or tag:X if X is both.")
    ],
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", metavar="D", help="Look for tags only here. Repeatable."),
    ] = None,
    row_format: FormatOption = RowFormat.TABLE,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Say which classes differ between two sets of masks, in frequency, size or position."""
    from ..figures.audit.shift import shift_answer
    from ..figures.markdown import as_text
    from ..workflows.audit.shifting import compare_sides

    with progress_bars() as progress:
        found = compare_sides(
            open_for_work(context),
            first,
            second,
            datasets or (),
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    _print(found.table, row_format)
    for sentence in (as_text(shift_answer(found)), *found.notes):
        say(sentence)


def _decide(
    workspace: Workspace, datasets: list[str], chosen: dict[Choice | None, list[str]], ungroup: bool
) -> None:
    from ..workflows.audit.auditing import choose, find_masks
    from ..workflows.audit.pairing import ungroup_leaks
    from ..workflows.study.plan import choose_datasets

    with workspace.read() as cursor:
        ids = [dataset.dataset_id for dataset in choose_datasets(cursor, datasets)]
        masks = {
            choice: find_masks(cursor, ids, names) for choice, names in chosen.items() if names
        }
    if sum(len(set(each)) for each in masks.values()) > len(set().union(*masks.values())):
        raise InputError("Give each photo to just one of --leave-out, --fine and --undo.")
    for choice, mask_ids in masks.items():
        choose(workspace, mask_ids, choice)
        count = counted(len(set(mask_ids)), "mask")
        say(f"Marked {count} as {choice}." if choice else f"Undid the choice on {count}.")
    if ungroup:
        say(f"Ungrouped {counted(ungroup_leaks(workspace, ids), 'photo')}.")


def _print(rows: pd.DataFrame, row_format: RowFormat) -> None:
    plain: list[Any] = rows.astype(object).where(rows.notna(), None).to_dict("records")
    print_rows(list(rows.columns), plain, row_format)
