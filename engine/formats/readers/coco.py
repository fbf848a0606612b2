"""COCO: polygons, run lengths as numbers or as text, and panoptic pictures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Bools, SizeWH
from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME
from ...masks.mask import Mask
from ..dataset import Annotation, Found, blaming, label, some
from ..detect.folder import Folder, Lookup, read_json
from ..detect.names import splits, stem, suffix
from ..rasters.files import colours_of, distinct, read_raster
from ..rasters.shapes import Layer, filled, frame_size, from_runs, gathered


@dataclass(frozen=True)
class _Listing:
    """What one JSON file says about one photo."""

    name: str
    splits: frozenset[str]
    size: tuple[Any, Any]
    categories: dict[str, str]
    annotations: list[dict[str, Any]]
    panoptic: Path | None = None


def find(folder: Folder) -> Found | None:
    """Find the photos that COCO files list. Several files about one photo add up."""
    files = [file for file in folder.json_files("coco") if "person_keypoints" not in file]
    if not files or not folder.photos:
        return None
    found = Found("COCO")
    listings: dict[str, list[_Listing]] = defaultdict(list)
    pngs = Lookup(file for file in folder.pictures if suffix(file) == ".png")
    for file in files:
        try:
            with blaming(folder.path / file):
                for photo, listing in _listings(folder, file, pngs, found):
                    listings[photo].append(listing)
        except InputError as error:
            found.skipped.append(str(error))
    for photo, own in listings.items():
        # Where train.json and val.json both list a 1.jpg, val/1.jpg is only the latter's.
        own = [each for each in own if not each.splits or each.splits & splits(photo)] or own
        found.annotations[photo] = Annotation(own[0].name, partial(_draw, own))
    categories = {id(each.categories): each.categories for own in listings.values() for each in own}
    found.classes = {name for names in categories.values() for name in names.values()}
    return found if listings or found.skipped else None


def _listings(
    folder: Folder, file: str, pngs: Lookup, found: Found
) -> Iterator[tuple[str, _Listing]]:
    path = folder.path / file
    document = read_json(path)
    categories = {str(each["id"]): label(each["name"]) for each in document["categories"]}
    by_image, pictures = defaultdict(list), {}
    for annotation in document["annotations"]:
        by_image[str(annotation["image_id"])].append(annotation)
        if "segments_info" in annotation:
            picture = pngs.find(f"{stem(file)}/{annotation['file_name']}", file)
            pictures[str(annotation["image_id"])] = picture
    found.not_photos.update(filter(None, pictures.values()))
    photos = folder.photos
    if pictures:
        photos = Lookup(each for each in folder.pictures if each not in found.not_photos)
    boxes = sum(_is_box(each) for each in document["annotations"])
    if boxes and boxes == len(document["annotations"]):
        raise InputError(f"{path}: holds only boxes, which are no masks")
    missing, claims = [], defaultdict(list)
    for image in document["images"]:
        reference = image.get("file_name") or image["coco_url"]
        try:
            photo = photos.find(reference, file)
        except InputError as error:
            found.skipped.append(str(error))
            continue
        if photo is None:
            missing.append(reference)
        else:
            claims[photo].append((reference, image))
    for photo, claimants in claims.items():
        image = _claimant(photo, claimants)
        if image is None:
            found.skipped.append(f"{path}: lists {photo} more than once, so it gets no mask")
            continue
        picture = pictures.get(str(image["id"]))
        size = image.get("width"), image.get("height")
        own = by_image.get(str(image["id"]), [])
        panoptic = folder.path / picture if picture else None
        yield photo, _Listing(f"{path}, {photo}", splits(file), size, categories, own, panoptic)
    if missing:
        found.notes.append(f"{file} lists photos that are not there: {some(missing, 3)}.")
    if unlisted := sorted(by_image.keys() - {str(image["id"]) for image in document["images"]}):
        found.notes.append(f"{file} annotates images that it does not list: {some(unlisted, 3)}.")
    if boxes:
        found.notes.append(f"{file} has {boxes} boxes without a mask; their pixels are unknown.")


def _claimant(photo: str, claimants: list[tuple[str, Any]]) -> Any:
    """Choose among listed images, such as ``a/1.jpg`` and ``b/1.jpg``, that found one photo."""
    if len(claimants) > 1:
        claimants = [
            (reference, image)
            for reference, image in claimants
            if f"/{photo}".endswith("/" + reference.replace("\\", "/").removeprefix("./"))
        ]
    return claimants[0][1] if len(claimants) == 1 else None


def _is_box(annotation: dict[str, Any]) -> bool:
    segmentation = annotation.get("segmentation") or [[]]
    is_empty = isinstance(segmentation, list) and not any(map(np.size, segmentation))
    return is_empty and "segments_info" not in annotation


def _draw(listings: list[_Listing], photo_wh: SizeWH) -> Mask:
    size_wh = frame_size(*listings[0].size, photo_wh)

    def layers() -> Iterator[Layer]:
        for listing in listings:  # first, so that whatever is marked there stays known
            for box in filter(_is_box, listing.annotations):
                left, top, width, height = box["bbox"]
                right, bottom = left + width, top + height
                corners = [left, top, right, top, right, bottom, left, bottom]
                yield UNKNOWN_NAME, filled([corners], size_wh)
        for listing in sorted(listings, key=lambda listing: listing.panoptic is None):
            with blaming(listing.name):
                if frame_size(*listing.size, photo_wh) != size_wh:
                    raise ValueError("another file gives the photo another size")
                yield from _layers(listing, size_wh)

    looked_for = {name for listing in listings for name in listing.categories.values()}
    return gathered(layers(), size_wh, looked_for)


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
    category = str(annotation["category_id"])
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
    for name, own in sorted(by_class.items()):
        yield name, np.isin(colours, own, kind="sort")
