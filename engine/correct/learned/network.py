"""The small network behind `auto` and `content`.

Two layers look at each pixel alone. They estimate how far a cast has moved it from the colour
that it should have, and how much each of several *heads* should trust that: one may favour grey
roads, another highlights or skin. Two more layers turn the heads' averages and the whole photo's
cues into a correction, and into the odds that there is a cast at all.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats

Weights = dict[str, Floats]
"""Each layer's matrix under its name, and its bias under ``NAME_bias``."""

COLOUR = 3
"""How many of a pixel's first cues are its colour."""

CHANGE_SCALE = np.float32(0.03) + np.float32(0.07) * np.eye(3, dtype=np.float32)
"""The usual size of each number of a correction, so that the outputs are near 1."""


@dataclass(frozen=True, eq=False)
class Activations:
    """What each layer gave for a batch of photos."""

    first: Floats
    second: Floats
    estimates: Floats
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


def forward(weights: Weights, pixels: Floats, whole: Floats) -> Activations:
    """Run the network on standardised cues.

    Parameters
    ----------
    pixels : float32, shape (photos, pixels, P)
    whole : float32, shape (photos, W)
    """

    def layer(name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs.reshape(-1, inputs.shape[-1]) @ weights[name]
        outputs += weights[f"{name}_bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def rectified(name: str, inputs: Floats) -> Floats:
        outputs = layer(name, inputs)
        return np.maximum(outputs, 0, out=outputs)

    first = rectified("first", pixels)
    second = rectified("second", first)
    opinions = layer("votes", second)
    colours = pixels[..., :COLOUR]
    estimates = np.concatenate([colours, colours - opinions[..., :COLOUR]], axis=2)
    votes = np.ascontiguousarray(opinions[..., COLOUR:].swapaxes(1, 2))
    attention = np.exp(votes - votes.max(axis=2, keepdims=True))
    attention /= attention.sum(axis=2, keepdims=True)
    voted = (attention @ estimates).reshape(len(pixels), -1)
    evenly = np.full(pixels.shape[1], 1 / pixels.shape[1], np.float32)
    summary = np.hstack([voted, evenly @ second, whole])
    third = rectified("third", summary)
    fourth = rectified("fourth", third)
    output = layer("output", fourth)
    return Activations(first, second, estimates, attention, summary, third, fourth, output)
