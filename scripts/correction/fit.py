"""Fitting one network, by gradient descent on a close stand-in for CIEDE2000."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from eigenregions.engine.arrays import Floats, Ints
from eigenregions.engine.correct.learned.network import CHANGE_SCALE, COLOUR, Weights, forward
from eigenregions.engine.models.odds import probability
from scripts.correction.examples import Examples

_HEADS = 8
_BATCH, _BATCH_PIXELS = 256, 48
_VISIBLE_ERROR = 2.0


@dataclass(frozen=True)
class Recipe:
    """How a network is fitted.

    Attributes
    ----------
    steps, rate, decay
        The number of batches, the highest learning rate, and the weight decay.
    pixel_width, width
        Of the layers that see a pixel, and of those that see the whole photo.
    gate_weight, shift_weight
        Beside the error that is left: the weights of the log loss of the odds, and of the error
        in each pixel's estimate of the cast.
    patch_noise
        The deviation of the noise on the patch cues. Without it, they identify each training photo.
    real_scene_weight
        How many times as often the examples of scenes with real wrong balances are drawn.
    """

    steps: int = 4000
    rate: float = 8e-3
    decay: float = 0.1
    pixel_width: int = 48
    width: int = 128
    gate_weight: float = 3.0
    shift_weight: float = 0.5
    patch_noise: float = 0.5
    real_scene_weight: int = 1


@dataclass(frozen=True, eq=False)
class Batch:
    """Standardised `Examples`, with any patch cues after each pixel's other cues."""

    pixels: Floats
    whole: Floats
    shifts: Floats
    error_forms: Floats


def fit(examples: Examples, recipe: Recipe, rng: Generator) -> Weights:
    """Return the weights of a network fitted to standardised `examples`."""
    pixel_cues = examples.pixels.shape[2] + examples.patches.shape[2]
    weights = initial_weights(pixel_cues, examples.whole.shape[1], recipe, rng)
    means = {name: np.zeros_like(values) for name, values in weights.items()}
    repeats = np.where(examples.of_real_scene, recipe.real_scene_weight, 1)
    pool = np.repeat(np.arange(len(repeats)), repeats)
    for step in range(1, recipe.steps + 1):
        batch = _draw_batch(examples, pool, recipe.patch_noise, rng)
        rate = recipe.rate * min(step / 100, 1 - step / recipe.steps)
        for name, gradient in loss_and_gradients(weights, batch, recipe)[1].items():
            means[name] += 0.1 * (gradient - means[name])
            if gradient.ndim == 2:
                direction = _orthogonal(means[name])
            else:
                direction = means[name] / (np.sqrt(np.mean(gradient**2)) + 1e-6)
            weights[name] -= rate * (direction + recipe.decay * weights[name])
    return weights


def initial_weights(pixel_cues: int, whole_cues: int, recipe: Recipe, rng: Generator) -> Weights:
    """Draw the weights that fitting starts from."""
    shapes = {
        "first": (pixel_cues, recipe.pixel_width),
        "second": (recipe.pixel_width, recipe.pixel_width),
        "votes": (recipe.pixel_width, COLOUR + _HEADS),
        "third": (_HEADS * 2 * COLOUR + recipe.pixel_width + whole_cues, recipe.width),
        "fourth": (recipe.width, recipe.width),
        "output": (recipe.width, 10),
    }
    weights: Weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights[name] = rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    return weights


def loss_and_gradients(weights: Weights, batch: Batch, recipe: Recipe) -> tuple[float, Weights]:
    """Return the loss that `Recipe` describes, and its gradient for each of the weights."""
    seen = forward(weights, batch.pixels, batch.whole)
    count, sampled = batch.pixels.shape[:2]
    has_cast = (batch.error_forms[:, 9, 9] > _VISIBLE_ERROR**2).astype(np.float32)
    x = np.hstack([seen.changes.reshape(count, 9), np.ones((count, 1), np.float32)])
    slopes = (batch.error_forms @ x[..., None])[..., 0]
    errors = np.sqrt(np.maximum((slopes * x).sum(axis=1), 0) + 0.1)
    odds = seen.cast_log_odds
    log_losses = np.logaddexp(0, odds) - has_cast * odds
    misses = seen.estimates[..., COLOUR:] - batch.shifts
    distances = np.sqrt(misses**2 + 0.01)
    loss = np.mean(has_cast * errors + recipe.gate_weight * log_losses)
    loss += recipe.shift_weight * distances.sum() / (count * sampled)
    slopes[:, :9] *= CHANGE_SCALE.ravel() * (has_cast / errors)[:, None]
    slopes[:, 9] = recipe.gate_weight * (probability(odds) - has_cast)

    gradients: Weights = {}

    def back(name: str, inputs: Floats, slopes: Floats, *, last: bool = False) -> Floats:
        flat = slopes.reshape(-1, slopes.shape[-1])
        gradients[name] = inputs.reshape(len(flat), -1).T @ flat
        gradients[f"{name}_bias"] = np.ones(len(flat), flat.dtype) @ flat
        return flat if last else np.asarray(flat @ weights[name].T).reshape(inputs.shape)

    slopes = back("output", seen.fourth, slopes / count) * (seen.fourth > 0)
    slopes = back("fourth", seen.third, slopes) * (seen.third > 0)
    slopes = back("third", seen.summary, slopes)
    ends = np.cumsum([_HEADS * 2 * COLOUR, recipe.pixel_width])
    on_voted, on_mean, _ = np.split(slopes, ends, axis=1)
    on_voted = on_voted.reshape(count, _HEADS, -1)
    on_votes = on_voted @ seen.estimates.swapaxes(1, 2)
    on_votes = seen.attention * (on_votes - (on_votes * seen.attention).sum(axis=2, keepdims=True))
    on_shifts = seen.attention.swapaxes(1, 2) @ on_voted[..., COLOUR:]
    on_shifts += misses / distances * (recipe.shift_weight / (count * sampled))
    slopes = back("votes", seen.second, np.dstack([-on_shifts, on_votes.swapaxes(1, 2)]))
    slopes += on_mean[:, None] / sampled
    slopes *= seen.second > 0
    slopes = back("second", seen.first, slopes)
    slopes *= seen.first > 0
    back("first", batch.pixels, slopes, last=True)
    return float(loss), gradients


def _draw_batch(examples: Examples, pool: Ints, patch_noise: float, rng: Generator) -> Batch:
    chosen = pool[rng.integers(len(pool), size=_BATCH)]
    start = rng.integers(examples.pixels.shape[1] - _BATCH_PIXELS + 1)
    sampled = slice(start, start + _BATCH_PIXELS)
    patches = examples.patches[examples.views[chosen], sampled]
    patches += patch_noise * rng.standard_normal((_BATCH, 1, patches.shape[2]), np.float32)
    return Batch(
        np.concatenate([examples.pixels[chosen, sampled], patches], axis=2),
        examples.whole[chosen],
        examples.shifts[chosen, sampled],
        examples.error_forms[chosen],
    )


def _orthogonal(matrix: Floats) -> Floats:
    """Even out a step's singular values by Newton-Schulz iteration, as the Muon optimiser does."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(4):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return np.asarray(matrix * (0.25 * max(matrix.shape) ** 0.5))
