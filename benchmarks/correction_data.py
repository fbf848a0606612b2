"""The photos that the built-in correction learns from, and those that are held out to test it."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import DATA
from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.auto.content import CLASSES
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.photos.read import read_photo

TRAINED_ON = ("scenes", "people", "portraits")
NEVER_TRAINED_ON = "objects"  # its terms do not allow it
LIGHTING = ("right", "daylight", "indoor")

_BLOCK = 12  # neighbouring scenes often show one place, so they are held out together


def photos(name: str, *, held_out: bool) -> Iterator[tuple[Pixels, Floats]]:
    """Yield a data set's photos, with planes that are 1 on each of `CLASSES`.

    Every fifth is held out. The data sets have no near-copies, so each photo is its own group.
    """
    (dataset,) = find_datasets(DATA / "photos" / name)
    for number, entry in enumerate(sorted(dataset.entries, key=lambda entry: entry.relative)):
        if held_out == (name == NEVER_TRAINED_ON or number % 5 == 2):
            photo = entry.read_photo()
            mask = entry.read_mask(photo)
            assert mask is not None
            mask = mask.resized((photo.pixels.shape[1], photo.pixels.shape[0]))
            yield photo.pixels, np.array([mask.truth(c) == YES for c in CLASSES], np.float32)


def lit_scenes(*, held_out: bool) -> Iterator[dict[str, Pixels]]:
    """Yield scenes in each of `LIGHTING`. Every fourth block of them is held out."""
    for number, path in enumerate(sorted(Path(DATA, "lighting", "right").glob("*.png"))):
        if held_out == (number // _BLOCK % 4 == 1):
            yield {kind: read_photo(path.parents[1] / kind / path.name).pixels for kind in LIGHTING}


def without_square(scene: dict[str, Pixels]) -> dict[str, Pixels]:
    """Paint over the black square that hides a scene's colour chart."""
    black = (scene["right"].max(axis=2) == 0).astype(np.uint8)
    square = cv2.morphologyEx(black, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    hole = cv2.dilate(square, np.ones((3, 3), np.uint8))
    return {
        kind: np.asarray(cv2.inpaint(pixels, hole, 2, cv2.INPAINT_TELEA), np.uint8)
        for kind, pixels in scene.items()
    }
