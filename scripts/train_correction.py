"""Rebuild the built-in corrections: ``python -m scripts.train_correction``.

`by-class` depends on the built-in classifier and detectors, so run this again when they change.
"""

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from eigenregions.engine.correct import by_class
from eigenregions.engine.correct.learned.model import AUTO, CONTENT, builtin_path
from scripts.correction.choices import errors_by_class
from scripts.correction.examples import draw_examples, principal_components
from scripts.correction.fit import Recipe
from scripts.correction.simulate import random_cast, wrong_preset
from scripts.correction.sources import training_sources
from scripts.correction.training import train

SEED = 0
ROUNDS = [random_cast] * 8 + [wrong_preset] * 2
RECIPES = {AUTO: [Recipe(), Recipe(), Recipe(real_scene_weight=4)], CONTENT: [Recipe(), Recipe()]}


def main() -> None:
    """Train `auto` and `content` on the same examples, measure `by-class`, and write all three."""
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        sources = training_sources()
        table = errors_by_class(dict.fromkeys(sources), np.random.default_rng(SEED))
        by_class.PATH.write_bytes(table.encode())
        components = principal_components(sources[::4])
        examples = draw_examples(sources, ROUNDS, components, SEED)
        for kind, projection in (AUTO, None), (CONTENT, components):
            model = train(examples, projection, RECIPES[kind])
            builtin_path(kind).write_bytes(model.encode())


if __name__ == "__main__":
    main()
