"""Rebuild the built-in model of sky, vegetation and skin.

Run ``python -m scripts.build_model`` in a checkout. It takes about five minutes of one core, and
reads the data sets in ``$EIGENREGIONS_TEST_DATA/photos``.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.harness import DATA
from engine.classify.maps.files import BUILTIN_PATH, SavedModel
from engine.classify.maps.fit import TrainingSet, fit_model
from engine.classify.maps.model import MapModel
from engine.classify.maps.variants import Example
from engine.formats.table import find_datasets
from engine.masks.legend import DEFAULT_CLASSES, YES
from engine.parallel import threads

SOURCES = ("scenes", "people", "portraits")
"""Never ``objects``: its terms forbid commercial use of what is derived from it."""
COPIES = 24_000

# Model-labelled: the portraits that show plants. The others show neither plants nor sky, and are
# the only examples of walls and backdrops that the sources have.
_PORTRAITS_WITH_PLANTS = frozenset({
    "193d8d9f", "2eb5456e", "8e70d7a6", "9344400e", "948b4c58", "a7607885", "a91054d9", "ed8dae95",
})  # fmt: skip

Labelled = tuple[str, Example]
"""A photo, after the name of its data set."""


def read_examples(name: str, *, with_model_labels: bool = True) -> list[Labelled]:
    """Return the photos of one data set, in the order of their names."""
    (dataset,) = find_datasets(DATA / "photos" / name)
    examples = []
    for entry in sorted(dataset.entries, key=lambda entry: entry.relative):
        photo = entry.read_photo()
        if (mask := entry.read_mask(photo)) is None:
            continue
        if (
            with_model_labels
            and name == "portraits"
            and entry.path.stem not in _PORTRAITS_WITH_PLANTS
        ):
            mask = replace(mask, looked_for=frozenset(DEFAULT_CLASSES))
        masks = dict.fromkeys(DEFAULT_CLASSES, mask)
        examples.append((name, Example.of(photo.pixels, masks, DEFAULT_CLASSES)))
    return examples


def fit(photos: Sequence[Labelled], copies: int) -> MapModel:
    """Fit a model to `photos`, always the same one."""
    names, examples = zip(*photos, strict=True)
    shows = np.array([(example.truth == YES).any(axis=(1, 2)) for example in examples])
    training = TrainingSet(DEFAULT_CLASSES, names, shows, lambda own: [examples[i] for i in own])
    with threads() as workers:
        return fit_model(training, copies=copies, seed=0, workers=workers)


def main() -> None:
    """Write the model's file."""
    photos = [photo for name in SOURCES for photo in read_examples(name)]
    saved = SavedModel(fit(photos, COPIES), list(SOURCES), len(photos), [])
    BUILTIN_PATH.write_bytes(saved.encode())


if __name__ == "__main__":
    main()
