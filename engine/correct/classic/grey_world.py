"""Grey world (Buchsbaum 1980)."""

from engine.arrays import Floats
from engine.correct.classic.scene import Scene, power_mean


def grey_world(scene: Scene) -> Floats:
    """Return the mean colour."""
    return power_mean(scene.linear, scene.unclipped, 1)
