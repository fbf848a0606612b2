"""The small network behind `auto`.

Two layers look at each pixel alone and cast votes: each of several *heads* weighs the pixels
(one may favour grey roads, another highlights or foliage) and averages their colour. Two more
layers turn those averages and the whole photo's cues into a correction, and into the odds that
there is a cast at all.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats

Weights = dict[str, Floats]
"""Each layer's matrix under its name, and its bias under ``NAME_bias``; see `standardised`."""

VOTED = 3
"""How many of a pixel's cues the heads average: its colour."""

CHANGE_SCALE = np.float32(0.03) + np.float32(0.07) * np.eye(3, dtype=np.float32)
"""The usual size of each number of a correction, so that the outputs are near 1."""


@dataclass(frozen=True, eq=False)
class Activations:
    """What each layer gave for a batch of photos."""

    first: Floats
    second: Floats
    attention: Floats
    summary: Floats
    third: Floats
    fourth: Floats
    output: Floats

    @property
    def changes(self) -> Floats:
        """The correction of each photo if it has a cast, shape (photos, 3, 3)."""
        return self.output[:, :9].reshape(-1, 3, 3) * CHANGE_SCALE

    @property
    def cast_log_odds(self) -> Floats:
        """The log odds that each photo has a cast."""
        return self.output[:, 9]


def standardised(weights: Weights, pixels: Floats, whole: Floats) -> tuple[Floats, Floats]:
    """Centre and scale the cues of pixels and of whole photos, as in training."""
    pixels, whole = pixels - weights["pixels_mean"], whole - weights["whole_mean"]
    pixels *= weights["pixels_scale"]
    return pixels, whole * weights["whole_scale"]


def forward(weights: Weights, pixels: Floats, whole: Floats) -> Activations:
    """Run standardised cues, shapes (photos, pixels, P) and (photos, W), through the network."""

    def layer(name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs.reshape(-1, inputs.shape[-1]) @ weights[name]
        outputs += weights[f"{name}_bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def rectified(name: str, inputs: Floats) -> Floats:
        outputs = layer(name, inputs)
        return np.maximum(outputs, 0, out=outputs)

    first = rectified("first", pixels)
    second = rectified("second", first)
    votes = np.ascontiguousarray(layer("votes", second).swapaxes(1, 2))
    attention = np.exp(votes - votes.max(axis=2, keepdims=True))
    attention /= attention.sum(axis=2, keepdims=True)
    voted = (attention @ pixels[..., :VOTED]).reshape(len(pixels), -1)
    evenly = np.full(pixels.shape[1], 1 / pixels.shape[1], np.float32)
    summary = np.hstack([voted, evenly @ second, whole])
    third = rectified("third", summary)
    fourth = rectified("fourth", third)
    return Activations(first, second, attention, summary, third, fourth, layer("output", fourth))
