"""Rebuild the built-in detectors, and measure them on photos that they have not learnt from.

    python -m scripts.build_detectors [--data FOLDER] [--measure-only]

FOLDER holds ``photos/`` and ``lighting/``; the default is ``$EIGENREGIONS_TEST_DATA``.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from eigenregions.engine.features.light import light_features
from eigenregions.engine.features.sky import sky_features
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from eigenregions.engine.models.detectors.builtin import KIND, PARAMETERS, detect
from eigenregions.engine.models.detectors.examples import (
    UNTOUCHED,
    DetectorExample,
    derive_examples,
)
from eigenregions.engine.models.detectors.learners import (
    CastDetector,
    SkyDetector,
    fit_cast_detector,
    fit_sky_detector,
)
from eigenregions.engine.models.model_file import ModelFile
from eigenregions.engine.photos.colour import bluish_gains, srgb_to_linear
from eigenregions.engine.photos.read import read_photo, working_image

SEED = 0
LEARNT_FROM = ("scenes", "people", "portraits")
UNSEEN = ("objects",)  # its terms forbid training what is shipped
_STRENGTHS = {"warm or none": 0.25, "0.25 to 0.75": 0.75, "0.75 to 1.25": 1.25, "over 1.25": np.inf}


def examples_of(data: Path, names: Sequence[str]) -> Iterator[tuple[int, DetectorExample]]:
    """Yield the examples of some data sets, each with the number of its photo."""
    datasets = [dataset for name in names for dataset in find_datasets(data / "photos" / name)]
    for number, entry in enumerate(entry for dataset in datasets for entry in dataset.entries):
        photo, random = read_photo(entry.path), np.random.default_rng([SEED, number])
        for example in derive_examples(photo.pixels, entry.read_mask(photo), (), random):
            yield number, example


def build(data: Path) -> None:
    """Train both detectors and save them in the package."""
    numbered = list(examples_of(data, LEARNT_FROM))

    def rows(truth: str) -> tuple[list[DetectorExample], np.ndarray, np.ndarray]:
        known = [(n, example) for n, example in numbered if getattr(example, truth) != UNKNOWN]
        positive = np.array([getattr(example, truth) == YES for _, example in known])
        return [example for _, example in known], positive, np.array([n for n, _ in known])

    examples, positive, photos = rows("pure_blue_sky")
    features = np.array([sky_features(example.working) for example in examples])
    sky = fit_sky_detector(features, positive, photos, seed=SEED)

    examples, positive, photos = rows("bluish_cast")
    features = np.array([light_features(example.working) for example in examples])
    untouched = np.array([example.kind == UNTOUCHED for example in examples])
    save_detectors(sky, fit_cast_detector(features, positive, untouched, photos, seed=SEED))


def save_detectors(sky: SkyDetector, cast: CastDetector) -> None:
    """Replace the built-in detectors."""
    arrays = {
        f"{type(detector).__name__}.{name}": np.asarray(value, np.float32)
        for detector in (sky, cast)
        for name, value in asdict(detector).items()
    }
    PARAMETERS.write_bytes(ModelFile(KIND, {"sky": {}, "light": {}}, arrays).encode())


def measure(data: Path) -> None:
    """Print the share of each kind of unseen picture that is flagged, with Wilson's interval."""
    flags: dict[str, list[bool]] = {}
    sides = {YES: "yes", NO: "no", UNKNOWN: "too close to call"}
    for _, example in examples_of(data, UNSEEN):
        found = detect(example.working)
        for name in "pure_blue_sky", "bluish_cast":
            row = f"{name}, {sides[getattr(example, name)]}: {example.kind}"
            flags.setdefault(row, []).append(getattr(found, name) > 0.5)
    for path in sorted((data / "lighting").glob("*/*.png")):
        pixels = read_photo(path).pixels
        strength = _strength(pixels, read_photo(data / "lighting/right" / path.name).pixels)
        band = next(name for name, top in _STRENGTHS.items() if strength < top)
        row = "lighting: right" if path.parent.name == "right" else f"lighting: wrong, {band}"
        flags.setdefault(row, []).append(detect(working_image(pixels)).bluish_cast > 0.5)
    for row, flagged in sorted(flags.items()):
        low, high = binomtest(sum(flagged), len(flagged)).proportion_ci(method="wilson")
        print(f"{row:64}{len(flagged):5}  {np.mean(flagged):6.1%}  ({low:.1%} to {high:.1%})")


def _strength(wrong: np.ndarray, right: np.ndarray) -> float:
    """The cast between two renderings of a scene: 1 raises blue over red as the standard does."""
    gains = np.log(srgb_to_linear(wrong).mean((0, 1)) / srgb_to_linear(right).mean((0, 1)))
    standard = np.log(bluish_gains())
    return float((gains[2] - gains[0]) / (standard[2] - standard[0]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("EIGENREGIONS_TEST_DATA", "../shared")
    )
    parser.add_argument("--measure-only", action="store_true")
    options = parser.parse_args()
    if not options.measure_only:
        build(options.data)
    measure(options.data)
