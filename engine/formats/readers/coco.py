"""COCO: polygons, run lengths as numbers or as text, and panoptic pictures."""

import glob
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Bools, SizeWH
from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME
from ...masks.mask import Mask
from ..choices import AmbiguityError, Choices, MaskFrame, Unannotated
from ..dataset import Annotation, Found, blaming, label, some
from ..detect.folder import Folder
from ..detect.lookup import Lookup, listed_photos
from ..detect.names import file_split, most_held_back, stem, suffix
from ..detect.versions import check_files
from ..documents import read_json
from ..placing import Canvas
from ..rasters.files import colours_of, distinct, read_raster
from ..rasters.shapes import (
    Layer,
    box,
    drawing_size,
    filled,
    from_runs,
    gathered,
    placed,
    stated_size,
)
from ..sidecar import SIDECAR
from .common import HAS_SCORES, ONLY_BOXES, keeps_unannotated

_LABEL_STUDIO, _CVAT = "Label Studio", "CVAT"


@dataclass(frozen=True)
class _File:
    """What holds for a whole JSON file. `tool` is the one that exported it, if that shows."""

    categories: dict[str, str]
    used_classes: frozenset[str]
    is_panoptic: bool
    tool: str | None


@dataclass(frozen=True)
class _Listing:
    """What one JSON file says about one photo."""

    name: str
    file: _File
    size: tuple[Any, Any]
    annotations: list[dict[str, Any]]
    panoptic: Path | None = None

    @property
    def categories(self) -> dict[str, str]:
        return self.file.categories


def find(folder: Folder) -> Found | None:
    """Find the photos that COCO files list. Files about different classes of a photo add up."""
    files = folder.truth(folder.documents("coco"))
    if not files or not folder.likely_photos:
        return None
    found = Found("COCO")
    lookup = Lookup(folder.likely_photos, folder.choices.pair_by)
    by_file: dict[str, dict[str, _Listing]] = {}
    for file in files:
        with found.reading(folder.path, file):
            document = read_json(folder.path / file)
            if reason := _not_masks(folder, file, document["annotations"]):
                found.passed_over[file] = reason
            else:
                by_file[file] = dict(_listings(folder, lookup, file, document, found))
    check_files(folder, by_file, lambda a, b, photo: _clash(by_file[a][photo], by_file[b][photo]))
    exported = SIDECAR in folder.files
    files_of = defaultdict(list)
    for file, listings in by_file.items():
        for photo in listings:
            files_of[photo].append(file)
    for photo, names in files_of.items():
        parts = [by_file[name][photo] for name in names]
        frame: MaskFrame | None = "upright" if parts[0].file.tool or exported else None
        size = partial(_stated, parts[0])
        split = most_held_back(map(file_split, names))
        found.annotations[photo] = Annotation(
            parts[0].name, partial(_draw, parts), size, frame, split=split
        )
    kinds = [next(iter(listings.values())).file for listings in by_file.values() if listings]
    found.classes = {name for kind in kinds for name in kind.categories.values()}
    found.decide("legend", "the files' categories", "the format says so")
    if not found.annotations:
        boxed = [file for file, reason in found.passed_over.items() if reason == ONLY_BOXES]
        found.skipped += [f"{folder.path / file}: {found.passed_over.pop(file)}" for file in boxed]
    return found


def _not_masks(folder: Folder, file: str, annotations: list[dict[str, Any]]) -> str | None:
    """Say why a file that has COCO's keys holds no true masks."""
    chosen = bool(folder.given_masks)
    if "person_keypoints" in file and not chosen:
        return "holds key points, not masks"
    if not annotations:
        return None
    if all("caption" in each for each in annotations):
        return "holds captions, not masks"
    if all(map(_is_box, annotations)):
        return ONLY_BOXES
    scores = {each.get("score", each.get("confidence")) for each in annotations}
    if chosen or scores <= {None, 0, 1}:
        return None
    if None not in scores:
        return HAS_SCORES
    path = glob.escape(folder.prefix + file)
    every = [glob.escape(folder.prefix + each) for each in folder.truth(folder.documents("coco"))]
    raise AmbiguityError(
        f"{folder.path / file}: some of its annotations have scores, as predictions do. "
        "Are they the truth?",
        {"read them all": Choices(masks=every), "leave it out": Choices(exclude=[path])},
    )


def _id(value: Any) -> str:
    """Spell an id one way, whether it is written as 7, 7.0 or "7"."""
    return str(value).removesuffix(".0")


def _check_ids(records: list[dict[str, Any]], key: str) -> None:
    names: dict[str, Any] = {}
    for each in records:
        if (first := names.setdefault(_id(each["id"]), each.get(key))) != each.get(key):
            raise ValueError(f"{first} and {each.get(key)} have the same id, {each['id']}")


