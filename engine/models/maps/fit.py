"""Fitting a classic model to altered copies of labelled photos, in bounded time and memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...arrays import Bools, Floats, Ints, Truth
from ...errors import InputError
from ...features.classic import grid_size
from ...masks.legend import NO, UNKNOWN, YES
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers
from ..network import Network
from ..network_training import Recipe
from .augment import LabelledPhoto, augmented
from .model import MapModel, network_inputs

_SAMPLE_BYTES = 500e6
_MOST_PATCHES_PER_COPY = 300
_EXTRA_SHARE = 0.2  # of the patches drawn from a copy, drawn again from each class that it shows
_LEAST_ODDS = 0.13  # a rarer class counts for more, or it would seldom be predicted at all
_UNALTERED_SHARE = 0.15
_PHOTOS_AT_ONCE = 12


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Labelled photos, which are loaded a few at a time.

    Attributes
    ----------
    datasets
        The name of each photo's data set.
    shows
        Whether each photo shows each class, shape (photos, classes).
    map_batches
        ``map_batches(workers, task, batches, *arguments)`` is ``workers.map``, except that `task`
        gets the `LabelledPhoto` objects in place of each batch of positions.
    """

    classes: tuple[str, ...]
    datasets: Sequence[str]
    shows: Bools
    map_batches: Callable[..., Iterator[Any]]

    @classmethod
    def in_memory(
        cls, classes: tuple[str, ...], datasets: Sequence[str], photos: Sequence[LabelledPhoto]
    ) -> "TrainingSet":
        """Return the training set of photos that are loaded already."""
        shows = np.array([(photo.truth == YES).any(axis=(1, 2)) for photo in photos])
        return cls(classes, datasets, shows, partial(_map_loaded, photos))

    def chances(self) -> Floats:
        """Return the probability of drawing each photo, favouring small sets and rare classes."""
        _, dataset_of, sizes = np.unique(self.datasets, return_inverse=True, return_counts=True)
        by_dataset = sizes[dataset_of] ** -0.5
        by_class = self.shows / np.maximum(self.shows.sum(0), 1) / (2 * len(self.classes))
        chances = np.maximum(by_dataset / by_dataset.sum(), by_class.max(1))
        return np.asarray(chances / chances.sum())


@dataclass(frozen=True, eq=False)
class _Sample:
    """Labelled patches, one a row, with the weight that each gets in learning."""

    features: NDArray[np.float16]
    truth: Truth
    weights: Floats


def fit_model(
    photos: TrainingSet, *, copies: int, seed: int, workers: Workers, progress: Progress = silent
) -> MapModel:
    """Fit a map model to augmented copies of labelled photos.

    Parameters
    ----------
    copies
        The number of augmented copies in all, which sets the time taken.
    seed
        The same seed and photos give the same model, whatever the `workers`.
    """

    def fit_networks(first: tuple[Network, ...], count: int, recipe: Recipe) -> tuple[Network, ...]:
        name = "second" if first else "first"
        rng = np.random.default_rng([seed, len(first)])
        report = partial(progress, f"Looking at photos, {name} pass")
        sample = _draw_sample(photos, first, count, rng, workers, report)
        by_class = photos.classes, sample.truth.T, rng.spawn(len(photos.classes))
        networks = []
        for network in workers.map(partial(_fit_class, sample, recipe), *by_class):
            networks.append(network)
            progress(f"Learning, {name} pass", len(networks), len(photos.classes))
        return tuple(networks)

    first = fit_networks((), copies * 2 // 5, Recipe((48, 24), 200 + copies // 3, 0.03))
    second = fit_networks(first, copies * 3 // 5, Recipe((64, 32), 200 + copies // 2, 0.03))
    return MapModel(photos.classes, first, second)


def _map_loaded(
    photos: Sequence[LabelledPhoto],
    workers: Workers,
    task: Callable[..., Any],
    batches: Iterable[Ints],
    *arguments: Iterable[Any],
) -> Iterator[Any]:
    return workers.map(task, ([photos[i] for i in batch] for batch in batches), *arguments)


def _fit_class(sample: _Sample, recipe: Recipe, name: str, truth: Truth, rng: Generator) -> Network:
    for side, kind in ((YES, "as"), (NO, "as anything but")):
        if not (truth == side).any():
            raise InputError(f"Too little is marked {kind} {name!r} to learn that class from.")
    yes, no = (sample.weights * (truth == side) for side in (YES, NO))
    weights = no + yes * np.clip(_LEAST_ODDS * no.sum() / yes.sum(), 1, 3)
    return recipe.fit(sample.features, truth == YES, weights, rng)


def _draw_sample(
    photos: TrainingSet,
    first: Sequence[Network],
    copies: int,
    rng: Generator,
    workers: Workers,
    report: Callable[[int, int], None],
) -> _Sample:
    draws = np.diff(np.round(np.cumsum(photos.chances()) * copies), prepend=0).astype(int)
    chosen = rng.permutation(np.flatnonzero(draws))
    batches = np.array_split(chosen, -(-len(chosen) // _PHOTOS_AT_ONCE))
    width = len(network_inputs(np.zeros((1, 1, 3), np.uint8), first))
    most_per_copy = 1 + _EXTRA_SHARE * len(photos.classes)
    patches = min(_MOST_PATCHES_PER_COPY, _SAMPLE_BYTES / (2 * width * copies * most_per_copy))

    # Rows that are never written take no memory, and nothing is held twice.
    features = np.empty((int(2 * copies * patches * most_per_copy), width), np.float16)
    truths, weights, filled = [], [], 0
    task = partial(_draw_from_batch, photos.classes, first, patches)
    counts = [draws[batch] for batch in batches]
    results = photos.map_batches(workers, task, batches, counts, rng.spawn(len(batches)))
    for done, samples in enumerate(results, 1):
        for sample in samples:
            features[filled : filled + len(sample.truth)] = sample.features
            filled += len(sample.truth)
            truths.append(sample.truth)
            weights.append(sample.weights)
        report(done, len(batches))
    return _Sample(features[:filled], np.concatenate(truths), np.concatenate(weights))


def _draw_from_batch(
    classes: Sequence[str],
    first: Sequence[Network],
    patches: float,
    photos: Sequence[LabelledPhoto],
    copies: Ints,
    rng: Generator,
) -> list[_Sample]:
    """Draw about `patches` patches from each of a photo's `copies` augmented copies."""
    samples = []
    for photo, count in zip(photos, copies, strict=True):
        for other in rng.integers(len(photos), size=count):
            copy = augmented(photo, photos[other], classes, rng)
            chosen = copy if rng.random() > _UNALTERED_SHARE else photo
            samples.append(_draw_patches(chosen, first, patches, rng))
    return samples


def _draw_patches(
    photo: LabelledPhoto, first: Sequence[Network], count: float, rng: Generator
) -> _Sample:
    """Draw about `count` labelled patches of a photo, and some more of each class that it shows.

    The weights correct only part of that oversampling, so that a small face still counts.
    """
    truth = photo.truth_at(grid_size(photo.pixels)).reshape(len(photo.truth), -1).T
    marked = truth == YES
    ordinary = count / len(truth)
    extra = marked * (_EXTRA_SHARE * count / np.maximum(marked.sum(0), 1))
    chance = np.minimum(ordinary + extra.max(1), 1)
    drawn = (rng.random(len(truth)) < chance) & (truth != UNKNOWN).any(1)
    features = network_inputs(photo.pixels, first).reshape(-1, len(truth))[:, drawn].T
    return _Sample(features.astype(np.float16), truth[drawn], (ordinary / chance[drawn]) ** 0.5)
