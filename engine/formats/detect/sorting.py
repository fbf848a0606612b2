"""Telling masks from photos in a folder of no known layout: by name, else by a look at a few."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import InputError
from ...photos.pictures import is_jpeg, open_picture, read_bytes
from ..rasters.files import ARRAY_SUFFIXES, MASK_SUFFIXES
from .folder import Folder
from .names import (
    ASIDE_WORDS,
    JPEG_SUFFIXES,
    MASK_WORDS,
    PHOTO_WORDS,
    lies_in,
    parent,
    says,
    stem,
    strip_generic_words,
    suffix,
    words,
)
from .pairing import Photos

_NO_PHOTO_WORDS = MASK_WORDS | ASIDE_WORDS
_CAMERA_SUFFIXES = (".heic", ".heif", ".hif", ".avif", ".mpo")


def sort_pictures(folder: Folder) -> tuple[list[str], list[str]]:
    """Return the photos and the masks. Predictions, overlays and the like are neither.

    What the user has said are photos or masks are so, and leave no others.
    """
    arrays = [file for file in folder.files if suffix(file) in ARRAY_SUFFIXES]
    given = [file for file in folder.given_masks if suffix(file) in MASK_SUFFIXES]
    if folder.given_photos:
        chosen = set(folder.given_photos)
        rest = [file for file in [*folder.pictures, *arrays] if file not in chosen]
        rest = [file for file in rest if not _is_aside(file)]
        return folder.given_photos, given or _masks_among(folder, rest)
    photos, masks = _sorted_by_names(folder, arrays)
    if not folder.given_masks:
        return photos, masks
    chosen = set(given)
    return [file for file in photos if file not in chosen], given


def _is_aside(file: str) -> bool:
    return lies_in(file, ASIDE_WORDS) or _is_named(file, ASIDE_WORDS)


def _masks_among(folder: Folder, files: list[str]) -> list[str]:
    """Keep the arrays, and the pictures in folders that are named or look like masks."""
    by_kind = defaultdict(list)
    for file in files:
        by_kind[parent(file), suffix(file)].append(file)
    return sorted(
        file
        for (_, ending), alike in by_kind.items()
        if ending in ARRAY_SUFFIXES
        or lies_in(alike[0], MASK_WORDS)
        or any(looks_like_mask(folder.path / each) for each in _sample(alike))
        for file in alike
    )


def _sorted_by_names(folder: Folder, arrays: list[str]) -> tuple[list[str], list[str]]:
    # A JPEG called 7_mask may well be a photo: it has to look like a mask too.
    lossless = [file for file in folder.pictures if suffix(file) not in JPEG_SUFFIXES]
    named = {file for file in lossless if _is_named(file, _NO_PHOTO_WORDS)}
    named |= in_mask_folders(folder)
    others = [file for file in folder.pictures if file not in named]
    masks = _unnamed_masks(folder, others)
    photos = [file for file in others if file not in masks]
    if not photos:
        return folder.pictures, []
    lookup = cache(lambda: Photos(photos, folder.choices.pair_by))
    aside = set()
    for file in [*named, *arrays]:
        if _is_aside(file):
            if lookup().pair(file, anywhere=True).photos or _is_lone_map(folder, file):
                aside.add(file)
        elif (
            lies_in(file, MASK_WORDS)
            or lookup().pair(file).photos
            or looks_like_mask(folder.path / file)
        ):
            masks.add(file)
    not_photos = masks | aside
    return [file for file in folder.pictures if file not in not_photos], sorted(masks)


def _is_lone_map(folder: Folder, file: str) -> bool:
    return lies_in(file, ASIDE_WORDS) and looks_like_mask(folder.path / file)


def in_mask_folders(folder: Folder) -> set[str]:
    """Return the pictures in folders of masks and their by-products."""
    by_place = defaultdict(list)
    for file in folder.pictures:
        by_place[file.rpartition("/")[0]].append(file)
    return {
        file
        for place, files in by_place.items()
        if _holds_masks(place, folder.path, files)
        for file in files
    }


def lone_masks(folder: Folder) -> set[str]:
    """Return the masks, and their by-products, in a folder where none has its photo."""
    name = folder.path.name
    named = in_mask_folders(Folder(folder.path.parent, [f"{name}/{f}" for f in folder.pictures]))
    files = sorted(f.partition("/")[2] for f in named if suffix(f) not in JPEG_SUFFIXES)
    masks = [file for file in files if lies_in(f"{name}/{file}", MASK_WORDS)]
    return set(files) if any(looks_like_mask(folder.path / f) for f in _sample(masks)) else set()


def _holds_masks(place: str, root: Path, files: list[str]) -> bool:
    """Judge by the innermost folder that says anything: ``skin_masks/images`` holds photos.

    ``Ann birthday`` and ``images/Ann`` may hold photos too, so a camera's files there get a look.
    """
    for name in reversed(place.split("/")):
        if says(name, ASIDE_WORDS):
            return True
        if says(name, MASK_WORDS):
            sure = not strip_generic_words(name) and not says(place.rpartition("/")[0], PHOTO_WORDS)
            return sure or not all(_looks_like_photo(root / file) for file in _sample(files))
        if says(name, PHOTO_WORDS):
            return False
    return False


def _sample(files: list[str]) -> list[str]:
    return files[:: len(files) // 3 + 1]


def _is_named(file: str, kind: frozenset[str]) -> bool:
    parts = words(stem(file))
    is_whole_name = len(parts) == 1 and lies_in(file, PHOTO_WORDS)  # as in images/truth.png
    return not (is_whole_name or kind.isdisjoint((*parts[:1], *parts[-2:])))


def _unnamed_masks(folder: Folder, pictures: list[str]) -> set[str]:
    """Find masks such as ``sky/7.png`` or ``7_sky.png``: they echo a photo's name, and look it."""
    alike: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for file in pictures:
        last = "".join(words(stem(file))[1:][-1:])
        ending = last if last.isalpha() else ""
        kind = file.rpartition("/")[0], suffix(file), ending, _is_named(file, MASK_WORDS)
        alike[kind].append(file)
    if len(alike) < 2:
        return set()
    photos = Photos(pictures, folder.choices.pair_by)
    is_flat = cache(lambda file: looks_like_mask(folder.path / file))

    def is_mask_of(file: str, photo: str) -> bool:
        longer = len(words(stem(file))) > len(words(stem(photo)))
        if (lies_in(file, PHOTO_WORDS) and not longer) or not is_flat(file):
            return False
        png_of_jpeg = suffix(photo) in JPEG_SUFFIXES and suffix(file) == ".png"
        hinted = png_of_jpeg or lies_in(photo, PHOTO_WORDS) or _is_named(file, MASK_WORDS)
        return hinted or not is_flat(photo)

    masks: set[str] = set()
    for files in alike.values():
        sample = _sample(files)
        pairs = [photos.pair(file, anywhere=far) for file in sample for far in (False, True)]
        echoed = any(is_mask_of(pair.mask, photo) for pair in pairs for photo in pair.photos[:8])
        if echoed and 2 * sum(map(is_flat, sample)) >= len(sample):
            masks.update(files)
    return masks


