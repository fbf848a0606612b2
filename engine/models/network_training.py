"""Fitting a `Network`. It takes the steps of scikit-learn's ``MLPClassifier``, without the GIL."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy.linalg  # noqa: F401  # kernels multiply with its BLAS, which `threads` must find loaded
from numpy.random import Generator

from ..arrays import Bools, Floats, Ints
from ..runtime.kernels import kernel
from .network import Network

_ROUNDS = 12
_BATCH = 256
_BATCHES_AT_ONCE = 100
_LEARNING_RATE = 0.003
_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999
_NEGLIGIBLE = 1e-15  # what decays further turns subnormal, and slows every product

_Layers = tuple[Floats, ...]


@dataclass(frozen=True)
class Recipe:
    """How a network is fitted.

    Attributes
    ----------
    hidden
        The width of each hidden layer.
    steps
        About how many batches it learns from.
    penalty
        The L2 penalty on the weights.
    """

    hidden: tuple[int, ...]
    steps: int
    penalty: float

    def fit(self, features: Floats, labels: Bools, weights: Floats, rng: Generator) -> Network:
        """Fit a network by Adam, on batches drawn in proportion to `weights`.

        The result is the mean of the parameters over the second half of the descent (Polyak
        averaging), which is better and steadier than the last ones. It takes unscaled features.

        Parameters
        ----------
        features : float, shape (samples, inputs)
        labels : bool, shape (samples,)
        weights : float, shape (samples,)
            At least 0, on any scale.
        """
        rows = rng.choice(len(labels), self.steps * _BATCH, p=weights / weights.sum(dtype=float))
        centre, spread = _mean_and_deviation(*_as_float32(features, rows[:20_000]))
        spread += np.float32(1e-3)
        widths = (features.shape[1], *self.hidden, 1)
        adam = Adam.start(widths, penalty=self.penalty, seed=int(rng.integers(2**31)))
        rounds = min(self.steps, max(_ROUNDS, self.steps // _BATCHES_AT_ONCE))
        states = []
        for batches in np.array_split(rows.reshape(self.steps, _BATCH), rounds):
            adam.descend(*_as_float32(features, batches), labels[batches], centre, spread)
            states.append([layer.T.copy() for layer in adam.layers])
        layers = [np.mean(layer, axis=0) for layer in zip(*states[rounds // 2 :], strict=True)]
        layers[0][:, :-1] /= spread
        layers[0][:, -1] -= layers[0][:, :-1] @ centre
        return Network(tuple(np.where(np.abs(layer) < 1e-7, 0, layer) for layer in layers))


@dataclass(eq=False)
class Adam:
    """A descent of the log loss (Kingma and Ba 2015, algorithm 1).

    Attributes
    ----------
    layers : tuple of ndarray of float32, shape (inputs + 1, outputs)
        The last row of each is its bias.
    means, squares : tuple of ndarray
        The decaying means of the layers' gradients, and of their squares.
    """

    layers: _Layers
    means: _Layers
    squares: _Layers
    penalty: float
    steps: int = 0

    @classmethod
    def start(cls, widths: Sequence[int], *, penalty: float, seed: int) -> "Adam":
        """Draw the first weights as Glorot and Bengio 2010 do (Eq. 16)."""
        random, layers = np.random.RandomState(seed), []
        for inputs, outputs in pairwise(widths):
            bound = np.sqrt(6 / (inputs + outputs))
            layers.append(random.uniform(-bound, bound, (inputs + 1, outputs)).astype(np.float32))
        means, squares = (tuple(map(np.zeros_like, layers)) for _ in range(2))
        return cls(tuple(layers), means, squares, penalty)

    def descend(
        self, features: Floats, batches: Ints, labels: Bools, centre: Floats, spread: Floats
    ) -> None:
        """Take a step for each batch, on the inputs ``(features - centre) / spread``.

        Parameters
        ----------
        features : ndarray of float32, shape (samples, inputs)
        batches : ndarray of int, shape (steps, batch size)
            Rows of `features`.
        labels : ndarray of bool, of the same shape
        centre, spread : ndarray of float32, shape (inputs,)
        """
        steps = self.steps + 1 + np.arange(len(batches))
        rates = _LEARNING_RATE * np.sqrt(1 - _SQUARE_DECAY**steps) / (1 - _MEAN_DECAY**steps)
        state = self.layers, self.means, self.squares
        _descend(features, batches, labels, centre, 1 / spread, rates, self.penalty, *state)
        self.steps += len(batches)


def _as_float32(features: Floats, rows: Ints) -> tuple[Floats, Ints]:
    """Return `features` and `rows` into them. Of any other type, only those rows are converted."""
    if features.dtype == np.float32:
        return features, rows
    return features[rows.ravel()].astype(np.float32), np.arange(rows.size).reshape(rows.shape)


@kernel
def _mean_and_deviation(features: Floats, rows: Ints) -> tuple[Floats, Floats]:
    mean, variance = np.zeros(features.shape[1]), np.zeros(features.shape[1])
    for row in rows:
        for column in range(len(mean)):
            mean[column] += features[row, column] * (1 / len(rows))
    for row in rows:
        for column in range(len(mean)):
            variance[column] += (features[row, column] - mean[column]) ** 2 * (1 / len(rows))
    return mean.astype(np.float32), np.sqrt(variance).astype(np.float32)


@kernel
def _descend(
    features: Floats,
    batches: Ints,
    labels: Bools,
    centre: Floats,
    scale: Floats,
    rates: Floats,
    penalty: float,
    layers: _Layers,
    means: _Layers,
    squares: _Layers,
) -> None:
    size = batches.shape[1]
    inputs = np.empty((size, len(centre)), np.float32)
    for step in range(len(batches)):
        for i in range(size):
            row = batches[step, i]
            for j in range(len(centre)):
                inputs[i, j] = (features[row, j] - centre[j]) * scale[j]
        activations = [inputs]
        for depth in range(len(layers)):
            floor = np.float32(0 if depth < len(layers) - 1 else -np.inf)
            activations.append(_forward(activations[depth], layers[depth], floor))
        errors = activations[-1]
        for i in range(size):
            errors[i, 0] = 1 / (1 + np.exp(-errors[i, 0])) - labels[step, i]
        for depth in range(len(layers) - 1, -1, -1):
            gradient = _gradient(activations[depth], errors, layers[depth], np.float32(penalty))
            if depth:
                errors = _backward(errors, layers[depth], activations[depth])
            _update(layers[depth], gradient, means[depth], squares[depth], np.float32(rates[step]))


@kernel
def _forward(inputs: Floats, layer: Floats, floor: np.float32) -> Floats:
    outputs: Floats = inputs @ layer[:-1]
    for i in range(outputs.shape[0]):
        for j in range(outputs.shape[1]):
            value = outputs[i, j] + layer[-1, j]
            outputs[i, j] = value if value > floor else floor
    return outputs


@kernel
def _backward(errors: Floats, layer: Floats, inputs: Floats) -> Floats:
    """Return the errors of a layer's inputs. A unit that was off has none."""
    earlier: Floats = errors @ layer[:-1].T
    for i in range(earlier.shape[0]):
        for j in range(earlier.shape[1]):
            earlier[i, j] *= np.float32(inputs[i, j] > 0)
    return earlier


