"""Sentences about suspect masks and leaks."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from ...audit.leaks import VIDEO
from ...text import counted
from ..markdown import listed, plain

QUESTION = "Can these masks and splits be trusted?"
SCORE_MEANING = (
    "A model that never saw a photo predicts its mask. The score, from 0 to 1, says how surely it "
    "disagrees; from 0.5 a mask is suspect. The model can be the one that is wrong, so look first."
)
GROUPING_MEANING = (
    "A group is never parted between folds, and training and tuning leave out any photo whose "
    "group reaches into the test split. No photo changes its split."
)


def suspects_answer(rows: pd.DataFrame) -> str:
    """Say how many masks are suspect, and what has been decided about them."""
    suspects = rows[rows["suspect"]]
    if suspects.empty:
        return f"**None** of the {counted(len(rows), 'mask')} is suspect."
    verb = "is" if len(suspects) == 1 else "are"
    choices = suspects["choice"].value_counts().sort_index()
    decided = listed(f"{count:,} marked as {choice}" for choice, count in choices.items())
    return (
        f"**{len(suspects):,}** of the {counted(len(rows), 'mask')} {verb} suspect"
        f"{f', with {decided}' if decided else ''}."
    )


def leaks_answer(rows: pd.DataFrame) -> str:
    """Say how many related pairs cross a split, of which kinds, and how many are grouped."""
    if rows.empty:
        return "**No** copy, crop, mirror image or video was found on both sides of a split."
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in rows["kind"].value_counts().items())
    verb = "crosses" if len(rows) == 1 else "cross"
    said = f"**{counted(len(rows), 'pair')}** of related photos {verb} a split ({kinds})."
    videos = rows[(rows["kind"] == VIDEO) & (rows["split"] != rows["other_split"])]
    splits = sorted({*videos["split"], *videos["other_split"]})
    if declared := [split for split in splits if "held out" not in split]:
        said += f" {listed(declared).capitalize()} share a video."
    elif splits:
        said += " A video is partly held out: import with `--group-by` to hold out whole videos."
    if apart := int((~rows["grouped"]).sum()):
        return f"{said} {apart:,} {'is' if apart == 1 else 'are'} not grouped yet."
    return f"{said} All are grouped."


def cautions(audits: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Say, in Markdown, what the audits of some data sets could not check."""
    for audit in audits:
        name = audit["dataset"]
        if audit["message"]:
            yield plain(f"The masks of {name} are not ranked. {audit['message']}")
        yield from (plain(f"{name}: {note}") for note in audit["notes"])
        if audit["unseen"]:
            yield plain(f"{name}: {counted(audit['unseen'], 'mask')} came or changed since.")
        yield from unchecked_photos([audit])


def unchecked_photos(audits: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Say, in Markdown, which data sets have grown since they were checked for leaks."""
    for audit in audits:
        if audit["added"]:
            photos = counted(audit["added"], "new photo")
            yield plain(f"{audit['dataset']}: audit again to check {photos} for leaks.")
