"""What the learned corrections measure in a working image.

Colours are logarithms of linear light on three axes: *warmth* (red over blue), *tint* (green
over both) and *brightness*. A cast shifts every pixel by the same step on them.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...features.extractor import Extractor
from ...photos.read import WORKING_SIZE_WH
from ..classic import CLIPPED, Scene, grey_edge, grey_world, max_rgb, shades_of_grey
from ..correction import GAMMA, LIFT

_AXES = np.array([[1, 0, -1], [-0.5, 1, -0.5], [1 / 3, 1 / 3, 1 / 3]], np.float32)
_LOG_LIGHT = (GAMMA * np.log((np.arange(256) + LIFT) / (255 + LIFT))).astype(np.float32)
_RANKS = np.array([1, 0.998, 0.99, 0.96, 0.85, 0.5, 0.15, 0.02])


@dataclass(frozen=True, eq=False)
class Cues:
    """Measurements of each pixel, shape (pixels, P), and of the whole photo, shape (W,).

    A pixel's first three are its warmth, tint and brightness.
    """

    pixels: Floats
    whole: Floats


def peak_image(pixels: Pixels) -> Pixels:
    """Reduce a photo to the working size by each channel's maximum, to keep small highlights."""
    cell = np.ones(
        np.ceil(np.divide(pixels.shape[:2], WORKING_SIZE_WH[::-1])).astype(int), np.uint8
    )
    peaks = cv2.resize(
        cv2.dilate(pixels, cell), WORKING_SIZE_WH, interpolation=cv2.INTER_NEAREST_EXACT
    )
    return np.asarray(peaks, np.uint8)


def log_colours(pixels: Pixels) -> Floats:
    """Return the warmth, tint and brightness of sRGB pixels, shape (height, width, 3)."""
    return np.asarray(cv2.transform(cv2.LUT(pixels, _LOG_LIGHT), _AXES), np.float32)


def measure_cues(working: Pixels, peaks: Pixels) -> Cues:
    """Measure what the networks take.

    Parameters
    ----------
    working : uint8, shape (48, 64, 3)
        The sRGB working image, at the default size.
    peaks : uint8, shape (48, 64, 3)
        From `peak_image`.
    """
    colours = log_colours(working)
    warmth, tint, brightness = np.moveaxis(colours, 2, 0).copy()
    red, green, blue = cv2.split(working)
    ranked, crowding = _ranked(working, _RANKS)
    highlights, highlight_crowding = _ranked(peaks, _RANKS[:4])
    scene = Scene.of(working)
    lights = [method(scene) for method in (grey_world, max_rgb, shades_of_grey, grey_edge)]
    lights_seen = np.log(np.array(lights) + 1e-4) @ _AXES[:2].T
    detail = colours - cv2.blur(colours, (3, 3))
    roughness = np.log(cv2.blur(np.abs(detail), (3, 3)) + 0.004)
    centre = ranked[2:5].mean(axis=0)
    planes = [
        warmth,
        tint,
        brightness,
        np.tanh(2 * (warmth - centre[0])),
        np.tanh(4 * (tint - centre[1])),
        warmth - float(lights_seen[2, 0]),
        tint - float(lights_seen[2, 1]),
        np.exp(brightness - ranked[1, 2]),
        np.exp((np.maximum(np.maximum(red, green), blue) - np.float32(255)) / 6),
        np.exp(np.minimum(np.minimum(red, green), blue) / np.float32(-8)),
        *cv2.split(roughness),
    ]
    whole = [
        ranked,
        np.tanh(8 * ranked[:3]),
        lights_seen,
        crowding,
        highlights,
        np.tanh(8 * highlights),
        highlight_crowding,
        np.log(cv2.meanStdDev(colours)[1] + 0.02),
    ]
    return Cues(
        np.stack(planes, dtype=np.float32).reshape(len(planes), -1).T,
        np.concatenate(whole, axis=None, dtype=np.float32),
    )


CUES = Extractor("cues", "What the learned corrections measure", measure_cues, version=2)


def _ranked(picture: Pixels, ranks: Floats) -> tuple[Floats, Floats]:
    """Return the colours made of each channel's quantiles, and how crowded its two ends are."""
    ordered = np.sort([channel.ravel() for channel in cv2.split(picture)], kind="stable")
    count = ordered.shape[1]
    ends = [ordered >= CLIPPED, ordered >= ordered[:, -1:] - np.int16(2), ordered <= 1]
    colours = _LOG_LIGHT[ordered[:, (ranks * (count - 1)).astype(int)].astype(int)].T @ _AXES.T
    return colours, np.log(np.count_nonzero(ends, axis=2) / count + 0.002)
