"""A small neural network for one class, kept and applied as arrays."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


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
