"""Planning a path: which data sets it holds, and how each is read. No workspace is needed.

There are three steps. `detect` sorts and pairs the files; the plan settles the legend, encoding,
frame and splits once for each data set; and its entries then read each file strictly by that.
"""

import glob
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..photos.batch import PHOTO_SUFFIXES, is_stray
from ..photos.pictures import unreadable_cause
from .choices import NO_CHOICES, Choices
from .dataset import Dataset, Entry, one_per_cause, some
from .datasets import datasets_in
from .detect.folder import YAML_SUFFIXES, Folder
from .detect.frames import with_frame
from .detect.listing import Listing, list_folder
from .detect.names import (
    ASIDE_WORDS,
    MASK_WORDS,
    PREDICTION_WORDS,
    mentions,
    parent,
    says,
    stem,
    suffix,
)
from .detect.splits import with_splits
from .legends.class_files import Classes
from .rasters.meanings import UNNAMED_PREFIXES
from .readers.table import PLAIN, folder_name, plain_folder, read_folder
from .sidecar import SIDECAR

_DOCUMENTATION = "documentation or settings"
_DOCUMENT_SUFFIXES = ("", ".md", ".rst", ".pdf", ".html", ".yaml", ".yml", ".names", ".cache")
_DOCUMENT_WORDS = frozenset({"readme", "license", "licence", "notes", "citation"})


