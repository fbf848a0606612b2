"""Between probabilities and log odds."""

import numpy as np

from ..arrays import Floats


def log_odds(chance: float) -> float:
    """Return the log of the odds of a probability strictly between 0 and 1."""
    return float(np.log(chance / (1 - chance)))


def probability(odds: Floats) -> Floats:
    """Return 1 / (1 + exp(-odds)) for an array of log odds, without overflow."""
    chance: Floats = (1 + np.tanh(odds / 2)) / 2
    return chance
