"""From patches to pixels, with edges that follow the photo.

This is the guided filter (He, Sun and Tang 2013) in its fast form: around each patch, the
probability is taken for a linear function of colour, and that function is applied to the pixels.
"""

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...features.classic import local_mean, scaled

_REACH_PATCHES = 1.0
_NOISE = 0.04  # colour differences below this share of the range draw no edge


def follow_edges(planes: Floats, pixels: Pixels) -> list[Floats]:
    """Enlarge probabilities to the size of a photo (He, Sun and Tang 2013, Eq. 19-21).

    Parameters
    ----------
    planes : float32, shape (classes, rows, columns)
        On 0-1.
    pixels : uint8, shape (height, width, 3)
        The guide.

    Returns
    -------
    list of float32, shape (height, width)
        A map on 0-1 for each class.
    """
    guide = pixels * np.float32(1 / 255)
    colours = np.moveaxis(scaled(guide, (planes.shape[2], planes.shape[1])), 2, 0)
    mean_colour, mean_plane = (
        local_mean(colours, _REACH_PATCHES),
        local_mean(planes, _REACH_PATCHES),
    )
    spread = (
        local_mean(colours[:, None] * colours, _REACH_PATCHES) - mean_colour[:, None] * mean_colour
    )
    spread[range(3), range(3)] += _NOISE**2
    covariance = (
        local_mean(planes[:, None] * colours, _REACH_PATCHES) - mean_plane[:, None] * mean_colour
    )
    slopes = np.einsum("ijyx,kjyx->kiyx", _inverse(spread), covariance)
    offsets = mean_plane - (slopes * mean_colour).sum(1)
    terms = local_mean(np.concatenate([offsets[:, None], slopes], axis=1), _REACH_PATCHES / 2)

    size_wh, channels = pixels.shape[1::-1], cv2.split(guide)
    maps = []
    for offset, *class_slopes in terms:
        enlarged = cv2.resize(offset, size_wh)
        for slope, channel in zip(class_slopes, channels, strict=True):
            cv2.accumulateProduct(cv2.resize(slope, size_wh), channel, enlarged)
        maps.append(np.clip(enlarged, 0, 1, out=enlarged))
    return maps


def _inverse(matrices: Floats) -> Floats:
    """Invert symmetric 3x3 matrices, shape (3, 3, ...), by their cofactors."""
    after, before = np.roll(matrices, -1, 0), np.roll(matrices, 1, 0)
    cofactors = np.cross(after, before, axis=1)
    return np.asarray(cofactors / (matrices[0] * cofactors[0]).sum(0))
