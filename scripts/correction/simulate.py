"""Wrong white balances to learn from, as editors and as cameras make them."""

import cv2
import numpy as np
from numpy.random import Generator

from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.photos.colour import RGB_TO_XYZ, cast, srgb_to_linear

_LEVELS = np.arange(256, dtype=np.uint8)
_CURVE_STEPS = 4095
_STEPS = np.linspace(0, 1, _CURVE_STEPS + 1) ** 2  # of linear light


def random_cast(view: Pixels, rng: Generator) -> Pixels:
    """Return `view` with a wrong white balance.

    Some casts are gains on the finished photo, as an editor or a scanner leaves them. The rest
    happen inside a simulated camera, before its matrix, its clipping and its tone curve.
    """
    if rng.random() < 0.42:
        gains = _gains(rng, 1.0)
        return cast(view, gains / rng.choice([1, RGB_TO_XYZ[1] @ gains, gains[1]]))
    gains = _gains(rng, 0.95)
    to_sensor = _sensor_matrix(rng, 0.4, 1.15)
    contrast = rng.uniform(0, 0.7) if rng.random() < 0.7 else 0
    curve = tone_curve(np.interp(_STEPS, srgb_to_linear(_LEVELS), _LEVELS), contrast)
    return _in_camera(view, gains, to_sensor, curve, rng)


def wrong_preset(view: Pixels, rng: Generator) -> Pixels:
    """Return `view` as a camera saves it when set for another light.

    Such errors are strong, and the shoulder of a film-like curve hides them in the highlights.
    """
    if rng.random() < 0.65:
        warmth, tint = rng.choice([-1, 1]) * rng.uniform(0.25, 1.2), rng.normal(0, 0.06)
    else:  # set for fluorescent tubes in other light, or the reverse
        side = rng.choice([-1, -1, -1, 1])
        warmth, tint = side * rng.uniform(-0.3, 0.6), side * rng.uniform(0.1, 0.33)
    gains = np.exp([warmth / 2, tint, -warmth / 2])
    power, knee = rng.uniform(1, 1.6), np.exp(rng.uniform(-1.8, 0.3))
    shown = (1 + knee) * _STEPS**power / (_STEPS**power + knee)
    curve = np.interp(shown, srgb_to_linear(_LEVELS), _LEVELS)
    return _in_camera(view, gains, _sensor_matrix(rng, 0.75, 1.2), curve, rng)


def _in_camera(
    view: Pixels, gains: Floats, to_sensor: Floats, curve: Floats, rng: Generator
) -> Pixels:
    """Undo a camera's rendering, and redo it with `gains`. `curve` maps `_STEPS` to levels."""
    light = np.interp(_LEVELS, curve, _STEPS).astype(np.float32)
    burnt_out = np.clip((_LEVELS - 240.0) / 15, 0, 1) ** 2
    light *= 1 + rng.uniform(0, rng.choice([1.5, 5])) * burnt_out
    raw = cv2.transform(cv2.LUT(view, light), np.diag(gains / gains[1]) @ to_sensor)
    if rng.random() < 0.7:
        raw = np.minimum(raw, 1)
    linear = cv2.transform(raw, np.linalg.inv(to_sensor)).clip(0, 1)
    levels = curve.round().astype(np.uint8)
    return np.asarray(levels.take((np.sqrt(linear) * _CURVE_STEPS).astype(int)))


def tone_curve(levels: Floats, contrast: float) -> Floats:
    """Bend levels on 0-255 into the S of a camera's JPEG. A `contrast` of 0.7 is strong."""
    share = levels / 255
    return np.asarray(levels + contrast * levels * (1 - share) * (2 * share - 0.8))


def with_overlay(wrong: Pixels, right: Pixels, rng: Generator) -> tuple[Pixels, Pixels]:
    """Put the same black or white bar on both, as a border or a caption would."""
    height, width = wrong.shape[:2]
    top = rng.integers(height)
    bar = np.s_[top : top + rng.integers(2, height // 3), rng.integers(width * 3 // 4) :]
    wrong, right = wrong.copy(), right.copy()
    wrong[bar] = right[bar] = rng.choice([0, 0, 0, 255])
    return wrong, right


def with_noise(peaks: Pixels, rng: Generator) -> Pixels:
    """Disturb the brightest values, as saving a JPEG after the cast does."""
    noise = rng.standard_normal(peaks.shape, np.float32) * rng.choice([0, 0, 1, 3])
    return np.asarray(np.rint(peaks + noise).clip(0, 255), np.uint8)


def _gains(rng: Generator, scale: float) -> Floats:
    """Draw a cast: mostly warm or bluish, else green or magenta, or of any hue."""
    kind = rng.random()
    if kind < 0.6:
        warmth = rng.choice([-1, 1]) * np.exp(rng.normal(-0.42, 0.48)).clip(0.2, 1.8)
        tint = rng.normal(-0.03 * abs(warmth), 0.02 + 0.06 * abs(warmth))
    elif kind < 0.84:
        warmth, tint = rng.normal(0, 0.08), rng.choice([1, -1]) * rng.uniform(0.12, 0.45)
    else:
        angle, size = rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1.3)
        warmth, tint = size * np.cos(angle), 0.4 * size * np.sin(angle)
    on_green = rng.uniform(0, 1) if kind >= 0.6 else 0
    logs = np.array([warmth / 2, tint, -warmth / 2]) - (1 - on_green) * tint
    return np.asarray(np.exp(scale * logs))


def _sensor_matrix(rng: Generator, least: float, most: float) -> Floats:
    """Draw a matrix from linear sRGB to a camera's broader, overlapping channels."""
    overlap = np.array([[0, 0.32, 0.06], [0.09, 0, 0.17], [0.03, 0.27, 0]])
    overlap = overlap * rng.uniform(least, most) * rng.uniform(0.75, 1.25, (3, 3))
    return np.asarray(overlap + np.diag(1 - overlap.sum(axis=1)))
