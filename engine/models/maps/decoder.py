"""The decoder: a small network from the features of patches and pixels to every class at once.

A photo is cut into *tiles*, whose corners are the centres of four neighbouring patches. At each
pixel of a tile, the corners' projected features are interpolated bilinearly, and the pixel's
features are added. Two layers of rectified linear units then give a logit for each class.

Projecting once for each patch, and a loss that skips unknown answers, are what scikit-learn's
networks cannot do.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Truth
from ...masks.legend import UNKNOWN, YES
from ..odds import probability

_WIDTHS = 96, 48
_WIDE_FROM_CLASSES = 24
_LEARNING_RATE = 0.004
_WARM_UP_STEPS = 30


class Tiles(NamedTuple):
    """The inputs of a decoder.

    Attributes
    ----------
    corners : float32, shape (tiles, 4, patch features)
    blend : float32, shape (tiles, pixels, 4)
        The weight of each corner at each pixel.
    pixels : float32, shape (tiles, pixels, pixel features)
    """

    corners: Floats
    blend: Floats
    pixels: Floats


class Batch(NamedTuple):
    """Tiles with their `truth`, shape (tiles, pixels, classes), and a weight for each tile."""

    tiles: Tiles
    truth: Truth
    weights: Floats


class Decoder(NamedTuple):
    """The weights, each of shape (inputs, outputs), and the biases of the three layers."""

    from_patches: Floats
    from_pixels: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    last: Floats
    last_bias: Floats

    @classmethod
    def untrained(
        cls, patch_features: int, pixel_features: int, shares: Floats, rng: Generator
    ) -> "Decoder":
        """Return random weights that predict about `shares`, the classes' shares of the pixels."""

        def drawn(inputs: int, outputs: int, gain: float) -> Floats:
            return rng.normal(0, gain / inputs**0.5, (inputs, outputs)).astype(np.float32)

        first, second = (w * (2 if len(shares) >= _WIDE_FROM_CLASSES else 1) for w in _WIDTHS)
        return cls(
            drawn(patch_features, first, 0.3),
            drawn(pixel_features, first, 0.5),
            np.zeros(first, np.float32),
            drawn(first, second, 1.4),
            np.zeros(second, np.float32),
            drawn(second, len(shares), 1),
            np.log(shares).astype(np.float32),
        )

    def activations(self, projected: Floats, blend: Floats, pixels: Floats) -> list[Floats]:
        """Return the output of each layer, shape (tiles * pixels, units). The last is the logits.

        The arguments are those of `Tiles`, with `projected` for ``corners @ from_patches``.
        """
        first = pixels.reshape(-1, pixels.shape[-1]) @ self.from_pixels
        first += (blend @ (projected + self.first_bias)).reshape(first.shape)
        second = np.maximum(first, 0, out=first) @ self.second
        second += self.second_bias
        return [first, second, np.maximum(second, 0, out=second) @ self.last + self.last_bias]

    def gradient(self, batch: Batch) -> "Decoder":
        """Return the gradient of the weighted cross-entropy per pixel, over the known answers."""
        corners, blend, pixels = batch.tiles
        corners = corners.reshape(-1, corners.shape[-1])
        projected = (corners @ self.from_patches).reshape(len(blend), 4, -1)
        first, second, logits = self.activations(projected, blend, pixels)
        truth = batch.truth.reshape(logits.shape)
        at_last = (probability(logits) - (truth == YES)) * (truth != UNKNOWN)
        at_last *= np.repeat(batch.weights / len(truth), blend.shape[1])[:, None]
        at_second = (at_last @ self.last.T) * (second > 0)
        at_first = (at_second @ self.second.T) * (first > 0)
        at_corners = blend.transpose(0, 2, 1) @ at_first.reshape(*blend.shape[:2], -1)
        return Decoder(
            corners.T @ at_corners.reshape(len(corners), -1),
            pixels.reshape(len(first), -1).T @ at_first,
            at_first.sum(0),
            first.T @ at_second,
            at_second.sum(0),
            second.T @ at_last,
            at_last.sum(0),
        )


def descend(
    decoder: Decoder, batches: Iterable[Batch], steps: int, report: Callable[[int, int], None]
) -> None:
    """Fit `decoder` in place by Adam (Kingma and Ba 2015), at a rate that falls linearly to 0.

    `batches` has `steps` items. ``report(steps done, steps)`` is called now and then.
    """
    means, squares = ([np.zeros_like(part) for part in decoder] for _ in range(2))
    # The patches' many features move their sum fastest, and the pixels' few slowest.
    paces = (0.3, 3, 1, 1, 1, 1, 1)
    for step, batch in enumerate(batches, 1):
        rate = _LEARNING_RATE * min(step / _WARM_UP_STEPS, 1) * (1 - (step - 1) / steps)
        rate *= (1 - 0.99**step) ** 0.5
        for part, slope, mean, square, pace in zip(
            decoder, decoder.gradient(batch), means, squares, paces, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            part -= rate * pace * mean / (np.sqrt(square) + 1e-8)
        if step % 50 == 0 or step == steps:
            report(step, steps)
