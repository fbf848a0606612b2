"""The photos that the built-in correction learns from, and those that are held out to test it."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import DATA
from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.subjects import CLASSES
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.photos.colour import srgb_to_linear
from eigenregions.engine.photos.read import read_photo

TRAINED_ON = ("scenes", "people", "portraits")
NEVER_TRAINED_ON = "objects"  # MSRC: its terms do not allow it
LIGHTING = ("right", "daylight", "indoor")
BSDS, MSRC = "regions/bsds/images", "photos/objects/images"
"""Sources that nothing learnt from, but whose errors guided the design."""
SEALED = "formats/sky_networks/images"
"""ADE20K, which is kept out of design and tuning too. Measure it only on finished models."""
CAMERA_CASTS = {
    "camera blue": (0.62, 1, 1.6),
    "camera warm": (1.5, 1, 0.58),
    "camera magenta": (1.3, 1, 1.25),
    "camera purple": (1.05, 1, 1.55),
}
"""Strong errors of a camera's white balance, as gains on its sensor's channels."""

_SRGB_TO_SENSOR = np.array([[0.59, 0.34, 0.07], [0.06, 0.73, 0.21], [0.01, 0.24, 0.75]])
BLOCK = 12  # neighbouring scenes often show one place, so they are held out together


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
        if held_out == (number // BLOCK % 4 == 1):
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


def folder_photos(folder: str) -> list[Pixels]:
    """Return the JPEG photos of a folder of the test data."""
    return [read_photo(path).pixels for path in sorted(Path(DATA, folder).glob("*.jpg"))]


def camera_cast(right: Pixels, gains: tuple[float, float, float]) -> Pixels:
    """Return a photo as a camera with a wrong white balance would have saved it.

    The gains act on the sensor's light, before clipping, the colour matrix, a film-like tone curve
    and JPEG. It shares no code with the simulator that the models learn from, but is of its kind.
    """
    light = np.linspace(0, 1, 4096) ** 2
    shown = 1.5 * light**1.25 / (light**1.25 + 0.5)
    levels = np.arange(256, dtype=np.uint8)
    curve = np.interp(shown, srgb_to_linear(levels), levels)
    scene = np.interp(levels, curve, light).astype(np.float32)[right]
    sensor = np.minimum(cv2.transform(scene, np.diag(gains) @ _SRGB_TO_SENSOR), 1)
    developed = cv2.transform(sensor, np.linalg.inv(_SRGB_TO_SENSOR)).clip(0, 1)
    wrong = curve.round().astype(np.uint8)[np.rint(np.sqrt(developed) * 4095).astype(int)]
    saved = cv2.imencode(".jpg", wrong[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB), np.uint8)


def faces() -> Iterator[Pixels]:
    """Yield close-ups: the held-out portraits, and MSRC's photos of faces cropped to them."""
    yield from (pixels for pixels, _ in photos("portraits", held_out=True))
    for pixels, (_, _, skin) in photos(NEVER_TRAINED_ON, held_out=True):
        if skin.mean() > 0.05:
            left, top, width, height = cv2.boundingRect(skin.astype(np.uint8))
            rows = slice(max(top - height // 4, 0), top + height + height // 4)
            yield pixels[rows, max(left - width // 3, 0) : left + width + width // 3].copy()
