"""A small data set in two splits, with the maps of two models."""

import numpy as np
from PIL import Image

from eigenregions.engine.workflows.evaluate.reading import Reading
from eigenregions.engine.workflows.evaluate.sources import find_models, find_truth
from eigenregions.engine.workflows.evaluate.stored import evaluate_and_store


def write_streets(folder, photos=24, names=("sky", "road", "car")):
    """Write ``streets``, ``good``, which is off by a pixel, and ``poor``, which misses cars."""
    random = np.random.default_rng(0)
    for number in range(photos):
        split = "train" if number % 2 else "val"
        mask = random.integers(len(names), size=(4, 4)).repeat(9, 0).repeat(12, 1).astype(np.uint8)
        photo = random.integers(256, size=(6, 8, 3)).repeat(6, 0).repeat(6, 1).astype(np.uint8)
        files = {
            f"good/p{number}.png": np.roll(mask, 1, axis=1),
            f"poor/p{number}.png": np.where(mask == 2, 1, np.roll(mask, 2, axis=0)),
            f"streets/{split}/images/p{number}.jpg": photo,
            f"streets/{split}/masks/p{number}.png": np.where(np.arange(48) < 2, 255, mask),
        }
        for name, array in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(array.astype(np.uint8)).save(folder / name)
    rows = "".join(f'{value},"{name}"\n' for value, name in enumerate(names))
    (folder / "streets/classes.csv").write_text(f"value,class\n{rows}255,unknown\n")
    return folder


def evaluated(workspace, truth, *predictions, regions=False, **options):
    """Evaluate as the command does, and return the id and the evaluation."""
    reading = Reading(regions=regions)
    masks = find_truth(str(truth), reading, workspace)
    models = find_models(list(map(str, predictions)), masks, reading, workspace)
    return evaluate_and_store(workspace, masks, models, regions=regions, **options)
