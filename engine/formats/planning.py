"""The table of formats, and finding the data sets at a path."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from posixpath import dirname

from ..arrays import SizeWH
from ..errors import InputError
from ..masks.mask import Mask
from ..photos.batch import PHOTO_SUFFIXES, walk
from ..photos.pictures import read_bytes
from .dataset import Annotation, Dataset, Entry, Found, some
from .detect.folder import Folder
from .detect.names import (
    MASK_WORDS,
    PHOTO_WORDS,
    core,
    lies_in,
    says,
    splits,
    stem,
    suffix,
    telling,
)
from .detect.siblings import folder_of
from .detect.sorting import lone_masks, sort_pictures
from .legends.class_files import Classes
from .legends.published import read_legend
from .rasters.meanings import UNNAMED_PREFIXES
from .readers import ade20k, coco, label_studio, labelme, mask_files
from .renaming import rename
from .sidecar import SIDECAR

Format = Callable[[Folder], Found | None]

FORMATS: tuple[Format, ...] = (
    coco.find,
    labelme.find,
    label_studio.find,
    ade20k.find,
    mask_files.find,
)
"""Each format's way of finding its annotations in a folder. The first to have a photo wins it."""

PLAIN = "photos"
UNREADABLE = "unreadable"
_ANNOTATION_SUFFIXES = (".json", ".xml", ".yaml", ".npy", ".npz", ".mat", ".psd")


def find_datasets(
    path: Path,
    classes_file: Path | None = None,
    *,
    unnamed: bool = False,
    beside: Sequence[Path] = (),
) -> list[Dataset]:
    """Find the data sets in a folder, or the one that a photo or an annotation file makes.

    `beside` are the other paths of its group, from `siblings.grouped`.
    Masks without a legend are refused, unless `unnamed` or the class file renames their values:
    then their classes are called ``value 255`` or ``colour #800000``.
    """
    classes = read_legend(classes_file) if classes_file else Classes()
    unnamed = unnamed or any(old.startswith(UNNAMED_PREFIXES) for old in classes.renaming)
    if path.is_dir():
        folder = folder_of([path, *beside]) if beside else Folder(path, list(walk(path)))
        folder = replace(folder, classes=classes, unnamed=unnamed)
        datasets = _annotated(folder) or [_plain(folder)]
        if folder.files and not any(dataset.entries or dataset.skipped for dataset in datasets):
            raise InputError(f"{path}: no photos were found there, only {some(folder.files, 3)}")
    else:
        datasets = [_of_file(path, beside, classes)]
    if not any(dataset.entries for dataset in datasets):
        causes = [cause for dataset in datasets for cause in dataset.skipped]
        raise InputError("\n".join(causes[:5]) or f"{path}: no photos were found there")
    return datasets


def _of_file(path: Path, beside: Sequence[Path], classes: Classes) -> Dataset:
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return Dataset(_name(path.parent), PLAIN, path.parent, [Entry(path, path.name)])
    root = path.absolute().parent
    if says(root.name, MASK_WORDS):  # annotations/ lies beside the photos
        root = root.parent
    own = path.absolute().relative_to(root).as_posix()
    folder = Folder(root, [own], classes)
    if not folder.json_files() and not folder.unreadable_json():
        raise InputError(f"{path}: not a photo, nor a COCO, LabelMe or Label Studio file")
    files = list(walk(root))
    if folder.json_files("labelme"):  # the files around it say which classes were looked for
        files = [f for f in files if suffix(f) != ".json" or dirname(f) == dirname(own)]
        dataset = _read(replace(folder, files=files), (labelme.find,))
        if dataset:
            return _narrowed(dataset, {str(each.absolute()) for each in (path, *beside)})
    folder = replace(folder, files=[own, *(f for f in files if suffix(f) in PHOTO_SUFFIXES)])
    dataset = _read(folder, FORMATS[:-1]) or _plain(folder)
    return replace(dataset, entries=[entry for entry in dataset.entries if entry.annotation])


def _narrowed(dataset: Dataset, names: set[str]) -> Dataset:
    """Keep only what the annotations of these `names` gave."""
    return replace(
        dataset,
        entries=[e for e in dataset.entries if e.annotation and e.annotation.name in names],
        skipped=[
            cause for cause in dataset.skipped if cause.partition(".json: ")[0] + ".json" in names
        ],
        notes=[],
    )


def _annotated(folder: Folder) -> list[Dataset]:
    """Return the data sets in `folder` if any has masks. An inner folder that is whole is one."""
    children = folder.children()
    inner = {name: found for name, child in children.items() if (found := _annotated(child))}
    exported = any(SIDECAR in children[name].files for name in inner)  # whole, by any name
    if not exported and all(_is_half(name, found) for name, found in inner.items()):
        whole = _read(folder)
        if whole or not inner:
            return [whole] if whole else []
    datasets = [dataset for found in inner.values() for dataset in found]
    rest = replace(folder, files=[f for f in folder.files if f.partition("/")[0] not in inner])
    if whole := _read(rest):
        datasets.append(whole)
    else:
        loose = replace(rest, files=[file for file in rest.files if "/" not in file])
        parts = [loose, *rest.children().values()]
        datasets += [plain for plain in map(_plain, parts) if plain.entries or plain.skipped]
    one_each = not any(core(stem(e.relative)) for dataset in datasets for e in dataset.entries)
    if all(map(splits, inner)) or folder.legends() or one_each:  # as 7/image.jpg and 7/mask.png
        return [_joined(folder, datasets)]
    return [replace(datasets[0], name=_name(folder.path))] if len(datasets) == 1 else datasets


