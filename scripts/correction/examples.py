"""Training examples: variations of rightly balanced photos, with and without casts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator

from eigenregions.engine.arrays import Bools, Floats, Ints, Pixels
from eigenregions.engine.correct.learned.cues import log_colours, measure_cues, peak_image
from eigenregions.engine.correct.learned.patches import balanced_features, patch_cues
from eigenregions.engine.photos.colour import srgb_to_linear
from eigenregions.engine.photos.read import WORKING_SIZE_WH, working_image
from scripts.correction.loss import error_form
from scripts.correction.simulate import tone_curve, with_noise, with_overlay
from scripts.correction.views import random_view, random_window

Simulator = Callable[[Pixels, Generator], Pixels]

_VIEW_WH = (128, 96)  # large enough for clipping to come before averaging, as in a real photo
_SAMPLED_PIXELS = 160
_CASTS_PER_VIEW = 4
_COMPONENTS = 64
_LEVELS = np.arange(256, dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Source:
    """A right photo; planes that are 1 on its sky, vegetation and skin; any real wrong versions."""

    pixels: Pixels
    classes: Floats
    wrong: Sequence[Pixels] = ()


@dataclass(frozen=True, eq=False)
class Examples:
    """Cues and answers. The versions of one view share their sampled pixels and patch cues.

    Attributes
    ----------
    pixels, whole : float32, shapes (examples, sampled, P) and (examples, W)
        From `measure_cues`.
    shifts : float32, shape (examples, sampled, 3)
        How far the cast moved each pixel's `log_colours`.
    error_forms : float32, shape (examples, 10, 10)
        From `error_form`.
    views : int, shape (examples,)
        Each example's row of `patches`.
    patches : float32, shape (views, sampled, components)
        From `patch_cues`.
    of_real_scene : bool, shape (examples,)
        Whether the example's source has real wrong versions.
    """

    pixels: Floats
    whole: Floats
    shifts: Floats
    error_forms: Floats
    views: Ints
    patches: Floats
    of_real_scene: Bools


def principal_components(sources: Sequence[Source]) -> Floats:
    """Return the projection that `patch_cues` takes, shape (768, 64)."""
    grids = [balanced_features(source.pixels) for source in sources]
    features = np.vstack([grid.reshape(-1, grid.shape[2]) for grid in grids])
    axes = np.linalg.eigh(np.corrcoef(features.T))[1][:, ::-1][:, :_COMPONENTS]
    return np.asarray(axes / features.std(axis=0)[:, None], np.float32)


def draw_examples(
    sources: Sequence[Source], rounds: Sequence[Simulator], projection: Floats | None, seed: int
) -> Examples:
    """Draw a view of each source in each round, with casts from that round's simulator.

    Without a `projection`, there are no patch cues.
    """
    seeded = [(each, np.random.default_rng([seed, number])) for number, each in enumerate(rounds)]
    rows, patches = [], []
    for view, ((simulate, rng), source) in enumerate(product(seeded, sources)):
        other = sources[rng.integers(len(sources))]
        real = source.wrong and rng.random() < 0.5
        shown, pairs = _real(source, rng) if real else _simulated(source, other, simulate, rng)
        sampled = rng.choice(np.prod(WORKING_SIZE_WH), _SAMPLED_PIXELS, replace=False)
        if projection is None:
            patches.append(np.empty((len(sampled), 0), np.float32))
        else:
            patches.append(patch_cues(balanced_features(shown), projection)[sampled])
        for pair in pairs:
            wrong, right = with_overlay(*pair, rng) if rng.random() < 0.1 else pair
            (working, peaks), wanted = _unpacked(wrong), _unpacked(right)[0]
            cues = measure_cues(working, with_noise(peaks, rng))
            pixels = cues.pixels[sampled]
            shifts = pixels[:, :3] - log_colours(wanted).reshape(-1, 3)[sampled]
            rows.append((pixels, cues.whole, shifts, error_form(working, wanted), view))
    pixels, whole, shifts, forms, views = map(np.array, zip(*rows, strict=True))
    of_real_scene = np.array([bool(source.wrong) for source in sources])[views % len(sources)]
    return Examples(pixels, whole, shifts, forms, views, np.array(patches), of_real_scene)


# Each of the next two returns the picture that the features are taken from, and `_packed` wrong
# and right pairs. That picture's cast is drawn apart from theirs, so it gives nothing away.
_Drawn = tuple[Pixels, list[tuple[Pixels, Pixels]]]


def _simulated(source: Source, other: Source, simulate: Simulator, rng: Generator) -> _Drawn:
    view, filled = random_view(source.pixels, source.classes, other.pixels, rng)
    right = _packed(view)
    # Nothing but sky, or nothing but grass, is far likelier to be right than to be cast.
    chance = 0.3 if filled > 0.93 else 1
    wrong = [simulate(right, rng) for _ in range(_CASTS_PER_VIEW) if rng.random() < chance]
    shown = simulate(view, rng) if rng.random() < 0.6 else view
    return shown, [(version, right) for version in (right, *wrong)]


def _real(source: Source, rng: Generator) -> _Drawn:
    window, step = random_window(source.pixels, rng), rng.choice([1, -1])
    exposure = np.exp(rng.normal(0, 0.12)) if rng.random() < 0.5 else 1
    contrast = rng.uniform(0, 0.7) if rng.random() < 0.5 else 0
    curve = tone_curve((_LEVELS * float(exposure)).clip(0, 255), contrast).round().astype(np.uint8)
    versions = [
        np.ascontiguousarray(curve[version[window][:, ::step]])
        for version in (source.pixels, *source.wrong, *_other_presets(source, rng))
    ]
    right = _packed(versions[0])
    return versions[rng.integers(len(versions))], [(_packed(each), right) for each in versions]


def _other_presets(source: Source, rng: Generator) -> Iterator[Pixels]:
    """Mix each real wrong version with the right one, in light: a camera's milder error."""
    for wrong in source.wrong:
        share = rng.uniform(0.35, 1.1)
        light = cv2.addWeighted(
            srgb_to_linear(wrong), share, srgb_to_linear(source.pixels), 1 - share, 0
        )
        yield np.interp(light, srgb_to_linear(_LEVELS), _LEVELS).round().astype(np.uint8)


def _packed(pixels: Pixels) -> Pixels:
    """Lay a small copy beside the peaks, so that one cheap cast changes both."""
    return np.hstack(
        [working_image(pixels, _VIEW_WH), peak_image(pixels).reshape(_VIEW_WH[1], -1, 3)]
    )


def _unpacked(packed: Pixels) -> tuple[Pixels, Pixels]:
    return working_image(packed[:, : _VIEW_WH[0]]), packed[:, _VIEW_WH[0] :]
