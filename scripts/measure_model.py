"""Measure the map classifier's accuracy, with 95% intervals, as the model card gives it.

Run ``python -m scripts.measure_model [unseen] [folds] [datasets]`` in a checkout; by default all
three, which take about ten minutes of one core. The output is Markdown.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.harness import DATA
from eigenregions.engine.arrays import Ints, Pixels
from eigenregions.engine.masks.legend import DEFAULT_CLASSES, NO, UNKNOWN, YES
from eigenregions.engine.models.maps.assess import count_answers, report_rows
from eigenregions.engine.models.maps.augment import LabelledPhoto
from eigenregions.engine.models.maps.files import builtin_model
from eigenregions.engine.models.maps.model import MapModel
from eigenregions.engine.photos.colour import cast, srgb_to_lab
from eigenregions.engine.photos.read import read_photo
from eigenregions.engine.runtime.workers import threads
from eigenregions.engine.stats.intervals import estimate
from eigenregions.engine.stats.tallies import Tallies
from scripts.build_model import SOURCES, Labelled, fit, read_examples

FOLDS = 3
FOLD_COPIES, DATASET_COPIES = 8000, 4000
SKIN = DEFAULT_CLASSES.index("skin")
SKIN_LIGHTNESS = {"under 40": (0, 40), "40 to 60": (40, 60), "over 60": (60, 101)}
ALTERATIONS: dict[str, Callable[[Pixels], Pixels]] = {
    "as they are": lambda pixels: pixels,
    "blurred (sigma 1.5 px)": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 1.5),
    "bluish cast": lambda pixels: cast(pixels, (0.75, 1, 1.45)),
    "warm cast": lambda pixels: cast(pixels, (1.4, 1, 0.55)),
    "black and white": lambda pixels: cv2.merge([cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)] * 3),
}


def counted(model: MapModel, examples: Sequence[LabelledPhoto]) -> Ints:
    """Return the model's counts on each example."""
    with threads() as workers:
        predictions = workers.map(model.predict, [example.pixels for example in examples])
        return np.stack(list(workers.map(count_answers, predictions, examples)))


def lines(title: str, counts: Ints) -> Iterator[str]:
    """Yield a table row for each class that the photos show. They hold no near-copies."""
    for row in report_rows(DEFAULT_CLASSES, counts, np.arange(len(counts))):
        if row["low"] is not None:
            yield (
                "| {0} | {class} | {photos} | {iou:.3f} ({iou_low:.2f}-{iou_high:.2f}) "
                "| {rate:.3f} ({low:.2f}-{high:.2f}) |".format(title, **row)
            )


def unseen() -> Iterator[str]:
    """Test the built-in model on photos from other sources, also after altering them."""
    objects = [example for _, example in read_examples("objects")]
    yield from lines("ADE20K", counted(builtin_model(), list(_ade20k_skies())))
    for title, alter in ALTERATIONS.items():
        altered = [replace(example, pixels=alter(example.pixels)) for example in objects]
        yield from lines(f"MSRC, {title}", counted(builtin_model(), altered))


def folds() -> Iterator[str]:
    """Cross-validate by photo on all four data sets, and part the skin by its lightness."""
    photos = _all_photos()
    fold_of = np.random.default_rng(0).permutation(len(photos)) % FOLDS
    counts = np.concatenate([_held_out(photos, fold_of == f, FOLD_COPIES) for f in range(FOLDS)])
    counts = counts[np.argsort(np.argsort(fold_of, kind="stable"))]
    yield from lines("cross-validated, all", counts)
    names = np.array([name for name, _ in photos])
    for name in dict.fromkeys(names):
        yield from lines(f"cross-validated, {name}", counts[names == name])
    whole = np.flatnonzero(names != "objects")  # whose skin takes in hair, and leaves out hands
    yield from skin_tones([photos[i][1] for i in whole], counts[whole])


def skin_tones(examples: Sequence[LabelledPhoto], counts: Ints) -> Iterator[str]:
    """Yield a table of the share of skin that is found, by its lightness in the photo."""
    yield "\n| Median L* of the skin | Photos | Share of skin pixels found |\n|---|---|---|"
    lightness = np.array([_skin_lightness(example) for example in examples])
    for title, (low, high) in SKIN_LIGHTNESS.items():
        pixel_counts = counts[(low <= lightness) & (lightness < high), SKIN, 0, :2]
        tallies = Tallies.ratio(pixel_counts[:, 0], pixel_counts.sum(axis=1))
        found, least, most, _ = estimate(tallies, np.arange(len(pixel_counts)))
        yield f"| {title} | {len(pixel_counts)} | {found:.2f} ({least:.2f}-{most:.2f}) |"


def datasets() -> Iterator[str]:
    """Train without one data set, and test on it. `unseen` does so for ``objects``."""
    photos = _all_photos()
    for left_out in SOURCES:
        held = np.array([name == left_out for name, _ in photos])
        yield from lines(f"without {left_out}", _held_out(photos, held, DATASET_COPIES))


def _all_photos() -> list[Labelled]:
    names = (*SOURCES, "objects")
    return [photo for name in names for photo in read_examples(name, with_model_labels=False)]


def _held_out(photos: Sequence[Labelled], held: Ints, copies: int) -> Ints:
    model = fit([photos[i] for i in np.flatnonzero(~held)], copies)
    return counted(model, [photos[i][1] for i in np.flatnonzero(held)])


def _skin_lightness(example: LabelledPhoto) -> float:
    skin = example.pixels[example.truth[SKIN] == YES]
    return float(np.median(srgb_to_lab(skin)[:, 0])) if len(skin) else np.nan


def _ade20k_skies() -> Iterator[LabelledPhoto]:
    folder = DATA / "formats" / "sky_networks"
    for path in sorted(folder.glob("images/*")):
        pixels, matte = (
            read_photo(file).pixels for file in (path, folder / "sky" / f"{path.stem}.png")
        )
        truth = np.full((len(DEFAULT_CLASSES), *pixels.shape[:2]), UNKNOWN, np.int8)
        sky = cv2.resize(matte[..., 0], pixels.shape[1::-1]) > 127
        truth[DEFAULT_CLASSES.index("sky")] = np.where(sky, YES, NO)
        yield LabelledPhoto(pixels, truth)


def main() -> None:
    """Print the tables that were named, or all of them."""
    tables = {table.__name__: table for table in (unseen, folds, datasets)}
    for name in sys.argv[1:] or tables:
        print("\n| Photos | Class | Showing it | Pixel IoU | Region rate |\n|---|---|---|---|---|")
        for line in tables[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
