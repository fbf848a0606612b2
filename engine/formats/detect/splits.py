"""A data set's own division into train, val and test."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ...photos.batch import PHOTO_SUFFIXES, folded
from ...photos.pictures import read_bytes
from ..choices import AmbiguityError, Choices, Split
from ..dataset import GIVEN, Dataset, Decision, Entry, some
from .folder import Folder
from .headers import read_head
from .lookup import Lookup
from .names import (
    PREDICTION_WORDS,
    folder_split,
    list_split,
    mentions,
    most_held_back,
    parent,
    suffix,
)

_TABLE_SUFFIXES = (".csv", ".tsv")
_SPLIT_COLUMNS = ("split", "subset", "set")
_NAME_COLUMNS = ("image_id", "image", "file_name", "filename", "file", "name", "id")
_MAX_LIST_BYTES = 100_000_000


def with_splits(dataset: Dataset, top: Folder) -> Dataset:
    """Give each entry its split.

    That is the user's; else that of a list such as VOC's ``ImageSets/Segmentation/val.txt``; else
    that of its annotation file; else that of its folder. `top` is the folder that the user named.
    """
    if not dataset.entries:
        return dataset
    if given := top.choices.split:
        entries = [replace(e, split=None if given == "none" else given) for e in dataset.entries]
        return _decided(dataset, entries, [GIVEN], [])
    lists = _lists(dataset, top)
    try:
        listed = _merged(lists, top)
    except AmbiguityError as question:
        return replace(dataset, question=dataset.question or question)
    outer = _split_of_root(dataset.root, top)
    entries, reasons = [], set()
    for entry in dataset.entries:
        by_folder = folder_split(parent(entry.relative)) or outer
        by_file = entry.annotation.split if entry.annotation else None
        sources = {
            "lists of photos": listed.get(entry.relative),
            "the annotations' names": None if by_file == by_folder else by_file,
            "the folders' names": by_folder,
        }
        reason = next((reason for reason, split in sources.items() if split), None)
        entries.append(replace(entry, split=sources[reason]) if reason else entry)
        reasons.add(reason or "")
    return _decided(dataset, entries, sorted(reasons - {""}), [top.path / f for f in lists])


def _decided(dataset: Dataset, entries: list[Entry], why: list[str], lists: list[Path]) -> Dataset:
    splits = [entry.split for entry in entries]
    counts = [f"{s or 'none'} {n:,}" for s in (*get_args(Split), None) if (n := splits.count(s))]
    value = ", ".join(counts) if any(splits) else "none"
    decision = Decision("splits", value, ", ".join(why) or "no folder or list names one")
    decisions = [*dataset.decisions, decision]
    return replace(dataset, entries=entries, decisions=decisions, used=dataset.used | {*lists})


def _lists(dataset: Dataset, top: Folder) -> dict[str, dict[str, Split | None]]:
    """Return each file that lists photos of `dataset`, with the split of each."""
    files = [
        file
        for file in top.files
        if (suffix(file) in (".txt", *_TABLE_SUFFIXES) and list_split(file))
        or (
            suffix(file) in _TABLE_SUFFIXES
            and _header_at(_lines(read_head(top.path / file, 4096))) is not None
        )
    ]
    files = [
        file
        for file in files
        if (path := top.path / file).is_relative_to(dataset.root)
        and path not in dataset.used
        and not mentions(file, PREDICTION_WORDS)
    ]
    for_masks = [file for file in files if folded(parent(file)).endswith("imagesets/segmentation")]
    lookup = Lookup(entry.relative for entry in dataset.entries if files)
    lists: dict[str, dict[str, Split | None]] = defaultdict(dict)
    for file in for_masks or files:
        for references, split in _rows(top.path / file):
            fitting = (lookup.find(reference, f"{split}.txt") for reference in references)
            if photo := next((photos[0] for photos in fitting if len(photos) == 1), None):
                lists[file][photo] = most_held_back([lists[file].get(photo), split])
    return lists


def _cells(line: str) -> list[str]:
    return [cell.strip(' "') for cell in re.split("[,;\t]", line)]


def _lines(data: bytes) -> list[str]:
    text = data.decode("utf-16" if b"\0" in data[:8] else "utf-8-sig", "replace")
    return list(filter(None, map(str.strip, text.splitlines()))) or [""]


def _header_at(lines: list[str]) -> int | None:
    """Return the line that names a column of splits. A title may stand above it."""
    rows = (_cells(line.lower()) for line in lines[:10])
    return next((at for at, row in enumerate(rows) if row[1:] and {*row} & {*_SPLIT_COLUMNS}), None)


def _rows(path: Path) -> Iterator[tuple[list[str], Split]]:
    """Yield what may be the photo's name on each line, likeliest first, and its split."""
    lines = _lines(read_bytes(path, _MAX_LIST_BYTES))
    lines = lines[_header_at(lines) or 0 :]
    header = _cells(lines[0].lower())
    split_at = next((header.index(name) for name in _SPLIT_COLUMNS if name in header), None)
    name_at = next((header.index(name) for name in _NAME_COLUMNS if name in header), 0)
    for line in lines:
        cells = _cells(line) + [""] * len(header)
        pictures = [cell for cell in cells if suffix(cell) in PHOTO_SUFFIXES]
        if split := list_split(path.name) if split_at is None else folder_split(cells[split_at]):
            name = pictures[0] if pictures else cells[name_at]
            yield [f"{name}.jpg", *name.split()[:1], name], split  # a mask's path may follow


def _merged(lists: dict[str, dict[str, Split | None]], top: Folder) -> dict[str, Split | None]:
    """Give a photo the most held back of its splits. Lists in different folders must agree."""
    by_folder: dict[str, dict[str, Split | None]] = defaultdict(dict)
    for file, listed in lists.items():
        splits = by_folder[parent(file)]
        splits |= {p: most_held_back([splits.get(p), split]) for p, split in listed.items()}
    merged: dict[str, Split | None] = {}
    for splits in by_folder.values():
        if any(merged.setdefault(photo, split) != split for photo, split in splits.items()):
            answers = {
                f"the lists in {place or '.'}/": Choices(
                    exclude=[glob.escape(file) for file in lists if parent(file) != place]
                )
                for place in list(by_folder)[:3]
            }
            raise AmbiguityError(
                f"{top.path}: {some(lists, 4)} split the photos differently. Which is to be used?",
                {**answers, "no splits": Choices(split="none")},
            )
    return merged


def _split_of_root(root: Path, top: Folder) -> Split | None:
    """Return the split of a folder that is imported alone, if another split lies beside it."""
    root = root.absolute()
    for folder in (root, root.parent) if root == top.path.absolute() else (root,):
        split = folder_split(folder.name)
        try:
            beside = {folder_split(path.name) for path in folder.parent.iterdir()} if split else ()
        except OSError:
            return None
        if {*beside} - {split, None}:
            return split
    return None
