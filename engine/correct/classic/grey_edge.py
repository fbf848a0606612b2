"""Grey edge (van de Weijer, Gevers and Gijsenij 2007)."""

import cv2
import numpy as np

from engine.arrays import Floats
from engine.correct.classic.scene import Scene, power_mean


def grey_edge(scene: Scene) -> Floats:
    """Return the Minkowski mean, of power 6, of the gradient after a blur of one pixel."""
    blurred = cv2.GaussianBlur(scene.linear, (5, 5), 1)
    across, down = (cv2.Sobel(blurred, -1, dx, 1 - dx, ksize=1) for dx in (1, 0))
    clear = cv2.erode(scene.unclipped.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    return power_mean(cv2.magnitude(across, down).astype(float), clear, 6)
