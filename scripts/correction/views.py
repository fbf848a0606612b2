"""Other right photos made from one: reframed and repainted, in ways that leave greys grey.

A thousand photos show too few colourful things. Without these variations, a bed of flowers or
a shelf of books would be taken for a cast, and dark skin for an error.
"""

import cv2
import numpy as np
from numpy.random import Generator

from eigenregions.engine.arrays import Bools, Floats, Pixels

_LEVELS = np.arange(256)


def random_view(
    pixels: Pixels, classes: Floats, other: Pixels, rng: Generator
) -> tuple[Pixels, float]:
    """Return a variation of a photo, and the share of it that sky or vegetation fills.

    `classes` holds three planes, 1 on sky, vegetation and skin. `other` may lend a patch.
    """
    subject = classes[rng.choice(3, p=(0.2, 0.35, 0.45))] if rng.random() < 0.45 else None
    window = random_window(pixels, rng, subject)
    view, (sky, vegetation, skin) = pixels[window], classes[:, *window]
    dryness = rng.uniform(0, 1) if rng.random() < 0.3 else 0  # toward straw and autumn leaves
    leaves = rng.normal(dryness * np.array([0.36, 0.12, -0.08]), (0.05, 0.04, 0.12))
    view = _scaled(view, vegetation, np.exp(leaves))
    natural = np.ones_like(skin)
    if skin.any() and rng.random() < 0.4:
        view = with_skin_tone(view, skin, rng.uniform(0, 1))
        view = _scaled(view, skin, np.exp(rng.normal(0, 0.025, 3)))
    elif skin.mean() < 0.02 and rng.random() < 0.06:
        view, natural = _repainted(view, rng.uniform(0, 2 * np.pi), 1), 0 * natural
    if rng.random() < (0.35 if max(sky.mean(), vegetation.mean()) > 0.7 else 0.2):
        view, covered = _with_patch(view, other, rng)
        natural[covered] = 0
    if rng.random() < (0.25 if vegetation.mean() > 0.5 else 0.08):
        view, covered = _with_paint(view, rng)
        natural[covered] = 0
    elif rng.random() < 0.12:
        view = _with_earth(view, natural * (1 - np.maximum.reduce([sky, vegetation, skin])), rng)
    filled = float(max(np.mean(sky * natural), np.mean(vegetation * natural)))
    view = toned(view, rng.normal(0.08, 0.2) + 0.4 * filled**2 * rng.random(), rng)
    return np.ascontiguousarray(view[:, :: rng.choice([1, -1])]), filled


def with_skin_tone(pixels: Pixels, skin: Floats, depth: float) -> Pixels:
    """Darken skin as more melanin does, from `depth` 0 (as it is) to 1 (light becomes dark)."""
    return _scaled(pixels, skin, 1 - depth * np.array([0.45, 0.53, 0.56]))


def random_window(
    pixels: Pixels, rng: Generator, subject: Floats | None = None
) -> tuple[slice, slice]:
    """Choose a crop: a close-up of `subject` if there is one."""
    shape = np.array(pixels.shape[:2])
    places = np.argwhere(subject[::4, ::4] > 0.5) * 4 if subject is not None else np.empty(0, int)
    close = len(places) or rng.random() < 0.25
    zoom = rng.uniform(0.15, 0.6) if close else rng.uniform(0.7, 1.15)
    sides = np.clip(shape * zoom * np.exp(rng.normal(0, 0.12, 2)), 32, shape).astype(int)
    corner = rng.choice(places) - sides // 2 if len(places) else rng.integers(shape - sides + 1)
    top, left = corner.clip(0, shape - sides)
    return np.s_[top : top + sides[0], left : left + sides[1]]


def _with_patch(view: Pixels, other: Pixels, rng: Generator) -> tuple[Pixels, Bools]:
    """Paste an oval of another photo, often in other colours."""
    height, width = view.shape[:2]
    patch = np.asarray(cv2.resize(other[random_window(other, rng)], (width, height)), np.uint8)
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


def _with_earth(view: Pixels, where: Floats, rng: Generator) -> Pixels:
    """Turn all but the brightest things brown, as of soil, fur, wood or sandstone."""
    green = view[..., 1].astype(np.float32)
    matt = np.clip((np.quantile(green[::4, ::4], rng.uniform(0.6, 0.97)) - green) / 25, 0, 1)
    logs = rng.uniform(0.06, 0.3) * np.array([0.5, rng.uniform(-0.25, 0.1), -0.9])
    return _scaled(view, (where * matt).astype(np.float32), np.exp(logs))


def toned(view: Pixels, vividness: float, rng: Generator) -> Pixels:
    """Change saturation, exposure and contrast, as another camera would."""
    view = _repainted(view, rng.normal(0, 0.06), np.exp(vividness))
    exposure = np.exp(rng.normal(-0.05, 0.17)) if rng.random() < 0.55 else 1
    power = np.exp(rng.normal(0.5 if rng.random() < 0.1 else 0, 0.17))
    curve = 255 * exposure * (_LEVELS / 255) ** power
    return np.asarray(cv2.LUT(view, curve.clip(0, 255).round().astype(np.uint8)), np.uint8)


def _scaled(pixels: Pixels, where: Floats, gains: Floats) -> Pixels:
    changed = cv2.transform(pixels, np.diag(gains))
    return np.asarray(cv2.blendLinear(changed, pixels, where, 1 - where), np.uint8)


def _repainted(pixels: Pixels, angle: float, saturation: float) -> Pixels:
    """Turn every hue about the grey axis, and scale its distance from that axis."""
    turn = cv2.Rodrigues(np.full(3, angle / np.sqrt(3)))[0]
    return np.asarray(cv2.transform(pixels, saturation * turn + (1 - saturation) / 3), np.uint8)
