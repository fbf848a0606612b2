"""Whole scenes, and folders of them."""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from ..arrays import Pixels
from ..masks.legend import OTHER_NAME, Legend
from ..masks.mask import Mask
from ..photos.write import encode_png
from ..runtime.workers import threads
from . import places
from .canvas import HEIGHT, OTHER, SKIN, SKY, VEGETATION, WIDTH, Canvas

_NAMES = {OTHER: OTHER_NAME, SKY: "sky", VEGETATION: "vegetation", SKIN: "skin"}
_LEGEND = Legend({value: (name,) for value, name in _NAMES.items()})
_PLACES = (
    places.countryside, places.shore, places.street, places.countryside, places.room,
    places.shore, places.countryside, places.street, places.countryside,
)  # fmt: skip


def scene(number: int, seed: int = 0) -> tuple[Pixels, Mask]:
    """Return a 320x240 scene and its mask. Odd numbers, and all rooms, have people in them."""
    canvas = Canvas(np.random.default_rng([seed, number]))
    place = _PLACES[number % len(_PLACES)]
    place(canvas)
    if number % 2 or place is places.room:
        canvas.pixels = gaussian_filter(canvas.pixels, canvas.between(0.4, 1.2), axes=(0, 1))
        pair = canvas.chance(0.3)
        middle = WIDTH * canvas.random.normal(0.5, 0.08)
        size = canvas.between(24, 32) if pair else canvas.between(26, 56)
        for offset in (-1.8, 1.8) if pair else (0,):
            places.person(canvas, middle + offset * size, HEIGHT * canvas.between(0.34, 0.55), size)
    exposure = canvas.random.normal(1, 0.012, 3) * canvas.between(0.92, 1.05)
    grain = 6 * canvas.random.random(canvas.pixels.shape, np.float32) - 3
    pixels = (canvas.pixels * exposure + grain).clip(0, 255).astype(np.uint8)
    return pixels, Mask(canvas.values, _LEGEND, _LEGEND.classes)


def write_scenes(folder: Path, count: int, seed: int = 0) -> Path:
    """Make `folder` a data set of `count` scenes, and return it."""
    start_dataset(folder)
    with threads() as workers:
        list(workers.map(partial(write_scene, folder, seed=seed), range(count)))
    return folder


def start_dataset(folder: Path) -> None:
    """Make ``images/``, ``masks/`` and ``classes.csv`` in `folder`."""
    for part in "images", "masks":
        (folder / part).mkdir(parents=True, exist_ok=True)
    rows = [f"{value},{name}\n" for value, name in _NAMES.items()]
    (folder / "classes.csv").write_text("value,class\n" + "".join(rows), encoding="utf-8")


def write_scene(folder: Path, number: int, seed: int = 0) -> None:
    """Add one scene to a data set that `start_dataset` made."""
    pixels, mask = scene(number, seed)
    Image.fromarray(pixels).save(folder / "images" / f"scene-{number:03}.jpg", quality=92)
    (folder / "masks" / f"scene-{number:03}.png").write_bytes(encode_png(mask.values))
