"""Other right photos made from one: reframed and repainted, in ways that leave greys grey.

A thousand photos show too few colourful things. Without these variations, a bed of flowers or
a shelf of books would be taken for a cast, and dark skin for an error.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from eigenregions.engine.arrays import Bools, Floats, Pixels
from eigenregions.engine.photos.read import WORKING_SIZE_WH

_LEVELS = np.arange(256)


@dataclass(frozen=True, eq=False)
class View:
    """A variation of a photo, its class maps, and the share that sky or vegetation fills."""

    pixels: Pixels
    maps: Floats
    filled: float


def random_view(
    pixels: Pixels, classes: Floats, maps: Floats, other: Pixels, rng: Generator
) -> View:
    """Return a variation of a photo.

    `classes` holds three planes, 1 on sky, vegetation and skin, and `maps` holds the classifier's
    probabilities of them at the working size. `other` may lend a patch.
    """
    window = _window(pixels, rng, classes[rng.integers(3)] if rng.random() < 0.3 else None)
    view, (sky, vegetation, skin) = pixels[window], classes[:, *window]
    view = _scaled(view, vegetation, np.exp(rng.normal(0, (0.05, 0.04, 0.12))))
    natural = np.ones_like(skin)
    if skin.any() and rng.random() < 0.5:
        view = with_skin_tone(view, skin, rng.uniform(0, 1))
        view = _scaled(view, skin, np.exp(rng.normal(0, 0.025, 3)))
    elif rng.random() < 0.08:
        view, natural = _repainted(view, rng.uniform(0, 2 * np.pi), 1), 0 * natural
    if rng.random() < (0.4 if max(sky.mean(), vegetation.mean()) > 0.7 else 0.25):
        view, covered = _with_patch(view, other, rng)
        natural[covered] = 0
    if rng.random() < (0.3 if vegetation.mean() > 0.5 else 0.08):
        view, covered = _with_paint(view, rng)
        natural[covered] = 0
    filled = float(max(np.mean(sky * natural), np.mean(vegetation * natural)))
    view = _toned(view, rng.normal(0.06, 0.2) + 0.4 * filled**2 * rng.random(), rng)
    kept = [cv2.resize(plane, pixels.shape[1::-1])[window] * natural for plane in maps]
    maps = np.stack([cv2.resize(plane, WORKING_SIZE_WH) for plane in kept])
    maps *= np.minimum(rng.uniform(0, 4, (3, 1, 1)), 1)  # on new photos, it misses more
    if rng.random() < 0.5:
        view, maps = np.asarray(cv2.flip(view, 1), np.uint8), maps[..., ::-1]
    return View(view, maps, filled)


def with_skin_tone(pixels: Pixels, skin: Floats, depth: float) -> Pixels:
    """Darken skin as more melanin does, from `depth` 0 (as it is) to 1 (light becomes dark)."""
    return _scaled(pixels, skin, 1 - depth * np.array([0.45, 0.53, 0.56]))


def _window(pixels: Pixels, rng: Generator, subject: Floats | None = None) -> tuple[slice, slice]:
    """Choose a crop: a close-up of `subject` if there is one."""
    shape = np.array(pixels.shape[:2])
    places = np.argwhere(subject[::4, ::4] > 0.5) * 4 if subject is not None else np.empty(0, int)
    close = len(places) or rng.random() < 0.25
    zoom = rng.uniform(0.2, 0.6) if close else rng.uniform(0.7, 1.15)
    sides = np.clip(shape * zoom * np.exp(rng.normal(0, 0.12, 2)), 32, shape).astype(int)
    corner = rng.choice(places) - sides // 2 if len(places) else rng.integers(shape - sides + 1)
    top, left = corner.clip(0, shape - sides)
    return np.s_[top : top + sides[0], left : left + sides[1]]


def _with_patch(view: Pixels, other: Pixels, rng: Generator) -> tuple[Pixels, Bools]:
    """Paste an oval of another photo, often in other colours."""
    height, width = view.shape[:2]
    patch = np.asarray(cv2.resize(other[_window(other, rng)], (width, height)), np.uint8)
    if rng.random() < 0.5:
        patch = _repainted(patch, rng.uniform(0, 2 * np.pi), rng.uniform(1, 2))
    centre, sides = (rng.uniform(*span, 2) * (width, height) for span in ((0.1, 0.9), (0.25, 0.9)))
    oval = cv2.ellipse(
        np.zeros((height, width), np.uint8), (tuple(centre), tuple(sides), 0), (1,), -1
    )
    return np.asarray(cv2.copyTo(patch, oval, view.copy()), np.uint8), oval > 0


def _with_paint(view: Pixels, rng: Generator) -> tuple[Pixels, Bools]:
    """Give some blobs, often the bright ones, one strong colour, as of petals or a painted wall."""
    height, width = view.shape[:2]
    noise = rng.normal(0, 1, rng.integers(3, 10, 2)).astype(np.float32)
    smooth = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    field = smooth + view[..., 1] * np.float32(rng.uniform(0, 0.04))
    blobs = field > np.quantile(field[::4, ::4], rng.uniform(0.55, 0.92))
    logs = rng.uniform(0.25, 0.6) * np.cos(rng.uniform(0, 2 * np.pi) + np.arange(3) * 2 * np.pi / 3)
    gains = np.exp(logs - logs.max() + rng.uniform(0, 0.4))
    return _scaled(view, blobs.astype(np.float32), gains), blobs


def _toned(view: Pixels, vividness: float, rng: Generator) -> Pixels:
    """Change saturation, exposure and contrast, as another camera would."""
    view = _repainted(view, rng.normal(0, 0.06), np.exp(vividness))
    exposure = np.exp(rng.normal(-0.05, 0.17)) if rng.random() < 0.55 else 1
    curve = 255 * exposure * (_LEVELS / 255) ** np.exp(rng.normal(0, 0.17))
    return np.asarray(cv2.LUT(view, curve.clip(0, 255).round().astype(np.uint8)), np.uint8)


def _scaled(pixels: Pixels, where: Floats, gains: Floats) -> Pixels:
    changed = cv2.transform(pixels, np.diag(gains))
    return np.asarray(cv2.blendLinear(changed, pixels, where, 1 - where), np.uint8)


def _repainted(pixels: Pixels, angle: float, saturation: float) -> Pixels:
    """Turn every hue about the grey axis, and scale its distance from that axis."""
    turn = cv2.Rodrigues(np.full(3, angle / np.sqrt(3)))[0]
    return np.asarray(cv2.transform(pixels, saturation * turn + (1 - saturation) / 3), np.uint8)
