"""Shades of grey (Finlayson and Trezzi 2004)."""

from engine.arrays import Floats
from engine.correct.classic.scene import Scene, power_mean


def shades_of_grey(scene: Scene) -> Floats:
    """Return the Minkowski mean of power 6, which lies between the mean and the maximum."""
    return power_mean(scene.linear, scene.unclipped, 6)