def plan_path(
    path: Path,
    classes_file: Path | Classes | None = None,
    choices: Choices = NO_CHOICES,
    *,
    unnamed: bool = False,
    beside: Sequence[Path] = (),
) -> list[Dataset]:
    """Plan the data sets in a folder, or the one that a photo or an annotation file makes.

    Parameters
    ----------
    path
        A folder, a photo, YOLO's ``data.yaml``, or a COCO, LabelMe, Label Studio or CVAT file.
    classes_file
        A legend, or a renaming of classes: the file, or what it holds.
    choices
        The user's overrides.
    unnamed
        Whether masks without a legend are read, with classes such as ``value 255``. They also are
        if the class file renames such classes.
    beside
        The other paths of its group, from `siblings.grouped`.

    Returns
    -------
    datasets
        One that has a `question` must not be read. `find_datasets` sees to that.

    Raises
    ------
    InputError
        If the path, the class file or a pattern in `choices` cannot be used.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix in YAML_SUFFIXES and path.is_file():  # it stands for its folder
        others = [
            glob.escape(p.name)
            for p in path.parent.iterdir()
            if p.suffix in YAML_SUFFIXES and p.name != path.name and not is_stray(p.name)
        ]
        path, choices = path.parent, choices | Choices(read_as="yolo", exclude=others)
    if path.is_dir():
        listing = list_folder([path, *beside], classes_file, choices)
        renames_values = any(
            o.startswith(UNNAMED_PREFIXES) for o in listing.folder.classes.renaming
        )
        top = replace(listing.folder, unnamed=unnamed or renames_values)
        datasets = [with_splits(dataset, top) for dataset in datasets_in(top)]
        datasets = _accounted(datasets, listing)
    elif path.suffix.lower() in PHOTO_SUFFIXES:
        split = None if choices.split == "none" else choices.split
        name = folder_name(Folder(path.parent, []))
        datasets = [Dataset(name, PLAIN, path.parent, [Entry(path, path.name, split=split)])]
    else:
        datasets = [_of_annotation_files([path, *beside], classes_file, choices)]
    return [_with_notes(with_frame(dataset, choices)) for dataset in datasets]


def find_datasets(
    path: Path,
    classes_file: Path | Classes | None = None,
    choices: Choices = NO_CHOICES,
    *,
    unnamed: bool = False,
    beside: Sequence[Path] = (),
) -> list[Dataset]:
    """Return the data sets at a path, ready to read. The arguments are those of `plan_path`.

    A data set with an open question has no entries, and the question among what it `skipped`.

    Raises
    ------
    InputError
        If no photo can be read. It is an `AmbiguityError` if an answer would mend that.
    """
    return readable(plan_path(path, classes_file, choices, unnamed=unnamed, beside=beside), path)


def readable(planned: Sequence[Dataset], path: Path) -> list[Dataset]:
    """Return the plan of `path` as `find_datasets` does."""
    datasets = [
        replace(each, entries=[], skipped=[str(each.question)], notes=[]) if each.question else each
        for each in planned
    ]
    if any(dataset.entries for dataset in datasets):
        return datasets
    for dataset in datasets:
        if dataset.question:
            raise dataset.question
    causes = one_per_cause(cause for dataset in datasets for cause in dataset.skipped)
    others = [file.name for dataset in datasets for file in dataset.passed_over]
    only = f", only {some(others, 3)}" if others else ""
    raise InputError("\n".join(causes[:5]) or f"{path}: no photos were found there{only}")


def _of_annotation_files(
    paths: Sequence[Path], classes_file: Path | Classes | None, choices: Choices
) -> Dataset:
    """Plan the photos that these files annotate. They lie beside them, or beside their folder."""
    named = Folder(paths[0].parent, [paths[0].name], chosen_masks=frozenset({paths[0].name}))
    if not named.documents() and not named.unreadable_documents():
        cause = unreadable_cause(paths[0].name)
        kinds = "not a photo, nor a COCO, LabelMe, Label Studio or CVAT file"
        raise InputError(f"{paths[0]}: {cause or kinds}")
    root = paths[0].absolute().parent
    root = root.parent if says(root.name, MASK_WORDS) else root
    files = [path.absolute().relative_to(root).as_posix() for path in paths]
    masks = list(map(glob.escape, files))
    top = list_folder([root], classes_file, replace(choices, masks=masks)).folder
    dataset = None
    if named.documents("labelme"):  # the files around them say which classes were looked for
        around = [file for file in top.files if parent(file) == parent(files[0])]
        around = replace(top, chosen_masks=frozenset()).truth(around)
        others = frozenset(file for file in around if suffix(file) == ".json")
        dataset = read_folder(replace(top, chosen_masks=top.chosen_masks | others))
    if not dataset or not dataset.entries:
        dataset = read_folder(top) or plain_folder(top)
    names = tuple(str(root / file) for file in files)
    entries = [e for e in dataset.entries if e.annotation and e.annotation.name.startswith(names)]
    skipped = [cause for cause in dataset.skipped if cause.startswith(names)]
    used = frozenset(root / file for file in files)
    return with_splits(replace(dataset, entries=entries, skipped=skipped, used=used), top)


def _accounted(datasets: Sequence[Dataset], listing: Listing) -> list[Dataset]:
    """Give every file that is not read, with the reason, to the data set that it lies in."""
    top = listing.folder
    known = {str(path) for each in datasets for path in (*each.used, *each.passed_over)}
    known.update(str(entry.path) for dataset in datasets for entry in dataset.entries)
    legends = {d.value for dataset in datasets for d in dataset.decisions if d.part == "legend"}
    photos = {(parent(file), stem(file)) for file in top.pictures}
    homes = {dataset.root: at for at, dataset in enumerate(datasets)}
    passed_over = [dict(dataset.passed_over) for dataset in datasets]
    skipped = [list(dataset.skipped) for dataset in datasets]
    skipped[0] += listing.skipped
    start = "" if top.path == Path() else str(top.path / "_")[:-1]
    for file in [*top.files, *listing.passed_over]:
        if start + file in known or file in legends or str(path := top.path / file) in known:
            continue
        at = next((homes[folder] for folder in path.parents if folder in homes), 0)
        if not datasets[at].entries and (datasets[at].question or datasets[at].skipped):
            continue  # its files were never sorted
        cause = None if file in listing.passed_over else unreadable_cause(file)
        if cause and (parent(file), stem(file)) not in photos:
            skipped[at].append(f"{path}: {cause}")
        else:
            passed_over[at][path] = listing.passed_over.get(file) or cause or _reason(top, file)
    return [
        replace(dataset, skipped=skipped[at], passed_over=passed_over[at])
        for at, dataset in enumerate(datasets)
    ]


def _reason(top: Folder, file: str) -> str:
    name = file.rpartition("/")[2]
    is_legend = top.path / file in top.legends(parent(file))
    if is_legend or name == SIDECAR or says(stem(file), _DOCUMENT_WORDS) or "ImageSets/" in file:
        return _DOCUMENTATION
    if suffix(name) in _DOCUMENT_SUFFIXES:
        return _DOCUMENTATION
    if mentions(file, PREDICTION_WORDS):
        return "named as predictions"
    if (
        top.chosen_masks or top.chosen_photos or top.choices.read_as
    ) and file not in top.chosen_masks:
        return "not chosen"
    if suffix(file) in PHOTO_SUFFIXES:
        return "a by-product" if mentions(file, ASIDE_WORDS) else "neither a photo nor its mask"
    return "in no known format of photos or masks"


def _with_notes(dataset: Dataset) -> Dataset:
    """Say once for each cause what is not read, and which photos have no mask."""
    notes = one_per_cause(dataset.notes)
    bare = [entry.relative for entry in dataset.entries if not entry.annotated]
    if 0 < len(bare) < len(dataset.entries):
        notes.append(f"These photos have no mask: {some(bare, 3)}.")
    for reason, files in passed_over_by_reason(dataset).items():
        if reason != _DOCUMENTATION:
            notes.append(f"Passed over {some(files, 3)}: {reason}.")
    return replace(dataset, notes=notes)


def passed_over_by_reason(dataset: Dataset) -> dict[str, list[str]]:
    """Return the files that a data set passes over, by their paths inside it, for each reason."""
    by_reason = defaultdict(list)
    for path, reason in dataset.passed_over.items():
        by_reason[reason].append(inside_path(path, dataset))
    return by_reason


def inside_path(path: Path, dataset: Dataset) -> str:
    """Return a file's path from the data set's folder, or the whole path if it lies outside."""
    inside = path.is_relative_to(dataset.root)
    return (path.relative_to(dataset.root) if inside else path).as_posix()
