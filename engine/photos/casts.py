"""Simulated colour casts: a gain for each of red, green and blue, applied in linear light."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Pixels
from engine.photos.colour import linear_to_srgb, srgb_to_linear

BLUISH_GAINS = (0.75, 1.0, 1.45)
"""The standard bluish cast: about that of open shade under a camera set for sunlight."""


def bluish_gains(strength: float = 1.0) -> Floats:
    """Return the gains of a cast: 1 is the standard one, 0 is none, and below 0 is warm."""
    return np.power(BLUISH_GAINS, strength)


def cast(pixels: Pixels, gains_rgb: ArrayLike) -> Pixels:
    """Return `pixels` with the light in each channel multiplied by its gain, and clipped."""
    levels = srgb_to_linear(np.arange(256, dtype=np.uint8))
    table = linear_to_srgb(np.outer(levels, np.asarray(gains_rgb, float)))
    return np.asarray(cv2.LUT(pixels, table[None]), np.uint8)
