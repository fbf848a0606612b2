"""Fitting a decoder to labelled photos, in bounded time and memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Truth
from ...errors import InputError
from ...features.dinov2 import Dinov2Options
from ...features.pixel import COLOUR_FEATURES, PIXEL_FEATURES, pixel_features
from ...masks.legend import NO, UNKNOWN, YES
from ...runtime.progress import Progress, silent
from .augment import LabelledPhoto
from .decoded import DecoderModel, Tiling
from .decoder import Batch, Decoder, Tiles, descend
from .model import Combination, single_classes

LEAST_STEPS, MOST_STEPS = 400, 6000
_MOST_TILES = 120_000  # at most 1.2 GB, with 150 classes and no corner shared
_PIXELS_PER_TILE = 16
_TILES_PER_BATCH = 192
_DROPOUT = 0.3
_COLOURLESS_SHARE = 0.15
_STRANGE_SHARE, _STRANGE_LIKENESS = 0.12, 0.4
_MOST_COMBINATIONS = 255  # so that a label map has 8 bits, and a value to spare


class TileSample(NamedTuple):
    """Some pixels of some tiles, with their truth.

    Attributes
    ----------
    patches : float16, shape (patches, patch features)
    corners : int, shape (tiles, 4)
        Rows of `patches`.
    blend, pixels : float16
        As in `Tiles`.
    truth : int8, shape (tiles, pixels, classes)
    """

    patches: NDArray[np.float16]
    corners: Ints
    blend: NDArray[np.float16]
    pixels: NDArray[np.float16]
    truth: Truth


def draw_tiles(
    photo: LabelledPhoto, patches: Floats, tiling: Tiling, photos: int, rng: Generator
) -> TileSample:
    """Draw a photo's share of the sample, favouring the tiles of its small classes.

    Parameters
    ----------
    patches : float, shape (rows, columns, features)
    photos
        How many photos share the sample.
    """
    truth = tiling.cut(photo.truth_at(tiling.size_wh))
    tiles = np.flatnonzero((truth != UNKNOWN).any(axis=(1, 2)))
    if len(tiles) > (count := _MOST_TILES // photos):
        shown = (truth[tiles] == YES).any(axis=1)
        favour = np.maximum(shown * len(tiles) / np.maximum(shown.sum(0), 1), 1).max(1) ** 0.5
        tiles = rng.choice(tiles, count, replace=False, p=favour / favour.sum())
    within = rng.random((len(tiles), truth.shape[1])).argsort(1)[:, :_PIXELS_PER_TILE]
    used, corners = np.unique(tiling.corners()[tiles], return_inverse=True)
    detail = tiling.cut(pixel_features(photo.pixels, tiling.size_wh))
    return TileSample(
        patches.reshape(-1, patches.shape[2])[used].astype(np.float16),
        corners,
        tiling.blend()[within].astype(np.float16),
        detail[tiles[:, None], within].astype(np.float16),
        truth[tiles[:, None], within],
    )


def fit_decoder(
    classes: tuple[str, ...],
    samples: Iterable[TileSample],
    pretrained: Dinov2Options | None,
    rng: Generator,
    progress: Progress = silent,
) -> DecoderModel:
    """Fit a model to the `draw_tiles` of each photo, whose features `pretrained` names.

    Raises
    ------
    InputError
        If nothing is known not to be one of the classes.
    """
    parts = list(samples)
    steps = int(np.clip(4 * len(parts) + 20 * len(classes), LEAST_STEPS, MOST_STEPS))
    combinations = _combinations(classes, [part.truth for part in parts])
    yes, no = (sum((part.truth == side).sum((0, 1)) for part in parts) for side in (YES, NO))
    for name in np.array(classes)[no == 0].tolist():
        raise InputError(f"Too little is marked as anything but {name!r} to learn that class from.")
    sample = _joined(parts)
    typical = sample.patches[:: len(sample.patches) // 20_000 + 1].astype(np.float32)
    centre, spread = typical.mean(0), typical.std(0) + np.float32(1e-3)

    shares = np.asarray((yes + 1) / (yes + no + 1))
    decoder = Decoder.untrained(len(centre), PIXEL_FEATURES, shares, rng)
    batches = _batches(sample, centre, spread, steps, rng)
    if () in combinations:
        batches = _with_strangers(batches, len(centre), rng)
    descend(decoder, batches, steps, partial(progress, "Learning"))
    from_patches = decoder.from_patches / spread[:, None]
    first_bias = decoder.first_bias - centre @ from_patches
    unscaled = decoder._replace(from_patches=from_patches, first_bias=first_bias)
    return DecoderModel(classes, pretrained, unscaled, combinations)


def _joined(parts: list[TileSample]) -> TileSample:
    """Join samples, and empty `parts` meanwhile, so that nothing is held twice."""
    whole = TileSample._make(
        np.empty((sum(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
        for arrays in zip(*parts, strict=True)
    )
    ends = [len(array) for array in whole]
    while parts:
        part = parts.pop()
        part = part._replace(corners=part.corners + ends[0] - len(part.patches))
        for field, array in enumerate(part):
            whole[field][ends[field] - len(array) : ends[field]] = array
            ends[field] -= len(array)
    return whole


def _batches(
    sample: TileSample, centre: Floats, spread: Floats, steps: int, rng: Generator
) -> Iterator[Batch]:
    """Draw batches of standardised tiles, with dropout, and some without their colour.

    Tiles of rare classes are drawn more often, and their weights undo only half of that.
    """
    shown = sample.truth.max(axis=1) == YES
    rarity = (len(shown) / np.maximum(shown.sum(0), 1)).astype(np.float32)
    favour = np.maximum(shown * rarity, 1).max(1).astype(float) ** 0.5
    drawn = rng.choice(len(favour), (steps, _TILES_PER_BATCH), p=favour / favour.sum())
    weights = (favour**-0.5 / np.mean(favour[drawn] ** -0.5)).astype(np.float32)
    # Drawing dropout anew would take as long as the step, so each step takes a window of this.
    kept = rng.random((2 * _TILES_PER_BATCH, 4, len(centre))) > _DROPOUT
    scales = kept / (np.float32(1 - _DROPOUT) * spread)
    for tiles in drawn:
        corners = sample.patches[sample.corners[tiles]].astype(np.float32)
        corners -= centre
        corners *= scales[rng.integers(len(tiles)) :][: len(tiles)]
        pixels = sample.pixels[tiles].astype(np.float32)
        pixels[: int(_COLOURLESS_SHARE * len(tiles)), :, -COLOUR_FEATURES:] = 0
        blend = sample.blend[tiles].astype(np.float32)
        yield Batch(Tiles(corners, blend, pixels), sample.truth[tiles], weights[tiles])


def _with_strangers(batches: Iterable[Batch], width: int, rng: Generator) -> Iterator[Batch]:
    """Turn a few tiles into things that only resemble them, and are none of the classes.

    Without these, a model that has seen sheep and no dogs takes any dog for a sheep.
    """
    noise = rng.normal(0, (1 - _STRANGE_LIKENESS**2) ** 0.5, (1000, 1, width)).astype(np.float32)
    count = int(_STRANGE_SHARE * _TILES_PER_BATCH)
    for batch in batches:
        batch.tiles.corners[-count:] *= _STRANGE_LIKENESS
        batch.tiles.corners[-count:] += noise[rng.integers(len(noise), size=count)]
        batch.truth[-count:] = NO
        yield batch


def _combinations(classes: Sequence[str], truths: Sequence[Truth]) -> tuple[Combination, ...]:
    """Each class alone, the commonest overlaps, and no class if the masks have such pixels."""
    overlaps: Counter[Combination] = Counter()
    has_other = False
    for truth in truths:
        marked = truth[(truth == YES).sum(2) > 1] == YES
        packed = np.packbits(marked, axis=1)
        _, firsts, counts = np.unique(packed, axis=0, return_index=True, return_counts=True)
        for row, count in zip(marked[firsts], counts.tolist(), strict=True):
            overlaps[tuple(np.flatnonzero(row).tolist())] += count
        has_other |= bool((truth.max(axis=2) == NO).any())
    common = overlaps.most_common(_MOST_COMBINATIONS - len(classes) - 1)
    return *single_classes(classes)[not has_other :], *sorted(dict(common))