def _glimpse(path: Path) -> tuple[NDArray[np.int64], bool] | None:
    """Return a small copy of a picture and whether its file is lossless, if it can be read."""
    try:
        with open_picture(read_bytes(path), str(path)) as image:
            image.draft(None, (128, 128))
            lossless = not is_jpeg(image)
            small = image.resize(
                (min(128, image.width), min(128, image.height)), Image.Resampling.NEAREST
            )
            pixels = np.asarray(small.convert("RGB") if small.mode == "CMYK" else small)
    except InputError:
        return None
    return np.atleast_3d(pixels).astype(np.int64), lossless


def _looks_like_photo(path: Path) -> bool:
    """Say whether a camera's file is in colour, and varies from pixel to pixel as no mask does."""
    if path.suffix.lower() not in (*JPEG_SUFFIXES, *_CAMERA_SUFFIXES):
        return False
    if not (glimpse := _glimpse(path)) or looks_like_mask(path):
        return False
    rgb = glimpse[0][..., :3]
    return bool(np.ptp(rgb, axis=2).max() > 8 and np.diff(rgb, axis=1).any(axis=2).mean() > 0.6)


def looks_like_mask(path: Path) -> bool:
    """Say whether a picture has few values in flat areas, or is nearly all pure colours."""
    if path.suffix.lower() in _CAMERA_SUFFIXES or not (glimpse := _glimpse(path)):
        return False
    levels, lossless = glimpse
    unchanged = (levels[:, 1:] == levels[:, :-1]).all(axis=2)
    colours = len(np.unique(levels @ 256 ** np.arange(levels.shape[2])))
    if lossless and colours <= 64 and unchanged.sum() >= 0.6 * unchanged.size:
        return True
    # Black, white and strong colours, for all the noise of a JPEG or the soft edges of a matte.
    rgb = levels[..., :3]
    pure = ((rgb < 16) | (np.abs(rgb - 128) < 8) | (rgb > 239)).all(axis=2)
    grey = np.ptp(rgb, axis=2).max() <= 8
    return bool(
        pure.mean() > 0.8 and np.ptp(rgb) > 100 and (grey or (rgb.max(axis=2) < 16).mean() < 0.8)
    )
