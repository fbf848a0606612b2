"""Where one data set ends and the next begins, in a folder of folders."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..masks.legend import is_class
from ..masks.mask import Mask
from .dataset import Annotation, Dataset, Entry
from .detect.folder import Folder
from .detect.names import (
    ASIDE_WORDS,
    JPEG_SUFFIXES,
    OLD_WORDS,
    PHOTO_WORDS,
    PREDICTION_WORDS,
    core,
    folder_split,
    lies_in,
    parent,
    says,
    stem,
    strip_generic_words,
    suffix,
)
from .legends.class_files import Classes
from .placing import Canvas
from .readers.table import PLAIN, UNREADABLE, folder_name, plain_folder, read_folder
from .sidecar import SIDECAR


def datasets_in(folder: Folder) -> list[Dataset]:
    """Return the data sets in `folder`. An inner folder with photos and their masks is one.

    Splits, and folders under one legend, are joined. Photos without any masks are one data set.
    """
    if exports := _exported_copies(folder):
        return _without(folder, dict.fromkeys(exports, "an export of the photos beside it"))
    return _annotated(folder) or [plain_folder(folder)]


def shared_legend(datasets: Sequence[Dataset]) -> Classes:
    """Return the legend of the data sets that have masks, or an empty one if they differ."""
    legends = [each.legend for each in datasets if any(entry.annotated for entry in each.entries)]
    first = legends[0] if legends else None
    return first if first and legends.count(first) == len(legends) else Classes()


def _exported_copies(folder: Folder) -> list[str]:
    """Return the exports, at any depth, whose photos also lie outside every export."""
    exports = [parent(file) for file in folder.files if file.endswith(f"/{SIDECAR}")]
    inside = tuple(f"{export}/" for export in exports)
    originals = {stem(file) for file in folder.pictures if exports and not file.startswith(inside)}
    chosen = (*folder.given_masks, *folder.given_photos)
    return [
        export
        for export, start in zip(exports, inside, strict=True)
        if any(file.startswith(start) and stem(file) in originals for file in folder.pictures)
        and not any(file.startswith(start) for file in chosen)
    ]


def _without(folder: Folder, reasons: dict[str, str]) -> list[Dataset]:
    """Return the data sets in `folder`, passing over each inner folder of `reasons`."""
    passed_over = {
        file: reason
        for name, reason in reasons.items()
        for file in folder.files
        if file.startswith(f"{name}/")
    }
    kept = [file for file in folder.files if file not in passed_over]
    first, *others = datasets_in(replace(folder, files=kept))
    paths = {folder.path / file: reason for file, reason in passed_over.items()}
    return [replace(first, passed_over=first.passed_over | paths), *others]


def _annotated(folder: Folder) -> list[Dataset]:
    """Return the data sets in `folder` if any has masks."""
    children = folder.children()
    inner = {name: found for name, child in children.items() if (found := _annotated(child))}
    if copies := _copies(folder, inner):
        return _without(folder, copies)
    # An export is whole, and keeps its name.
    exported = any((each.root / SIDECAR).is_file() for found in inner.values() for each in found)
    if not exported and all(_is_half(name, found) for name, found in inner.items()):
        whole = read_folder(folder)
        if whole or not inner:
            return [whole] if whole else []
    datasets = [dataset for found in inner.values() for dataset in found]
    rest = replace(folder, files=[f for f in folder.files if f.partition("/")[0] not in inner])
    if whole := read_folder(rest):
        datasets.append(whole)
    else:
        loose = replace(rest, files=[file for file in rest.files if "/" not in file])
        kept_apart = [
            child for name, child in rest.children().items() if not _is_aside(name, child)
        ]
        parts = map(plain_folder, [loose, *kept_apart])
        datasets += [plain for plain in parts if plain.entries or plain.skipped]
    if exported:
        return datasets
    one_each = not any(core(stem(e.relative)) for dataset in datasets for e in dataset.entries)
    one_each &= all(dataset.entries for dataset in datasets)  # as 7/image.jpg and 7/mask.png
    one_yaml = folder.settings() and {dataset.format for dataset in datasets} == {"YOLO"}
    if all(map(folder_split, inner)) or folder.legends() or one_yaml or one_each:
        return [_joined(folder, datasets)]
    return [replace(datasets[0], name=folder_name(folder))] if len(datasets) == 1 else datasets


def _copies(folder: Folder, inner: dict[str, list[Dataset]]) -> dict[str, str]:
    """Return the inner data sets that are predictions, or old copies of photos here, and why."""
    chosen = (*folder.given_masks, *folder.given_photos)
    copies = {}
    for dataset in (dataset for found in inner.values() for dataset in found):
        parts = dataset.root.relative_to(folder.path).parts
        at = next((n for n, p in enumerate(parts, 1) if says(p, PREDICTION_WORDS | OLD_WORDS)), 0)
        if not at:
            continue
        name = "/".join(parts[:at])
        inside = [file for file in folder.likely_photos if file.startswith(f"{name}/")]
        outside = [file for file in folder.pictures if not file.startswith(f"{name}/")]
        if not outside or any(file.startswith(f"{name}/") for file in chosen):
            continue
        if says(parts[at - 1], PREDICTION_WORDS):
            copies[name] = "named as predictions"
        elif _identities(folder.path, outside) & _identities(folder.path, inside):
            copies[name] = "an old copy of the photos beside it"
    return copies


def _is_aside(name: str, child: Folder) -> bool:
    """Say whether a folder beside data sets holds predictions or by-products, and no photos."""
    if child.given_photos or not says(name, ASIDE_WORDS):
        return False
    return says(name, PREDICTION_WORDS) or {*map(suffix, child.pictures)}.isdisjoint(JPEG_SUFFIXES)


def _identities(root: Path, files: Sequence[str]) -> set[tuple[str, int]]:
    paths = (root / file for file in files)
    return {(path.name, path.stat().st_size) for path in paths if path.is_file()}


def _is_half(name: str, datasets: list[Dataset]) -> bool:
    """Say whether a folder may hold only the photos or only the annotations of a data set."""
    photos = [entry.relative for dataset in datasets for entry in dataset.entries]
    if len(datasets) == 1 and not strip_generic_words(name):
        return not any(lies_in(photo, PHOTO_WORDS) for photo in photos)
    has_own_photos = any(dataset.format == UNREADABLE for dataset in datasets)
    return set(map(suffix, photos)) <= {".json"} and not has_own_photos


def _joined(folder: Folder, parts: list[Dataset]) -> Dataset:
    """Make one data set of its splits, or of folders that share a legend."""
    entries = [
        replace(entry, relative=entry.path.relative_to(folder.path).as_posix())
        for part in parts
        for entry in part.entries
    ]
    by_part = defaultdict(list)
    for decision in dict.fromkeys(decision for part in parts for decision in part.decisions):
        by_part[decision.part].append(decision)
    return Dataset(
        folder_name(folder),
        " and ".join(sorted({part.format for part in parts} - {PLAIN})) or PLAIN,
        folder.path,
        _sharing_labels(entries, folder.classes),
        [cause for part in parts for cause in part.skipped],
        list(dict.fromkeys(note for part in parts for note in part.notes)),
        [decision for alike in by_part.values() for decision in alike],
        frozenset().union(*(part.used for part in parts)),
        {path: reason for part in parts for path, reason in part.passed_over.items()},
        next((part.question for part in parts if part.question), None),
        shared_legend(parts),
    )


def _sharing_labels(entries: list[Entry], classes: Classes) -> list[Entry]:
    """Count a label that is drawn in one part of a data set as looked for in the others."""
    in_use = {entry.annotation.labels_in_use for entry in entries if entry.annotation}
    labels = {name for each in in_use for name in each or ()}
    names = frozenset(filter(is_class, (classes.renaming.get(name, name) for name in labels)))
    return [
        replace(entry, annotation=replace(drawn, draw=partial(_looking_for, names, drawn)))
        if (drawn := entry.annotation) and drawn.labels_in_use is not None
        else entry
        for entry in entries
    ]


def _looking_for(names: frozenset[str], annotation: Annotation, canvas: Canvas) -> Mask:
    mask = annotation.draw(canvas)
    return replace(mask, looked_for=mask.looked_for | names)
