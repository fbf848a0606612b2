"""The rightly balanced photos that the built-in corrections learn from."""

import numpy as np

from benchmarks.correction_data import TRAINED_ON, lit_scenes, photos, without_square
from eigenregions.engine.correct.subjects import CLASSES
from scripts.correction.examples import Source

_REPEATS = {"portraits": 5, "lighting": 2}  # close-ups of faces and rooms are scarce


def training_sources() -> list[Source]:
    """Return the photos to learn from, in a fixed but mixed order."""
    sources = []
    for name in TRAINED_ON:
        for pixels, classes in photos(name, held_out=False):
            sources += [Source(pixels, classes)] * _REPEATS.get(name, 1)
    for scene in map(without_square, lit_scenes(held_out=False)):
        right = scene.pop("right")
        unmarked = np.zeros((len(CLASSES), *right.shape[:2]), np.float32)
        sources += [Source(right, unmarked, list(scene.values()))] * _REPEATS["lighting"]
    return [sources[index] for index in np.random.default_rng(0).permutation(len(sources))]