@kernel
def _gradient(inputs: Floats, errors: Floats, layer: Floats, penalty: np.float32) -> Floats:
    gradient, share = np.zeros_like(layer), np.float32(1 / len(errors))
    np.dot(inputs.T, errors, gradient[:-1])
    for i in range(len(layer) - 1):
        for j in range(layer.shape[1]):
            gradient[i, j] = (gradient[i, j] + penalty * layer[i, j]) * share
    for i in range(len(errors)):
        for j in range(layer.shape[1]):
            gradient[-1, j] += errors[i, j] * share
    return gradient


@kernel
def _update(
    layer: Floats, gradient: Floats, mean: Floats, square: Floats, rate: np.float32
) -> None:
    for i in range(layer.shape[0]):
        for j in range(layer.shape[1]):
            slope = gradient[i, j]
            mean[i, j] = _flushed(mean[i, j] + np.float32(1 - _MEAN_DECAY) * (slope - mean[i, j]))
            square[i, j] += np.float32(1 - _SQUARE_DECAY) * (slope * slope - square[i, j])
            step = rate * mean[i, j] / (np.sqrt(square[i, j]) + np.float32(1e-8))
            layer[i, j] = _flushed(layer[i, j] - step)


@kernel
def _flushed(value: np.float32) -> np.float32:
    return value if abs(value) > np.float32(_NEGLIGIBLE) else np.float32(0)
