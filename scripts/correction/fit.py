"""Fitting the network, by gradient descent on a close stand-in for CIEDE2000."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from skimage.color import deltaE_ciede2000, rgb2lab

from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.auto.network import CHANGE_SCALE, VOTED, Weights, forward
from eigenregions.engine.correct.classic import Scene
from eigenregions.engine.correct.correction import lifted
from eigenregions.engine.models.odds import probability

_PIXEL_WIDTH, _HEADS, _WIDTH = 32, 8, 128
_BATCH = 256
_RATE, _DECAY = 8e-3, 0.1
_GATE_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class TrainingCues:
    """Standardised cues of a sample of pixels and of the whole, and the answers, by photo."""

    pixels: Floats
    whole: Floats
    error_forms: Floats
    has_cast: Floats


def error_form(wrong: Pixels, right: Pixels) -> Floats:
    """Return Q, shape (10, 10): a correction leaves a mean squared CIEDE2000 of about x Q x.

    There x is the nine numbers of its `change`, and then 1. Clipped pixels are left out.
    """
    wrong, right = wrong[::3, ::3], right[::3, ::3]
    kept = Scene.of(wrong).unclipped
    levels, right = wrong[kept].astype(np.float32), right[kept]
    moves = np.zeros((len(levels), 3, 10), np.float32)
    for channel in range(3):
        moves[:, channel, 3 * channel : 3 * channel + 3] = lifted(levels)
    moves[..., 9] = levels - right
    weighted = (_metric_roots()[*(right.T // 8)] @ moves).reshape(-1, 10)
    return np.asarray(weighted.T @ weighted / max(len(levels), 1))


def fit(examples: TrainingCues, epochs: int, rng: Generator) -> Weights:
    """Return the weights of a network fitted to `examples`."""
    weights = initial_weights(examples.pixels.shape[2], examples.whole.shape[1], rng)
    means = {name: np.zeros_like(values) for name, values in weights.items()}
    count, sampled = examples.pixels.shape[:2]
    steps = epochs * count // _BATCH
    for step in range(1, steps + 1):
        chosen, start = rng.integers(count, size=_BATCH), rng.integers(sampled // 2)
        batch = TrainingCues(
            examples.pixels[chosen, start : start + sampled // 2],
            examples.whole[chosen],
            examples.error_forms[chosen],
            examples.has_cast[chosen],
        )
        rate = _RATE * min(step / 100, 1 - step / steps)
        for name, gradient in loss_and_gradients(weights, batch)[1].items():
            means[name] += 0.1 * (gradient - means[name])
            if gradient.ndim == 2:
                direction = _orthogonal(means[name])
            else:
                direction = means[name] / (np.sqrt(np.mean(gradient**2)) + 1e-6)
            weights[name] -= rate * (direction + _DECAY * weights[name])
    return weights


def initial_weights(pixel_cues: int, whole_cues: int, rng: Generator) -> Weights:
    """Draw the weights that fitting starts from."""
    shapes = {
        "first": (pixel_cues, _PIXEL_WIDTH),
        "second": (_PIXEL_WIDTH, _PIXEL_WIDTH),
        "votes": (_PIXEL_WIDTH, _HEADS),
        "third": (_HEADS * VOTED + _PIXEL_WIDTH + whole_cues, _WIDTH),
        "fourth": (_WIDTH, _WIDTH),
        "output": (_WIDTH, 10),
    }
    weights: Weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights[name] = rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    return weights


def loss_and_gradients(weights: Weights, batch: TrainingCues) -> tuple[float, Weights]:
    """Return the error left on photos with a cast plus the log loss of the odds, and its slopes."""
    seen = forward(weights, batch.pixels, batch.whole)
    count, sampled = batch.pixels.shape[:2]
    x = np.hstack([seen.changes.reshape(count, 9), np.ones((count, 1), np.float32)])
    slopes = (batch.error_forms @ x[..., None])[..., 0]
    errors = np.sqrt(np.maximum((slopes * x).sum(axis=1), 0) + 0.1)
    odds = seen.cast_log_odds
    log_losses = np.logaddexp(0, odds) - batch.has_cast * odds
    loss = np.mean(batch.has_cast * errors + _GATE_WEIGHT * log_losses)
    slopes[:, :9] *= CHANGE_SCALE.ravel() * (batch.has_cast / errors)[:, None]
    slopes[:, 9] = _GATE_WEIGHT * (probability(odds) - batch.has_cast)

    gradients: Weights = {}

    def back(name: str, inputs: Floats, slopes: Floats) -> Floats:
        flat = slopes.reshape(-1, slopes.shape[-1])
        gradients[name] = inputs.reshape(len(flat), -1).T @ flat
        gradients[f"{name}_bias"] = np.ones(len(flat), flat.dtype) @ flat
        return np.asarray(flat @ weights[name].T).reshape(inputs.shape)

    slopes = back("output", seen.fourth, slopes / count) * (seen.fourth > 0)
    slopes = back("fourth", seen.third, slopes) * (seen.third > 0)
    slopes = back("third", seen.summary, slopes)
    on_voted, on_mean, _ = np.split(slopes, np.cumsum([_HEADS * VOTED, _PIXEL_WIDTH]), axis=1)
    slopes = on_voted.reshape(count, _HEADS, VOTED) @ batch.pixels[..., :VOTED].swapaxes(1, 2)
    slopes = seen.attention * (slopes - (slopes * seen.attention).sum(axis=2, keepdims=True))
    slopes = back("votes", seen.second, slopes.swapaxes(1, 2))
    slopes += on_mean[:, None] / sampled
    slopes *= seen.second > 0
    slopes = back("second", seen.first, slopes)
    slopes *= seen.first > 0
    back("first", batch.pixels, slopes)
    return float(loss), gradients


def _orthogonal(matrix: Floats) -> Floats:
    """Even out a step's singular values by Newton-Schulz iteration, as the Muon optimiser does."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(4):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return np.asarray(matrix * (0.25 * max(matrix.shape) ** 0.5))


@cache
def _metric_roots() -> Floats:
    """Return R, shape (32, 32, 32, 3, 3): near an sRGB colour, a step s has CIEDE2000 |R s|."""
    colours = np.moveaxis(np.indices((32, 32, 32)), 0, -1) * 8 + 3.5

    def squared(step: Floats) -> Floats:
        ends = rgb2lab((colours - step) / 255), rgb2lab((colours + step) / 255)
        return np.asarray(deltaE_ciede2000(*ends) ** 2 / 4)

    units = np.eye(3)
    metric = np.array([[squared(a + b) - squared(a - b) for a in units] for b in units]) / 4
    sizes, axes = np.linalg.eigh(np.moveaxis(metric, (0, 1), (-2, -1)))
    roots = np.sqrt(sizes.clip(0))[..., None] * axes.swapaxes(-1, -2)
    return np.asarray(roots, np.float32)
