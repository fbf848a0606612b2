"""A close stand-in for CIEDE2000 that is quadratic in the numbers of a correction."""

from functools import cache

import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.classic import Scene
from eigenregions.engine.correct.correction import lifted


def error_form(wrong: Pixels, right: Pixels) -> Floats:
    """Return Q, shape (10, 10): a correction leaves a mean squared CIEDE2000 of about x Q x.

    There x is the nine numbers of its `change`, and then 1. Clipped pixels are left out.
    """
    wrong, right = wrong[::3, ::3], right[::3, ::3]
    kept = Scene.of(wrong).unclipped
    levels, right = wrong[kept].astype(np.float32), right[kept]
    moves = np.zeros((len(levels), 3, 10), np.float32)
    for channel in range(3):
        moves[:, channel, 3 * channel : 3 * channel + 3] = lifted(levels)
    moves[..., 9] = levels - right
    weighted = (_metric_roots()[*(right.T // 8)] @ moves).reshape(-1, 10)
    return np.asarray(weighted.T @ weighted / max(len(levels), 1))


@cache
def _metric_roots() -> Floats:
    """Return R, shape (32, 32, 32, 3, 3): near an sRGB colour, a step s has CIEDE2000 |R s|."""
    colours = np.moveaxis(np.indices((32, 32, 32)), 0, -1) * 8 + 3.5

    def squared(step: Floats) -> Floats:
        ends = rgb2lab((colours - step) / 255), rgb2lab((colours + step) / 255)
        return np.asarray(deltaE_ciede2000(*ends) ** 2 / 4)

    units = np.eye(3)
    metric = np.array([[squared(a + b) - squared(a - b) for a in units] for b in units]) / 4
    sizes, axes = np.linalg.eigh(np.moveaxis(metric, (0, 1), (-2, -1)))
    roots = np.sqrt(sizes.clip(0))[..., None] * axes.swapaxes(-1, -2)
    return np.asarray(roots, np.float32)