def _describe(document: dict[str, Any]) -> _File:
    annotations = document["annotations"]
    _check_ids(document["images"], "file_name")
    _check_ids(document["categories"], "name")
    parts = [part for each in annotations for part in each.get("segments_info", [each])]
    used = {_id(part.get("category_id")) for part in parts}
    groups = {each.get("supercategory") for each in document["categories"]}
    categories = {
        _id(each["id"]): label(each["name"])
        for each in document["categories"]
        # Roboflow adds a category that only groups the others.
        if _id(each["id"]) in used
        or not (each.get("supercategory") == "none" and each["name"] in groups)
    }
    info, tool = document.get("info"), None
    if isinstance(info, dict) and info.get("contributor") == _LABEL_STUDIO:
        tool = _LABEL_STUDIO
    elif annotations and "occluded" in (annotations[0].get("attributes") or ()):
        tool = _CVAT
    names = frozenset(categories[key] for key in used & categories.keys())
    return _File(categories, names, any("segments_info" in each for each in annotations), tool)


def _listings(
    folder: Folder, lookup: Lookup, file: str, document: dict[str, Any], found: Found
) -> Iterator[tuple[str, _Listing]]:
    path, kind = folder.path / file, _describe(document)
    by_image = defaultdict(list)
    for annotation in document["annotations"]:
        by_image[_id(annotation["image_id"])].append(annotation)
    pictures = _panoptic_pictures(folder, file, document["annotations"]) if kind.is_panoptic else {}
    if pictures:
        found.not_photos.update(pictures.values())
        found.used.update(pictures.values())
        photos = set(folder.given_photos or folder.pictures) - found.not_photos
        lookup = Lookup(sorted(photos), folder.choices.pair_by)
    images = defaultdict(list)
    for image in document["images"]:
        images[image.get("file_name") or image["coco_url"]].append(image)
    paired = listed_photos(folder, lookup, file, images, found)
    bare = [each for each in paired if not any(_id(i["id"]) in by_image for i in images[each])]
    # These tools list every task, whether or not anybody has looked at it.
    lister = kind.tool
    if not by_image and SIDECAR not in folder.files:  # as COCO's image_info_test2017.json
        lister = "a file without annotations"
    usual: Unannotated = "unlabelled" if lister else "empty"
    keep = keeps_unannotated(folder, found, file, [paired[each] for each in bare], usual, lister)
    for reference, photo in paired.items():
        annotated = [image for image in images[reference] if _id(image["id"]) in by_image]
        if len(annotated) > 1 and kind.tool != _LABEL_STUDIO:  # which lists the latest first
            found.skipped.append(f"{path}: lists {photo} more than once, so it gets no mask")
        elif annotated or keep:
            image = (annotated or images[reference])[0]
            key, size = _id(image["id"]), (image.get("width"), image.get("height"))
            panoptic = folder.path / pictures[key] if key in pictures else None
            yield photo, _Listing(f"{path}, {photo}", kind, size, by_image.get(key, []), panoptic)
    if unlisted := sorted(by_image.keys() - {_id(image["id"]) for image in document["images"]}):
        found.notes.append(f"{file}: annotates images that it does not list: {some(unlisted, 3)}.")
    if boxes := sum(map(_is_box, document["annotations"])):
        found.notes.append(
            f"{file}: has boxes without a mask ({boxes:,}), whose pixels are unknown."
        )


def _panoptic_pictures(folder: Folder, file: str, annotations: list[Any]) -> dict[str, str]:
    """Return the picture of each image id. It lies in a folder that is named like `file`."""
    panoptic = [annotation for annotation in annotations if "segments_info" in annotation]
    pngs = Lookup(each for each in folder.pictures if suffix(each) == ".png")
    pictures = {}
    for annotation in panoptic:
        name = annotation["file_name"]
        named = pngs.find(f"{stem(file)}/{name}", file) or pngs.find(name, file)
        if len(named) == 1:
            pictures[_id(annotation["image_id"])] = named[0]
    return pictures


def _clash(one: _Listing, other: _Listing) -> bool:
    """Say whether two files mark the same classes of a photo, and differently."""
    if one.file.is_panoptic != other.file.is_panoptic:  # COCO publishes both, to be used together
        return False
    if not one.file.used_classes & other.file.used_classes:
        return False
    return _content(one) != _content(other)


def _content(listing: _Listing) -> set[tuple[str, ...]]:
    with np.printoptions(threshold=2**31):
        return {
            (
                listing.categories.get(_id(each.get("category_id")), ""),
                str(each.get("segmentation") or each.get("segments_info") or each.get("bbox")),
            )
            for each in listing.annotations
        }


