"""The bootstrap by photo: near-copies form a group, and groups are drawn whole."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Ints

DRAWS = 1000
MIN_GROUPS = 5
"""With fewer groups than this, a bootstrap interval means nothing."""
_MOST_BLOCKS = 2000
"""More groups are dealt into this many blocks, which are as independent and quicker to draw."""


def enough_groups(groups: Ints) -> bool:
    """Say whether samples that lie in these `groups` are varied enough for an interval."""
    return len(np.unique(groups)) >= MIN_GROUPS


def repeats(group_count: int, *, seed: int, draws: int = DRAWS) -> Iterator[Ints]:
    """Yield, for each draw with replacement, how often it takes each group."""
    random = np.random.default_rng(seed)
    for _ in range(draws):
        yield np.bincount(random.integers(group_count, size=group_count), minlength=group_count)


@lru_cache(2)
def _repeat_table(group_count: int, seed: int) -> Floats:
    return np.array(list(repeats(group_count, seed=seed)), float)


def resampled_sums(values: Floats | Ints, groups: Ints, *, seed: int) -> Floats:
    """Return the sum of `values`, shape (n, ...), in each draw: shape (``DRAWS``, ...)."""
    block_of = np.unique(groups, return_inverse=True)[1] % _MOST_BLOCKS
    sums = np.column_stack(
        [np.bincount(block_of, own) for own in values.reshape(len(values), -1).T]
    )
    drawn: Floats = _repeat_table(len(sums), seed) @ sums
    return drawn.reshape(DRAWS, *values.shape[1:])


def resampled_means(values: Floats, groups: Ints, *, seed: int) -> Floats:
    """Return the column means of `values`, shape (n, k), in each draw: shape (``DRAWS``, k).

    All columns see the same draws, so differences between them are paired.
    """
    sums = resampled_sums(np.column_stack([values, np.ones(len(values))]), groups, seed=seed)
    return sums[:, :-1] / sums[:, -1:]


def interval(drawn: Floats) -> tuple[float, float]:
    """Return the central 95% of a figure's draws, leaving out those where it is undefined."""
    defined = drawn[np.isfinite(drawn)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


def mean_interval(values: Floats, groups: Ints, *, seed: int) -> tuple[float, float]:
    """Return the 95% interval of the mean of `values`, shape (n,); NaN for too few groups."""
    if not enough_groups(groups):
        return np.nan, np.nan
    return interval(resampled_means(values[:, None], groups, seed=seed))
