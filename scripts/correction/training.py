"""From training examples to a learned correction."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from eigenregions.engine.arrays import Floats
from eigenregions.engine.correct.learned.model import LearnedModel
from eigenregions.engine.correct.learned.network import COLOUR
from scripts.correction.examples import Examples
from scripts.correction.fit import Recipe, fit


def train(examples: Examples, projection: Floats | None, recipes: Iterable[Recipe]) -> LearnedModel:
    """Fit a network by each recipe. Without a `projection`, the patch cues are left out."""
    if projection is None:
        examples = replace(examples, patches=examples.patches[..., :0])
    pixels, patches, whole = map(
        _scaling, (examples.pixels[:, 0], examples.patches[:, 0], examples.whole)
    )
    standardised = replace(
        examples,
        pixels=(examples.pixels - pixels[0]) / pixels[1],
        patches=(examples.patches - patches[0]) / patches[1],
        whole=(examples.whole - whole[0]) / whole[1],
        shifts=examples.shifts / pixels[1, :COLOUR],
    )
    fitted = [
        fit(standardised, recipe, np.random.default_rng(seed))
        for seed, recipe in enumerate(recipes)
    ]
    return LearnedModel(fitted, np.hstack([pixels, patches]), whole, projection)


def _scaling(cues: Floats) -> Floats:
    return np.array([cues.mean(axis=0), cues.std(axis=0) + 1e-3], np.float32)
