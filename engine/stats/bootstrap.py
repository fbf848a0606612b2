"""The bootstrap by group, for the spread of statistics that are not sums, such as a distance."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints


def repeats(group_count: int, *, seed: int, draws: int) -> Iterator[Ints]:
    """Yield, for each draw with replacement, how often it takes each group."""
    random = np.random.default_rng(seed)
    for _ in range(draws):
        yield np.bincount(random.integers(group_count, size=group_count), minlength=group_count)


def spread(drawn: Floats) -> tuple[float, float]:
    """Return the central 95% of a statistic's draws, leaving out those where it is undefined."""
    defined = drawn[np.isfinite(drawn)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)
