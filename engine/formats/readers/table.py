"""The table of readers, and reading one folder with them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...errors import InputError
from ...masks.mask import Mask
from ...photos.pictures import read_bytes
from ..choices import AmbiguityError, FormatName
from ..dataset import Annotation, Dataset, Entry, Found, some
from ..detect.agreement import require_agreement
from ..detect.folder import Folder
from ..detect.names import (
    ASIDE_WORDS,
    JPEG_SUFFIXES,
    PREDICTION_WORDS,
    lies_in,
    mentions,
    suffix,
)
from ..detect.sorting import lone_masks, sort_pictures
from ..legends.class_files import Classes
from ..placing import Canvas
from ..renaming import rename
from . import ade20k, cityscapes, coco, cvat, label_studio, labelme, mask_files, yolo

Reader = Callable[[Folder], Found | None]

READERS: Mapping[FormatName, Reader] = {
    "coco": coco.find,
    "labelme": labelme.find,
    "label-studio": label_studio.find,
    "cvat": cvat.find,
    "yolo": yolo.find,
    "ade20k": ade20k.find,
    "cityscapes": cityscapes.find,
    "masks": mask_files.find,
}
"""Each format's way of finding its annotations in a folder. Where they agree, the first is read."""

PLAIN = "photos"
UNREADABLE = "unreadable"
_LAYOUTS = ("ade20k", "cityscapes")  # mask files, which the general reader must not read again


def read_folder(folder: Folder) -> Dataset | None:
    """Plan `folder` as one data set. None if it has neither annotations nor faulty ones."""
    try:
        found = _find(folder)
    except AmbiguityError as question:
        return Dataset(folder_name(folder), UNREADABLE, folder.path, [], question=question)
    except InputError as error:
        return Dataset(folder_name(folder), UNREADABLE, folder.path, [], [str(error)])
    has_masks = found.annotations or found.segmentations or found.not_photos
    return _dataset(folder, found) if has_masks or found.skipped else None


def plain_folder(folder: Folder) -> Dataset:
    """Plan a folder in which no annotation found its photo."""
    found = Found(PLAIN)
    if folder.choices.read_as == "photos":
        return _dataset(folder, found)
    with suppress(InputError):
        found = replace(_find(folder), format=PLAIN, decisions=[])
    lacking = {note.partition(": lists photos that")[0] for note in found.notes}
    for file in folder.truth(folder.documents()):
        if file in lacking or file not in found.used:
            found.skipped.append(f"{folder.path / file}: none of its photos is in {folder.path}")
            found.used.add(file)
        elif file not in found.passed_over:
            found.notes.append(f"{file}: annotates none of the photos.")
    masks = set() if folder.given_photos else lone_masks(folder)
    if masks and len(masks) == len(folder.pictures):
        found.skipped.append(
            f"{folder.path}: holds masks, but not their photos. Import a folder that holds both."
        )
    else:
        found.skipped += [f"{folder.path / file}: this mask has no photo" for file in sorted(masks)]
    if brushed := [file for file in folder.files if label_studio.is_brush_file(file)]:
        found.skipped.append(
            f"{folder.path}: Label Studio's brush files do not name their photos "
            f"({some(brushed, 1)}). Export the project as JSON."
        )
    found.not_photos = masks.union(brushed)
    found.used |= found.not_photos
    if any(mentions(file, ASIDE_WORDS) for file in folder.pictures):
        aside = set(folder.pictures).difference(*sort_pictures(folder))
        found.not_photos |= {
            f for f in aside if suffix(f) not in JPEG_SUFFIXES or lies_in(f, PREDICTION_WORDS)
        }
    return _dataset(folder, found)


def folder_name(folder: Folder) -> str:
    """Return what a data set in `folder` is called."""
    path = folder.path
    return (path.name if path.name not in ("", "..") else path.resolve().name) or PLAIN


def _find(folder: Folder) -> Found:
    """Gather what every reader finds. Later formats fill in the photos that still lack a mask."""
    chosen = folder.choices.read_as
    chosen = "masks" if chosen in ("class-masks", "regions", "voc") else chosen
    found = Found(PLAIN)
    first: FormatName | None = None
    for name, find in READERS.items():
        if chosen not in (None, name) or first in _LAYOUTS:
            continue
        if first is None:
            more = find(folder)
            if more and (more.annotations or more.segmentations or more.not_photos):
                first, found = name, _with_remarks(more, found)
            elif more:
                found = _with_remarks(found, more)
            continue
        rest = replace(folder, files=[file for file in folder.files if file not in found.used])
        try:
            more = find(rest)
        except InputError as error:
            bare = set(folder.likely_photos) - found.not_photos - found.annotations.keys()
            found.notes += [f"Not read: {error}"] if bare else []
            continue
        if more and more.annotations:
            require_agreement(folder, {first: found, name: more})
            _complete(found, more)
        elif more:
            found.passed_over |= more.passed_over
    return found


def _with_remarks(found: Found, other: Found) -> Found:
    """Add what a reader that found no masks has to say."""
    found.skipped += other.skipped
    found.notes += other.notes
    found.used |= other.used
    found.passed_over |= other.passed_over
    return found


def _complete(found: Found, more: Found) -> None:
    found.not_photos |= more.not_photos
    if added := more.annotations.keys() - found.annotations.keys() - found.not_photos:
        found.format += f" and {more.format}"
        found.classes = {*found.classes, *more.classes}
        found.annotations |= {photo: more.annotations[photo] for photo in added}
        found.decisions += more.decisions
        _with_remarks(found, more)
    else:
        found.passed_over |= dict.fromkeys(
            more.used, f"the same photos' masks are in {found.format}"
        )


def _dataset(folder: Folder, found: Found) -> Dataset:
    classes, not_photos = folder.classes, found.not_photos
    if folder.given_photos:
        not_photos = set(folder.pictures).difference(folder.given_photos)
    elif found.annotations and set(folder.pictures) - not_photos - found.annotations.keys():
        not_photos = not_photos | set(folder.pictures).difference(sort_pictures(folder)[0])
    entries = []
    for file in [*folder.pictures, *found.embedded]:
        annotation = found.annotations.get(file)
        if annotation and (classes.renaming or classes.may_contain):
            annotation = replace(annotation, draw=partial(_renamed, annotation, classes))
        if annotation or file not in not_photos:
            read_file, regions = found.embedded.get(file, read_bytes), found.segmentations.get(file)
            entries.append(Entry(folder.path / file, file, annotation, read_file, None, regions))
    notes = list(found.notes)
    if found.classes and (absent := sorted(classes.renaming.keys() - {*found.classes})):
        notes.append(f"Not classes of this data set, so not renamed: {some(absent)}.")
    faults = {} if folder.choices.read_as == "photos" else folder.unreadable_documents()
    used = found.used.union(faults).difference(found.passed_over)
    return Dataset(
        folder_name(folder),
        found.format,
        folder.path,
        entries,
        [*found.skipped, *faults.values()],
        notes,
        list(dict.fromkeys(found.decisions)),
        frozenset(folder.path / file for file in used),
        {folder.path / file: reason for file, reason in found.passed_over.items()},
        legend=found.legend,
    )


def _renamed(annotation: Annotation, classes: Classes, canvas: Canvas) -> Mask:
    return rename(annotation.draw(canvas), classes.renaming, classes.may_contain)
