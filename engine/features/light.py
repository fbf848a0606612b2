"""Features of the colour of a photo's light, computed without regions or Numba.

A blue scene and a bluish cast have the same mean colour. They differ in the highlights, the edges
and the warmest things in view, all of which a cast also turns blue.
"""

import cv2
import numpy as np

from ..arrays import Floats, Ints, Pixels
from ..photos.colour import srgb_to_linear
from .extractor import Extractor

_FLOOR = np.float32(0.003)  # light below it is noise, whose colour means nothing
_BLUENESS_BINS, _TINT_BINS = 13, 5
_CHANNEL_QUANTILES = np.array([0.01, 0.1, 0.5, 0.9, 0.99, 1])
_BLUENESS_QUANTILES = np.array([0.01, 0.05, 0.15, 0.3, 0.4, 0.5, 0.7, 0.85, 0.95, 0.99])


def light_features(working: Pixels) -> Floats:
    """Compute a photo's features for the detector of a bluish cast.

    Parameters
    ----------
    working : uint8, shape (height, width, 3)
        The sRGB working image.

    Returns
    -------
    float32, shape (features,)
        Log colour ratios of many estimates of the illuminant, quantiles of blueness, and three
        chromaticity histograms. All are finite.
    """
    picture = srgb_to_linear(working)
    light = _planes(picture) + _FLOOR
    edges = _planes(np.abs(cv2.Laplacian(picture, -1))) + _FLOOR
    brightness, contrast = light.sum(0), edges.sum(0)
    blueness, tint = _chroma(light)
    estimates = np.log(_estimates(light, edges, brightness))
    bins = _bins(blueness, tint)
    return np.concatenate(
        [
            estimates[0] - estimates[1],
            estimates[2] - estimates[1],
            estimates[1],
            _quantiles(blueness, _BLUENESS_QUANTILES),
            _histogram(bins, brightness**2),
            _histogram(bins, contrast / brightness),
            _histogram(_bins(*_chroma(edges)), np.sqrt(contrast)),
        ],
        dtype=np.float32,
    )


LIGHT = Extractor("light", "Estimates of the colour of the light", light_features)


def _planes(picture: Floats) -> Floats:
    return np.ascontiguousarray(picture.reshape(-1, 3).T)


def _chroma(light: Floats) -> tuple[Floats, Floats]:
    """Log colour ratios, which a cast shifts: from warm to blue, and from green to magenta."""
    red, green, blue = np.log(light)
    return (blue - red) / 2, (blue + red) / 2 - green


def _quantiles(values: Floats, shares: Floats) -> Floats:
    return np.sort(values)[..., (shares * (values.shape[-1] - 1)).astype(int)]


def _estimates(light: Floats, edges: Floats, brightness: Floats) -> Floats:
    """The light's colour under many assumptions, shape (3, assumptions)."""
    bright, whiteness = brightness / brightness.max(), light.min(0)
    weights = np.stack([bright, whiteness / whiteness.max(), brightness.min() / brightness])
    squared = weights * weights
    eighth = np.square(np.square(np.maximum(squared, 0.1)))
    weights = np.concatenate([squared, eighth, np.square(np.square(eighth))])
    return np.column_stack(
        [
            light @ weights.T / weights.sum(1),
            _quantiles(light, _CHANNEL_QUANTILES),
            _quantiles(edges, _CHANNEL_QUANTILES[2:]),
            edges.mean(1),
            *(band.mean(1) for band in np.array_split(light, 3, axis=1)),
        ]
    )


def _bins(blueness: Floats, tint: Floats) -> Ints:
    """Each pixel's colour bin. They are finest around grey, which lies in the middle of one."""
    across = (np.tanh(1.8 * blueness) * 0.499 + 0.5) * _BLUENESS_BINS
    down = (np.tanh(4 * tint) * 0.499 + 0.5) * _TINT_BINS
    bins: Ints = across.astype(np.intp) * _TINT_BINS + down.astype(np.intp)
    return bins


def _histogram(bins: Ints, weights: Floats) -> Floats:
    totals = np.bincount(bins, weights, _BLUENESS_BINS * _TINT_BINS)
    roots: Floats = np.sqrt(totals / totals.sum())
    return roots
