"""How much of a photo is blue and smooth, and what those parts look like, without Numba."""

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..photos.colour import RGB_TO_XYZ, WHITE_XYZ, srgb_to_linear
from .extractor import Extractor

_TO_RELATIVE_XYZ = (RGB_TO_XYZ / WHITE_XYZ[:, None]).astype(np.float32)
_BLUE_BELOW = np.array([[-2], [-6], [-10], [-14], [-20]], np.float32)
_SMOOTH_BELOW = np.array([[1], [3], [8], [np.inf]], np.float32)


def sky_features(working: Pixels) -> Floats:
    """Compute a photo's features for the detector of pure blue sky.

    Parameters
    ----------
    working : uint8, shape (48, 64, 3)
        The sRGB working image, at the default size.

    Returns
    -------
    float32, shape (features,)
        The shares of the frame that are bright, blue and smooth, at several thresholds; the
        colour of the blue parts; and the direction of their texture, which is horizontal in
        water. All are finite.
    """
    x, y, z = np.cbrt(
        np.maximum(_TO_RELATIVE_XYZ @ srgb_to_linear(working).reshape(-1, 3).T, 0.009)
    )
    a, b = 500 * (x - y), 200 * (y - z)
    lightness = 116 * y.reshape(working.shape[:2])
    across, down = (
        cv2.blur(np.abs(cv2.Sobel(lightness, -1, dx, dy, ksize=1)), (3, 3)).ravel()
        for dx, dy in ((2, 0), (0, 2))
    )
    blue = (b < _BLUE_BELOW).astype(np.float32)
    smooth = ((across + down < _SMOOTH_BELOW) & (y > 0.5)).astype(np.float32)
    shares = blue @ smooth.T / len(b)

    across, down = np.log(across + 0.2), np.log(down + 0.2)
    weights = blue[1] + 0.001
    looks = np.stack([a / 10, b / 10, y, across, down, down - across, np.abs(down - across)])
    look = looks @ weights / weights.sum()
    bands = blue[2].reshape(3, -1).mean(axis=1)
    parts = shares, np.minimum(shares, 0.5), look, look * shares[2, -1], bands
    return np.concatenate(parts, axis=None, dtype=np.float32)


SKY = Extractor("sky", "How much of the photo is blue and smooth", sky_features)
