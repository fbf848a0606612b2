"""Retinex (Frankle and McCann 1983), reduced to one light for the whole photo."""

import numpy as np

from engine.arrays import Floats
from engine.correct.classic.scene import Scene, power_mean

_DARKEST = 1e-3


def retinex(scene: Scene) -> Floats:
    """Return the mean illumination: each pixel's light over its Retinex lightness.

    A pixel's lightness is found by comparing it with pixels at halving distances in four
    directions. In logarithms, Frankle and McCann's ratio, product, reset and average come to
    this: a pixel's illumination moves halfway to its partner's, or to its own light if brighter.
    """
    light = np.log(scene.linear.clip(_DARKEST, None))
    illumination = light.copy()
    for distance in 2 ** np.arange(int(np.log2(min(light.shape[:2]))))[::-1]:
        near, far, every = slice(-distance), slice(distance, None), slice(None)
        for one, other in ((near, every), (far, every)), ((every, near), (every, far)):
            for here, there in (one, other), (other, one):
                step = np.maximum(illumination[there], light[here]) - illumination[here]
                usable = scene.unclipped[here] & scene.unclipped[there]
                illumination[here] += 0.5 * step * usable[..., None]
    return power_mean(np.exp(illumination), scene.unclipped, 1)
