"""Data sets whose masks are files: one mask for each photo, or one for each photo and class."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from posixpath import commonpath, dirname

import cv2
import numpy as np

from ...arrays import SizeWH
from ...errors import InputError
from ...masks.legend import DEFAULT_CLASSES, OTHER_NAME, UNKNOWN_NAME, class_name
from ...masks.mask import Mask
from ..dataset import Annotation, Found, some
from ..detect.folder import Folder
from ..detect.names import ASIDE_WORDS, lies_in, splits, suffix
from ..detect.pairing import Pair, Photos
from ..detect.sorting import sort_pictures
from ..legends.class_files import Classes
from ..legends.published import LAYOUTS, Layout, read_legend
from ..placing import same_shape
from ..rasters.files import read_raster
from ..rasters.meanings import by_legend, inside, unnamed
from ..rasters.shapes import gathered
from ..renaming import rename

_NO_CLASS = re.compile(r".{0,2}|[\d\W]+|colou?r\w*|rgb|gr[ae]y|npy|index\w*|targets?|alpha|maps?")


def find(folder: Folder) -> Found | None:
    """Find mask files and their photos, in a published layout or in any other."""
    layout, photos, masks = _sorted_files(folder)
    if not masks:
        return None
    pairs = Photos(photos).pair_all(masks, {*DEFAULT_CLASSES, *folder.classes.renaming})
    if not any(pair.photos for pair in pairs):
        return None
    found = Found(layout.name if layout else "mask images")
    found.not_photos = set(folder.pictures).difference(photos)
    by_photo: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        if len(pair.photos) == 1:
            by_photo[pair.photos[0]].append(pair)
        else:
            cause = f"could be the mask of {some(pair.photos)}" if pair.photos else "has no photo"
            found.skipped.append(f"{folder.path / pair.mask}: this mask {cause}")
    legend = find_legend(folder, masks)
    tags = {pair.tag for pairs in by_photo.values() for pair in pairs}
    if layout is None and _name_classes(tags, legend):
        _add_by_class(found, folder, by_photo)
    else:
        _add_by_legend(found, folder, by_photo, layout.complete(legend) if layout else legend)
        if layout is LAYOUTS[0] and not legend.names:
            found.notes.append("No legend was found, so the classes are the 20 of Pascal VOC.")
    if unused := sorted(found.not_photos.difference(masks)):
        found.notes.append(f"Passed over, as neither photos nor their masks: {some(unused, 3)}.")
    return found


def find_legend(folder: Folder, masks: list[str]) -> Classes:
    """Return the user's legend, else the one that lies closest to the masks, else an empty one.

    The user's renaming is not part of it: that applies to every format alike.
    """
    if folder.classes.names:
        return replace(folder.classes, renaming={}, may_contain={})
    place = commonpath(list({dirname(mask) for mask in masks}))
    places = [*(p.as_posix() for p in (Path(place), *Path(place).parents) if p.name), ""]
    paths = [path for place in places for path in folder.legends(place)]
    paths += folder.legends_above
    if paths:
        return read_legend(paths[0])
    for file in folder.files:  # a table under a name of the user's own
        if "/" not in file and suffix(file) in (".csv", ".tsv"):
            with suppress(InputError):
                if (classes := read_legend(folder.path / file)).names & {
                    *DEFAULT_CLASSES,
                    OTHER_NAME,
                }:
                    return classes
    return Classes()


def _sorted_files(folder: Folder) -> tuple[Layout | None, list[str], list[str]]:
    for layout in LAYOUTS:
        if masks := [file for file in folder.files if layout.masks.fullmatch(file)]:
            photos = [file for file in folder.pictures if layout.photos.fullmatch(file)]
            # Without their photos, neither the masks nor their by-products may stand in.
            others = [] if photos else sort_pictures(folder)[0]
            others = [
                f for f in others if not (layout.masks.fullmatch(f) or lies_in(f, ASIDE_WORDS))
            ]
            return layout, photos or others, masks
    return None, *sort_pictures(folder)


def _name_classes(tags: set[str], legend: Classes) -> bool:
    """Say whether the folders or suffixes of the masks are their classes."""
    names = set(map(class_name, tags))
    if all(map(splits, names)):
        return False
    if legend.names:
        return names <= legend.names and len(legend.names - {OTHER_NAME, UNKNOWN_NAME}) > 1
    return not any(_NO_CLASS.fullmatch(name) for name in names)


def _add_by_class(found: Found, folder: Folder, by_photo: dict[str, list[Pair]]) -> None:
    found.format = "one mask for each class"
    found.classes = {class_name(pair.tag) for pairs in by_photo.values() for pair in pairs}
    for photo, pairs in by_photo.items():
        files = [(class_name(pair.tag), folder.path / pair.mask) for pair in pairs]
        found.annotations[photo] = Annotation(str(files[0][1]), partial(_draw_by_class, files))


def _draw_by_class(files: list[tuple[str, Path]], photo_wh: SizeWH) -> Mask:
    # Named classes come last, so that a mask of the background wipes none of them.
    files = sorted(files, key=lambda file: file[0] not in (OTHER_NAME, UNKNOWN_NAME))
    layers = [inside(read_raster(path), str(path)) for _, path in files]
    height, width = max(layer.shape for layer in layers)
    for at, (layer, (_, path)) in enumerate(zip(layers, files, strict=True)):
        if not same_shape((layer.shape[1], layer.shape[0]), (width, height)):
            raise InputError(f"{path}: its shape differs from that of the photo's other masks")
        exact = cv2.INTER_NEAREST_EXACT
        layers[at] = cv2.resize(layer.view(np.uint8), (width, height), interpolation=exact) > 0
    names = [name for name, _ in files]
    return gathered(zip(names, layers, strict=True), (width, height), names)


def _add_by_legend(
    found: Found, folder: Folder, by_photo: dict[str, list[Pair]], legend: Classes
) -> None:
    paths = {}
    for photo, pairs in by_photo.items():
        plain = [pair for pair in pairs if not pair.tag] or pairs
        if len(plain) == 1:
            paths[photo] = folder.path / plain[0].mask
        else:
            masks = some([pair.mask for pair in plain])
            found.skipped.append(f"{folder.path / photo}: has several masks ({masks}); keep one")
    if paths and not legend.names:
        found.classes = _unnamed_classes(list(paths.values()))
        if not folder.unnamed:
            raise InputError(
                f"{folder.path}: the masks hold {some(found.classes, 8)}, but no legend says what "
                "these are. Add classes.csv, or give --classes FILE, with rows such as `255,sky`."
            )
    else:
        found.classes = legend.names
    for photo, path in paths.items():
        draw = partial(_draw_by_legend, path, legend, frozenset(found.classes))
        found.annotations[photo] = Annotation(str(path), draw)


def _unnamed_classes(paths: list[Path]) -> list[str]:
    names: set[str] = set()
    for path in paths[:: len(paths) // 40 + 1]:
        with suppress(InputError):
            names |= unnamed(read_raster(path), str(path)).looked_for
    return sorted(names, key=lambda name: (len(name), name))


def _draw_by_legend(path: Path, legend: Classes, seen: frozenset[str], photo_wh: SizeWH) -> Mask:
    if legend.names:
        mask = by_legend(read_raster(path), legend, str(path))
        return rename(mask, legend.renaming, legend.may_contain)
    mask = unnamed(read_raster(path), str(path))
    return replace(mask, looked_for=mask.looked_for | seen)
