"""The map model: a network on the patches for each class, then one that also sees those maps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Pixels
from ...features.classic import ClassicFeatures, classic_features, local_mean, mean_over_similar
from ..network import Network
from ..odds import probability
from .edges import follow_edges

PRESENT_SHARE = 0.01
"""A photo shows a class when the class covers this share of it."""

_APPEARANCE_NOISE = np.array([0.05, 0.02, 0.03, 0.3], np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model sees in a photo.

    Attributes
    ----------
    pixels : uint8, shape (height, width, 3)
        The photo.
    patches : float, shape (classes, rows, columns)
        The probability of each class in each patch.
    """

    classes: tuple[str, ...]
    pixels: Pixels
    patches: Floats

    def scores(self) -> dict[str, float]:
        """Return, for each class, the probability that the likeliest 1% of the photo reaches.

        It is above 0.5 when the map gives the class more than 1% of the photo.
        """
        flat = self.patches.reshape(len(self.classes), -1)
        rank = int(flat.shape[1] * (1 - PRESENT_SHARE))
        return dict(zip(self.classes, np.partition(flat, rank)[:, rank].tolist(), strict=True))

    def maps(self) -> dict[str, Floats]:
        """Return each class's probability at each pixel: float32 on 0-1, shape (height, width)."""
        return dict(zip(self.classes, follow_edges(self.patches, self.pixels), strict=True))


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
