"""What map models predict, and the classic model, of which the built-in one is an instance.

The classic model has a network on the patches for each class, then one that also sees those maps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Pixels, SizeWH
from ...features.classic import ClassicFeatures, classic_features, local_mean, mean_over_similar
from ...masks.legend import OTHER_NAME, Names
from ..network import Network
from ..odds import probability
from .edges import follow_edges

PRESENT_SHARE = 0.01
"""A photo shows a class when the class covers this share of it."""

Combination = tuple[int, ...]
"""The positions of the classes that one pixel has: one, several that overlap, or none."""

_ALWAYS_GUIDED, _FAINT = 12, 0.1
_APPEARANCE_NOISE = np.array([0.05, 0.02, 0.03, 0.3], np.float32)[:, None]


def single_classes(classes: Sequence[str]) -> tuple[Combination, ...]:
    """Return the combination of no class, and then each class alone."""
    return (), *((position,) for position in range(len(classes)))


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model sees in a photo.

    Attributes
    ----------
    pixels : uint8, shape (height, width, 3)
        The photo.
    patches : float, shape (classes, rows, columns)
        The probability of each class in each patch.
    combinations
        What a pixel of `labels` can be. By default, `single_classes`.
    """

    classes: tuple[str, ...]
    pixels: Pixels
    patches: Floats
    combinations: tuple[Combination, ...] = ()

    def scores(self) -> dict[str, float]:
        """Return, for each class, the probability that the likeliest 1% of the photo reaches.

        It is above 0.5 when the map gives the class more than 1% of the photo.
        """
        flat = self.patches.reshape(len(self.classes), -1)
        rank = int(flat.shape[1] * (1 - PRESENT_SHARE))
        return dict(zip(self.classes, np.partition(flat, rank)[:, rank].tolist(), strict=True))

    def maps(self) -> dict[str, Floats]:
        """Return each class's probability at each pixel: float32 on 0-1, shape (height, width)."""
        peaks = self.patches.max(axis=(1, 2))
        is_guided = peaks > _FAINT  # edges take time, and most of many classes are absent
        is_guided[np.argsort(-peaks)[:_ALWAYS_GUIDED]] = True
        guided = iter(follow_edges(self.patches[is_guided], self.pixels))
        size_wh = self.pixels.shape[1::-1]
        return {
            name: next(guided) if has_edges else np.asarray(cv2.resize(plane, size_wh), np.float32)
            for name, plane, has_edges in zip(self.classes, self.patches, is_guided, strict=True)
        }

    def labels(self, size_wh: SizeWH) -> NDArray[np.uint8]:
        """Return the likeliest of `combinations` at each pixel, as the values of `label_legend`.

        The classes are taken as independent, so that is the one whose log odds sum highest.

        Returns
        -------
        uint8, shape (height, width)
        """
        by_value, odds = _by_value(self.classes, self.combinations), _log_odds(self.patches)
        winners = np.argmax([odds[list(members)].sum(0) for members in by_value.values()], axis=0)
        values = np.array(list(by_value))[np.unique(winners)].tolist()
        shown = sorted({position for value in values for position in by_value[value]})
        labels = np.full(size_wh[::-1], values[0], np.uint8)
        if len(values) == 1:
            return labels
        odds = _log_odds(np.stack(follow_edges(self.patches[shown], self.pixels)))
        best = np.full(size_wh[::-1], -np.inf, np.float32)
        for value in values:
            total = cv2.resize(odds[np.isin(shown, by_value[value])].sum(0), size_wh)
            labels[total > best] = value
            np.maximum(best, total, out=best)
        return labels


def label_legend(classes: Sequence[str], combinations: Sequence[Combination]) -> dict[int, Names]:
    """Return what each value of a label map means: 0 ``other``, the classes, then overlaps."""
    return {
        value: tuple(classes[position] for position in members) or (OTHER_NAME,)
        for value, members in _by_value(classes, combinations).items()
    }


def _log_odds(chances: Floats) -> Floats:
    chances = np.clip(chances, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(chances / (1 - chances)))


def _by_value(
    classes: Sequence[str], combinations: Sequence[Combination]
) -> dict[int, Combination]:
    combinations = combinations or single_classes(classes)
    return dict(enumerate(combinations, 0 if () in combinations else 1))


@dataclass(frozen=True, eq=False)
class MapModel:
    """A classifier of pixels. Classes are decided independently, so they may overlap.

    Attributes
    ----------
    first, second
        The network of each class in each of the two passes.
    """

    classes: tuple[str, ...]
    first: tuple[Network, ...]
    second: tuple[Network, ...]

    @property
    def pretrained(self) -> None:
        """It uses no pretrained features."""

    @property
    def combinations(self) -> tuple[Combination, ...]:
        """What a pixel of its label maps can be."""
        return single_classes(self.classes)

    def predict(self, pixels: Pixels) -> Prediction:
        """Classify a photo.

        Parameters
        ----------
        pixels : uint8, shape (height, width, 3)
            An upright sRGB photo of any size.
        """
        features = network_inputs(pixels, self.first)
        return Prediction(self.classes, pixels, probability(_logits(self.second, features)))


def network_inputs(pixels: Pixels, first: Sequence[Network]) -> Floats:
    """Compute what the networks of one pass get for each patch.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.
    first
        Empty for the first pass. For the second, the networks of the first.

    Returns
    -------
    float32, shape (inputs, rows, columns)
    """
    patches = classic_features(pixels)
    if not first:
        return patches.features
    return np.concatenate(
        [patches.features, *_context_features(_logits(first, patches.features), patches)]
    )


def _logits(networks: Sequence[Network], features: Floats) -> Floats:
    columns = features.reshape(len(features), -1)
    return np.reshape([network.logits(columns) for network in networks], (-1, *features.shape[1:]))


def _context_features(logits: Floats, patches: ClassicFeatures) -> list[Floats]:
    """The first pass's probabilities at, near and on patches like each patch, and overall."""
    logits = np.clip(logits, -8, 8)
    chances = probability(logits)
    nearby = local_mean(chances, 1)
    overall = np.sqrt(chances.mean((1, 2), keepdims=True)), nearby.max((1, 2), keepdims=True)
    return [
        logits,
        nearby,
        local_mean(chances, 2.5),
        local_mean(chances, 7),
        local_mean(chances, 2, down=-5),
        local_mean(chances, 2, down=5),
        mean_over_similar(np.concatenate([chances, logits]), patches.memberships),
        _distance_to_class_appearance(chances, patches.appearance[: len(_APPEARANCE_NOISE)]),
        *(np.broadcast_to(summary, chances.shape) for summary in overall),
    ]


def _distance_to_class_appearance(chances: Floats, appearance: Floats) -> Floats:
    """The log distance of each patch from the mean appearance of each class in this photo."""
    values = appearance.reshape(len(appearance), -1)
    weights = chances.reshape(len(chances), 1, -1) ** 2 + 1e-4
    weights /= weights.sum(2, keepdims=True)
    squares = (values - (weights * values).sum(2, keepdims=True)) ** 2
    variances = (weights * squares).sum(2, keepdims=True) + _APPEARANCE_NOISE**2
    return np.reshape(np.log1p((squares / variances).sum(1)), chances.shape)
