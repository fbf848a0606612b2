"""What the classic methods look at."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Bools, Floats, Pixels
from engine.photos.colour import srgb_to_linear

CLIPPED = 253
"""The level from which a channel is taken to be cut off. JPEG and averaging blur the last two."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A working image in linear light, shape (height, width, 3), and its unclipped pixels."""

    linear: Floats
    unclipped: Bools

    @classmethod
    def of(cls, working: Pixels) -> "Scene":
        """Decode an sRGB working image."""
        low = working < CLIPPED
        return cls(srgb_to_linear(working), low[..., 0] & low[..., 1] & low[..., 2])


def power_mean(colours: Floats, where: Bools, power: int) -> Floats:
    """Return the Minkowski mean of the pixels `where`, or black if there are none."""
    means = cv2.mean(cv2.pow(colours, power), where.view(np.uint8))[:3]
    return np.asarray(np.power(means, 1 / power))
