"""Max-RGB, or white patch (Land 1977)."""

import numpy as np

from engine.arrays import Floats
from engine.correct.classic.scene import Scene


def max_rgb(scene: Scene) -> Floats:
    """Return the greatest value of each channel."""
    channels = np.moveaxis(scene.linear, 2, 0)
    return np.array([channel[scene.unclipped].max(initial=0) for channel in channels])