def _is_box(annotation: dict[str, Any]) -> bool:
    segmentation = annotation.get("segmentation") or [[]]
    is_empty = isinstance(segmentation, list) and not any(map(np.size, segmentation))
    return is_empty and "segments_info" not in annotation


def _stated(listing: _Listing) -> SizeWH | None:
    return None if listing.file.tool == _LABEL_STUDIO else stated_size(*listing.size)


def _draw(listings: list[_Listing], canvas: Canvas) -> Mask:
    listings = [_rescaled(each, canvas) for each in listings]
    size_wh = drawing_size(stated_size(*listings[0].size), canvas)

    def layers() -> Iterator[Layer]:
        for listing in listings:  # first, so that whatever is marked there stays known
            for each in filter(_is_box, listing.annotations):
                left, top, width, height = each["bbox"]
                yield UNKNOWN_NAME, filled([box(left, top, left + width, top + height)], size_wh)
        for listing in sorted(listings, key=lambda listing: listing.panoptic is None):
            with blaming(listing.name):
                if drawing_size(stated_size(*listing.size), canvas) != size_wh:
                    raise ValueError("another file gives the photo another size")
                yield from _layers(listing, size_wh)

    looked_for = {name for listing in listings for name in listing.categories.values()}
    return placed(gathered(layers(), size_wh, looked_for), canvas)


def _rescaled(listing: _Listing, canvas: Canvas) -> _Listing:
    """Undo Label Studio's scaling of polygons, drawn on the upright photo, by the stored size."""
    if listing.file.tool != _LABEL_STUDIO or canvas.photo.orientation < 5:
        return listing
    stated_wh = stated_size(*listing.size)
    width, height = canvas.size_wh()
    if stated_wh is None or (stated_wh[0] > stated_wh[1]) == (width > height):
        return listing
    scale = np.divide(stated_wh[::-1], stated_wh)
    annotations = [
        {**each, "segmentation": [(np.reshape(xy, (-1, 2)) * scale).ravel() for xy in outlines]}
        if isinstance(outlines := each.get("segmentation"), list)
        else each
        for each in listing.annotations
    ]
    return replace(listing, size=stated_wh[::-1], annotations=annotations)


def _layers(listing: _Listing, size_wh: SizeWH) -> Iterator[Layer]:
    by_class = defaultdict(list)
    for annotation in listing.annotations:
        if "segments_info" in annotation:
            yield from _panoptic_layers(listing, annotation, size_wh)
        elif not _is_box(annotation):
            by_class[_class_of(annotation, listing)].append(annotation["segmentation"])
    # COCO has no order of drawing, so the background must wipe nothing.
    for name in sorted(by_class, key=lambda name: (name not in (OTHER_NAME, UNKNOWN_NAME), name)):
        yield name, _area(by_class[name], size_wh)


def _area(segmentations: list[Any], size_wh: SizeWH) -> Bools:
    polygons: list[Any] = []
    runs = []
    for segmentation in segmentations:
        if isinstance(segmentation, dict):
            runs.append(segmentation)
        else:  # some tools leave out the outer list
            polygons += segmentation if np.ndim(segmentation[0]) else [segmentation]
    area = filled(polygons, size_wh)
    for encoded in runs:
        if list(encoded["size"]) != [size_wh[1], size_wh[0]]:
            raise ValueError(f"a mask of size {encoded['size']} is not that of its image")
        area |= from_runs(encoded["counts"], size_wh)
    return area


def _class_of(annotation: dict[str, Any], listing: _Listing) -> str:
    category = _id(annotation["category_id"])
    if annotation.get("ignore") == 1:
        return UNKNOWN_NAME
    if category not in listing.categories:
        raise InputError(f"{listing.name}: category {category} is not among the categories")
    return listing.categories[category]


def _panoptic_layers(
    listing: _Listing, annotation: dict[str, Any], size_wh: SizeWH
) -> Iterator[Layer]:
    if listing.panoptic is None:
        raise InputError(f"{listing.name}: its mask, {annotation['file_name']}, is not there")
    raster = read_raster(listing.panoptic)
    if raster.values.shape != size_wh[::-1]:
        raise InputError(f"{listing.panoptic}: its size is not that of its image")
    colours = colours_of(raster)
    names = {0: UNKNOWN_NAME}
    for segment in annotation["segments_info"]:  # an id has red as its lowest byte
        names[int.from_bytes(segment["id"].to_bytes(3, "little"))] = _class_of(segment, listing)
    by_class = defaultdict(list)
    for colour in distinct(colours):
        if colour not in names:
            raise InputError(f"{listing.panoptic}: colour #{colour:06x} is not a listed segment")
        by_class[names[colour]].append(colour)
    for name, segments in sorted(by_class.items()):
        yield name, np.isin(colours, segments, kind="sort")
