"""Colour and contrast at single pixels: what places an edge or a pole inside a patch."""

import cv2
import numpy as np

from ..arrays import Floats, Pixels, SizeWH
from .classic import scaled
from .extractor import Extractor

PIXEL_FEATURES = 24
COLOUR_FEATURES = 8
"""The last of the features, which are 0 in a black-and-white photo."""


def pixel_features(pixels: Pixels, size_wh: SizeWH) -> Floats:
    """Describe each pixel of a photo by its colour, and by how it differs from those around it.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.
    size_wh
        The size that the photo is scaled to.

    Returns
    -------
    float32, shape (24, rows, columns)
        Each is scaled to vary by about 1.
    """
    red, green, blue = cv2.split(scaled(pixels, size_wh) * np.float32(1 / 255))
    brightness = (red + green + blue) / 3
    light = np.log(brightness + 0.05)
    colours = [axis / (brightness + 0.1) for axis in (red - green, (red + green) / 2 - blue)]
    upright, level = _blurred(light, 0.3, 3), _blurred(light, 3, 0.3)
    across, down = (cv2.Sobel(light, -1, x, y, scale=0.25) for x, y in ((1, 0), (0, 1)))
    slopes = np.abs(across), np.abs(down)
    height = np.linspace(-1, 1, size_wh[1], dtype=np.float32)[:, None]
    return np.stack(
        [
            brightness,
            light,
            *(3 * (light - _blurred(light, sigma, sigma)) for sigma in (1, 2.5, 6)),
            *(5 * (upright - _blurred(upright, sigma, 0.3)) for sigma in (1.2, 3.5)),
            *(5 * (level - _blurred(level, 0.3, sigma)) for sigma in (1.2, 3.5)),
            *(0.6 * np.log(slope + 0.02) + 1.5 for slope in slopes),
            *(0.6 * np.log(_blurred(slope, 2, 2) + 0.01) + 1.5 for slope in slopes),
            3 * down,
            6 * _blurred(down, 2, 2),
            np.broadcast_to(height, light.shape),
            *(3 * axis for axis in colours),
            *(8 * (axis - _blurred(axis, s, s)) for axis in colours for s in (1.3, 3.25, 7.8)),
        ]
    )


PIXEL = Extractor("pixel", "Colour and contrast at single pixels", pixel_features)


def _blurred(plane: np.ndarray, across: float, down: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), across, sigmaY=down))
