"""From rightly balanced photos to the parameters of `auto`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.auto.content import Content, class_maps
from eigenregions.engine.correct.auto.cues import (
    CLASS_PIXEL_CUES,
    CLASS_WHOLE_CUES,
    measure_cues,
    peak_image,
)
from eigenregions.engine.correct.auto.network import Weights, standardised
from eigenregions.engine.photos.read import working_image
from scripts.correction.fit import TrainingCues, error_form, fit
from scripts.correction.simulate import random_cast, with_noise, with_overlay
from scripts.correction.views import random_view

_VIEW_WH = (128, 96)  # large enough for clipping to come before averaging, as in a real photo
_SAMPLED_PIXELS = 192
_CASTS_PER_VIEW = 2
_VISIBLE_ERROR = 2.0


@dataclass(frozen=True, eq=False)
class Source:
    """A right photo; planes that are 1 on its sky, vegetation and skin; any real wrong versions."""

    pixels: Pixels
    classes: Floats
    wrong: Sequence[Pixels] = ()


def draw_examples(sources: Sequence[Source], views: int, rng: Generator) -> TrainingCues:
    """Return the cues and answers of `views` variations of the sources, with and without casts."""
    pixels, whole, forms = [], [], []
    choices = [_class_map_choices(source.pixels, rng) for source in sources]
    for number in range(views):
        chosen, other = number % len(sources), int(rng.integers(len(sources)))
        class_map = choices[chosen][rng.integers(len(choices[chosen]))]
        for wrong, right, maps in _pairs(sources[chosen], class_map, sources[other], rng):
            working, peaks = _unpacked(wrong)
            cues = measure_cues(working, with_noise(peaks, rng), Content.of(working, maps))
            sampled = rng.permutation(len(cues.pixels))[:_SAMPLED_PIXELS]
            pixels.append(cues.pixels[sampled].astype(np.float16))
            whole.append(cues.whole)
            forms.append(error_form(working, _unpacked(right)[0]))
    error_forms = np.array(forms)
    has_cast = (error_forms[:, 9, 9] > _VISIBLE_ERROR**2).astype(np.float32)
    return TrainingCues(np.array(pixels), np.array(whole), error_forms, has_cast)


def train(examples: TrainingCues, epochs: int, rng: Generator, *, classes: bool = True) -> Weights:
    """Return a network's weights, with the means and scales that standardise its cues.

    Without `classes` it is blind to the class maps and the detectors: their scale is 0.
    """
    standard: Weights = {}
    for name, cues, blind in (
        ("pixels", examples.pixels[:, 0].astype(np.float32), CLASS_PIXEL_CUES),
        ("whole", examples.whole, CLASS_WHOLE_CUES),
    ):
        standard[f"{name}_mean"] = cues.mean(axis=0)
        standard[f"{name}_scale"] = 1 / (cues.std(axis=0) + np.float32(1e-3))
        standard[f"{name}_scale"][-blind:] *= classes
    pixels, whole = standardised(standard, examples.pixels, examples.whole)
    return standard | fit(replace(examples, pixels=pixels, whole=whole), epochs, rng)


def _class_map_choices(pixels: Pixels, rng: Generator) -> list[Floats]:
    """Return the class maps of a photo and of a cast of it.

    Maps are costly, so all its examples share these. Which one an example gets does not depend on
    its chosen cast, so they give nothing away.
    """
    return [class_maps(pixels), class_maps(random_cast(pixels, rng))]


def _pairs(
    source: Source, maps: Floats, other: Source, rng: Generator
) -> Iterator[tuple[Pixels, Pixels, Floats]]:
    """Yield `_packed` wrong and right pictures, with their class maps."""
    view = random_view(source.pixels, source.classes, maps, other.pixels, rng)
    right = _packed(view.pixels)
    # Nothing but sky, or nothing but grass, is far likelier to be right than to be cast.
    for chance in [0, *[0.3 if view.filled > 0.93 else 1] * _CASTS_PER_VIEW]:
        pair = random_cast(right, rng) if rng.random() < chance else right, right
        yield *(with_overlay(*pair, rng) if rng.random() < 0.1 else pair), view.maps
    for wrong in source.wrong:
        (top, left), (bottom, end) = rng.integers(0, 10, 2), -rng.integers(1, 10, 2)
        window = np.s_[top:bottom, left:end]
        yield _packed(wrong[window]), _packed(source.pixels[window]), maps


def _packed(pixels: Pixels) -> Pixels:
    """Lay a small copy beside the peaks, so that one cheap cast changes both."""
    return np.hstack(
        [working_image(pixels, _VIEW_WH), peak_image(pixels).reshape(_VIEW_WH[1], -1, 3)]
    )


def _unpacked(packed: Pixels) -> tuple[Pixels, Pixels]:
    return working_image(packed[:, : _VIEW_WH[0]]), packed[:, _VIEW_WH[0] :]
