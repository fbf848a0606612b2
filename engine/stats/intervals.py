"""95% intervals of scores and of their paired differences, and the least sample that gets one.

Photos of one group (near-copies, or frames of a video) count as one independent observation.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from .bootstrap import MIN_GROUPS, interval, resampled_sums
from .tallies import Tallies

Texts = NDArray[np.object_]
"""An array of str, and of None where there is nothing to say."""

TOO_FEW = f"intervals need at least {MIN_GROUPS} different photos"
ROUNDING = 1e-9


class Estimate(NamedTuple):
    """Scores with their 95% intervals, as arrays of one shape.

    Where `low` and `high` are NaN, `reason` says why.
    """

    value: Floats
    low: Floats
    high: Floats
    reason: Texts

    @property
    def sign(self) -> Ints:
        """1 where the interval lies above 0, -1 where below, and else 0."""
        return np.asarray((self.low > ROUNDING).astype(int) - (self.high < -ROUNDING))


def estimate(tallies: Tallies, groups: Ints, *, seed: int = 0) -> Estimate:
    """Return scores with their 95% intervals.

    Parameters
    ----------
    tallies : Tallies
        What each photo adds to scores of any shape.
    groups : (photos,) ndarray of int
        Each photo's group.

    Returns
    -------
    Estimate
        Arrays of the scores' shape. Each interval holds by itself.
    """
    return _estimate(tallies.value, _drawn(tallies, groups, seed), _enough(tallies, groups))


def difference(
    before: Tallies, after: Tallies, groups: Ints, *, comparisons: int = 1, seed: int = 0
) -> Estimate:
    """Return the scores of `after` less those of `before`, with intervals paired by photo.

    Parameters
    ----------
    before, after : Tallies
        Of the same photos, for scores whose shapes broadcast.
    groups : (photos,) ndarray of int
        Each photo's group.
    comparisons : int
        The number of differences whose intervals must hold together.

    Returns
    -------
    Estimate
        A difference is real where its `sign` is not 0.
    """
    drawn = _drawn(after, groups, seed) - _drawn(before, groups, seed)
    enough = _enough(before, groups) & _enough(after, groups)
    return _estimate(after.value - before.value, drawn, enough)


def enough_groups(groups: Ints) -> bool:
    """Say whether photos that lie in these `groups` are enough for the interval of a mean."""
    return len(np.unique(groups)) >= MIN_GROUPS


def _drawn(tallies: Tallies, groups: Ints, seed: int) -> Floats:
    if not len(groups):
        return np.full((1, *tallies.value.shape), np.nan)
    parts = np.stack([tallies.numerators, tallies.denominators], axis=1)
    return tallies.score(*resampled_sums(parts, groups, seed=seed).swapaxes(0, 1))


def _enough(tallies: Tallies, groups: Ints) -> NDArray[Any]:
    filled = tallies.by_group(groups).denominators > 0
    counts = filled.any(-1).sum(0) if tallies.skip_empty else filled.sum(0).min(-1)
    return np.asarray(counts >= MIN_GROUPS)


def _estimate(value: Floats, drawn: Floats, enough: NDArray[Any]) -> Estimate:
    ends = np.array([interval(column) for column in drawn.reshape(len(drawn), -1).T])
    low, high = (np.where(enough, end.reshape(np.shape(value)), np.nan) for end in ends.T)
    return Estimate(np.asarray(value), low, high, np.where(enough, np.array(None), TOO_FEW))
