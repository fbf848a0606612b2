"""A small neural network for one class: fitted by scikit-learn, kept and applied as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Bools, Floats

_ROUNDS = 12
_BATCH = 256
_BATCHES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of rectified linear units that end in one logit.

    Each layer has shape (outputs, inputs + 1): its last column is the bias.
    """

    layers: tuple[Floats, ...]

    def logits(self, features: Floats) -> Floats:
        """Return the log odds of the class.

        Parameters
        ----------
        features : float, shape (inputs, samples)
            One sample in each column.

        Returns
        -------
        float, shape (samples,)
        """
        values = features
        for layer in self.layers:
            values = layer[:, :-1] @ values
            values += layer[:, -1:]
            if layer is not self.layers[-1]:
                np.maximum(values, 0, out=values)
        return np.asarray(values[0])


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
        from sklearn.neural_network import MLPClassifier

        rows = rng.choice(len(labels), self.steps * _BATCH, p=weights / weights.sum(dtype=float))
        typical = features[rows[:20_000]].astype(np.float32)
        centre, spread = typical.mean(0), typical.std(0) + np.float32(1e-3)
        learner = MLPClassifier(
            self.hidden,
            alpha=self.penalty,
            batch_size=_BATCH,
            learning_rate_init=0.003,
            shuffle=False,
            random_state=int(rng.integers(2**31)),
        )
        rounds = min(self.steps, max(_ROUNDS, self.steps // _BATCHES_AT_ONCE))
        states = []
        for part in np.array_split(rows.reshape(self.steps, _BATCH), rounds):
            scaled = (features[part.ravel()].astype(np.float32) - centre) / spread
            learner.partial_fit(scaled, labels[part.ravel()], classes=[False, True])
            pairs = zip(learner.coefs_, learner.intercepts_, strict=True)
            states.append([np.vstack(pair).T for pair in pairs])
        layers = [np.mean(layer, axis=0) for layer in zip(*states[rounds // 2 :], strict=True)]
        layers[0][:, :-1] /= spread
        layers[0][:, -1] -= layers[0][:, :-1] @ centre
        # Weights that decayed to subnormal numbers would slow every later product.
        return Network(tuple(np.where(np.abs(layer) < 1e-7, 0, layer) for layer in layers))
