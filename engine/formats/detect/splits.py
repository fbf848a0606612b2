"""A data set's own division into train, val and test."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ...photos.batch import folded
from ...photos.pictures import read_bytes
from ..choices import Split
from ..dataset import GIVEN, Dataset, Decision, Entry
from .folder import Folder
from .lookup import Lookup
from .names import file_split, folder_split, most_held_back, parent, stem, suffix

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
    lists = list(_lists(dataset, top))
    listed = _listed(dataset, lists) if lists else {}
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
    return _decided(dataset, entries, sorted(reasons - {""}), lists)


def _decided(dataset: Dataset, entries: list[Entry], why: list[str], lists: list[Path]) -> Dataset:
    splits = [entry.split for entry in entries]
    counts = [f"{s or 'none'} {n:,}" for s in (*get_args(Split), None) if (n := splits.count(s))]
    value = ", ".join(counts) if any(splits) else "none"
    decision = Decision("splits", value, ", ".join(why) or "no folder or list names one")
    decisions = [*dataset.decisions, decision]
    return replace(dataset, entries=entries, decisions=decisions, used=dataset.used | {*lists})


def _lists(dataset: Dataset, top: Folder) -> Iterator[Path]:
    files = [f for f in top.files if suffix(f) == ".txt" and folder_split(stem(f))]
    for_masks = [file for file in files if folded(parent(file)).endswith("imagesets/segmentation")]
    for file in for_masks or files:
        path = top.path / file
        if path.is_relative_to(dataset.root) and path not in dataset.used:
            yield path


def _listed(dataset: Dataset, lists: list[Path]) -> dict[str, Split | None]:
    """Return the split of each listed photo. Of several, the one most held back counts."""
    lookup = Lookup(entry.relative for entry in dataset.entries)
    listed: dict[str, Split | None] = {}
    for path in lists:
        split = file_split(path.name)
        text = read_bytes(path, _MAX_LIST_BYTES).decode("utf-8-sig", "replace")
        for line in filter(None, map(str.strip, text.splitlines())):
            first = line.replace(",", " ").split()[:1]  # a mask's path may follow
            for reference in (f"{line}.jpg", *first, line):
                if len(photos := lookup.find(reference, path.name)) == 1:
                    listed[photos[0]] = most_held_back([listed.get(photos[0]), split])
                    break
    return listed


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