def _is_half(name: str, datasets: list[Dataset]) -> bool:
    """Say whether a folder may hold only the photos or only the annotations of a data set."""
    photos = [entry.relative for dataset in datasets for entry in dataset.entries]
    if len(datasets) == 1 and not telling(name):
        return not any(lies_in(photo, PHOTO_WORDS) for photo in photos)
    return set(map(suffix, photos)) == {".json"}


def _read(folder: Folder, formats: tuple[Format, ...] = FORMATS) -> Dataset | None:
    """Read `folder` by the first format that finds masks, with what the earlier ones skipped."""
    skipped: list[str] = []
    for at, find in enumerate(formats, 1):
        try:
            found = find(folder)
        except InputError as error:
            return Dataset(_name(folder.path), UNREADABLE, folder.path, [], [*skipped, str(error)])
        skipped += found.skipped if found else []
        if found and (found.annotations or found.not_photos):
            return _dataset(
                folder, _completed(folder, replace(found, skipped=skipped), formats[at:])
            )
    return _dataset(folder, Found(PLAIN, skipped=skipped)) if skipped else None


def _completed(folder: Folder, found: Found, formats: tuple[Format, ...]) -> Found:
    """Add the masks that other `formats` have for the photos that still lack one."""
    for find in formats:
        bare = set(folder.pictures) - found.not_photos - found.annotations.keys()
        with suppress(InputError):
            more = find(folder) if bare else None
            if more and (added := bare & more.annotations.keys()):
                found.format += f" and {more.format}"
                found.classes = {*found.classes, *more.classes}
                found.annotations |= {photo: more.annotations[photo] for photo in added}
                found.not_photos |= more.not_photos
                found.skipped += more.skipped
    return found


def _plain(folder: Folder) -> Dataset:
    """Take a folder in which no annotation found its photo."""
    found = Found(PLAIN)
    for file in folder.json_files():
        found.skipped.append(f"{folder.path / file}: none of its photos is in {folder.path}")
    found.not_photos = lone_masks(folder)
    if found.not_photos and len(found.not_photos) == len(folder.pictures):
        found.skipped.append(
            f"{folder.path}: holds masks, but not their photos. Import a folder that holds both."
        )
    else:
        for file in sorted(found.not_photos):
            found.skipped.append(f"{folder.path / file}: this mask has no photo")
    if brushed := [file for file in folder.files if label_studio.is_brush_file(file)]:
        found.not_photos.update(brushed)
        found.skipped.append(
            f"{folder.path}: Label Studio's brush files do not name their photos "
            f"({some(brushed, 1)}). Export the project as JSON."
        )
    stems = set(map(stem, folder.pictures))
    unread = [
        file
        for file in folder.files
        if suffix(file) in _ANNOTATION_SUFFIXES
        or (suffix(file) == ".txt" and stem(file) in stems)  # as YOLO's labels are
    ]
    if unread and folder.pictures and not found.skipped:
        found.notes.append(
            f"No masks were found. These files are in no known format: {some(unread, 3)}."
        )
    return _dataset(folder, found)


def _dataset(folder: Folder, found: Found) -> Dataset:
    classes = folder.classes
    not_photos = found.not_photos
    if found.annotations and set(folder.pictures) - not_photos - found.annotations.keys():
        not_photos = not_photos | set(folder.pictures).difference(sort_pictures(folder)[0])
    entries = []
    for file in [*folder.pictures, *found.embedded]:
        annotation = found.annotations.get(file)
        if annotation and (classes.renaming or classes.may_contain):
            annotation = Annotation(annotation.name, partial(_renamed, annotation, classes))
        if annotation or file not in not_photos:
            read_file = found.embedded.get(file, read_bytes)
            entries.append(Entry(folder.path / file, file, annotation, read_file))
    notes = list(found.notes)
    if found.annotations and (bare := [e.relative for e in entries if not e.annotation]):
        notes.append(f"These photos have no mask: {some(bare, 3)}.")
    if found.classes and (absent := sorted(classes.renaming.keys() - {*found.classes})):
        notes.append(f"Not classes of this data set, so not renamed: {some(absent)}.")
    skipped = found.skipped + folder.unreadable_json()
    return Dataset(_name(folder.path), found.format, folder.path, entries, skipped, notes)


def _renamed(annotation: Annotation, classes: Classes, photo_wh: SizeWH) -> Mask:
    return rename(annotation.draw(photo_wh), classes.renaming, classes.may_contain)


def _joined(folder: Folder, parts: list[Dataset]) -> Dataset:
    """Make one data set of its splits, or of folders that share a legend."""
    entries = [
        replace(entry, relative=entry.path.relative_to(folder.path).as_posix())
        for part in parts
        for entry in part.entries
    ]
    return Dataset(
        _name(folder.path),
        " and ".join(sorted({part.format for part in parts} - {PLAIN})),
        folder.path,
        entries,
        [cause for part in parts for cause in part.skipped],
        list(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _name(folder: Path) -> str:
    return (folder.name if folder.name not in ("", "..") else folder.resolve().name) or PLAIN
