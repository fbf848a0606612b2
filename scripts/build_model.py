"""Rebuild the built-in model of sky, vegetation and skin.

Run ``python -m scripts.build_model`` in a checkout. It takes about six minutes of one core, and
reads the data sets in ``$EIGENREGIONS_TEST_DATA/photos``.
"""

from collections.abc import Sequence
from dataclasses import replace

from benchmarks.harness import DATA
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import DEFAULT_CLASSES
from eigenregions.engine.models.maps.augment import LabelledPhoto
from eigenregions.engine.models.maps.files import BUILTIN_PATH, SavedModel
from eigenregions.engine.models.maps.fit import TrainingSet, fit_model
from eigenregions.engine.models.maps.model import MapModel
from eigenregions.engine.runtime.workers import threads

SOURCES = ("scenes", "people", "portraits")
"""Never ``objects``: its terms forbid commercial use of what is derived from it."""
COPIES = 24_000

# Model-labelled: the portraits that show plants. The others show neither plants nor sky, and are
# the only examples of walls and backdrops that the sources have.
_PORTRAITS_WITH_PLANTS = frozenset({
    "193d8d9f", "2eb5456e", "8e70d7a6", "9344400e", "948b4c58", "a7607885", "a91054d9", "ed8dae95",
})  # fmt: skip
# Model-labelled: scenes whose foreground is animals or vehicles alone, and so is not skin.
_SCENES_WITHOUT_PEOPLE = frozenset({
    "1001195", "3000099", "3000119", "3000148", "3000299", "3000469", "3001131", "3001460",
    "3002059", "3002340", "3002366", "3002594", "3003122", "3003322", "3003448", "3003791",
    "5000149", "5000226", "5000257", "6000063", "6000103", "6000145", "6000273", "6000308",
    "9000003", "9002004", "9002114", "9003116", "9003234", "9004294", "9004766", "9005245",
})  # fmt: skip

Labelled = tuple[str, LabelledPhoto]
"""A photo, after the name of its data set."""


def read_examples(name: str, *, with_model_labels: bool = True) -> list[Labelled]:
    """Return the photos of one data set, in the order of their names."""
    (dataset,) = find_datasets(DATA / "photos" / name)
    examples = []
    for entry in sorted(dataset.entries, key=lambda entry: entry.relative):
        photo = entry.read_photo()
        if (mask := entry.read_mask(photo)) is None:
            continue
        if with_model_labels and _has_nothing_unmarked(name, entry.path.stem):
            mask = replace(mask, looked_for=frozenset(DEFAULT_CLASSES))
        masks = dict.fromkeys(DEFAULT_CLASSES, mask)
        examples.append((name, LabelledPhoto.of(photo.pixels, masks, DEFAULT_CLASSES)))
    return examples


def _has_nothing_unmarked(dataset: str, stem: str) -> bool:
    if dataset == "portraits":
        return stem not in _PORTRAITS_WITH_PLANTS
    return dataset == "scenes" and stem in _SCENES_WITHOUT_PEOPLE


def fit(photos: Sequence[Labelled], copies: int) -> MapModel:
    """Fit a model to `photos`, always the same one."""
    names, examples = zip(*photos, strict=True)
    training = TrainingSet.in_memory(DEFAULT_CLASSES, names, examples)
    with threads() as workers:
        return fit_model(training, copies=copies, seed=0, workers=workers)


def main() -> None:
    """Write the model's file."""
    photos = [photo for name in SOURCES for photo in read_examples(name)]
    saved = SavedModel(fit(photos, COPIES), list(SOURCES), len(photos), [])
    BUILTIN_PATH.write_bytes(saved.encode())


if __name__ == "__main__":
    main()
