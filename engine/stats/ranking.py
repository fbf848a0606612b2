"""Which segmenter fits best, and whether its lead is real."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from .bootstrap import MIN_GROUPS, enough_groups, interval, resampled_means

_ROUNDING = 1e-9


def rank_by_fit(
    fits: Floats, segmenters: Sequence[str], groups: Ints, *, seed: int
) -> pd.DataFrame:
    """Compare segmenters on the same photos.

    Parameters
    ----------
    fits
        Shape (photos, segmenters), with at least one photo.
    groups
        Each photo's group of near-copies.

    Returns
    -------
    One row per segmenter: its mean ``fit`` with the 95% interval ``low``, ``high``; its ``gap``
    to the best with the paired interval ``gap_low``, ``gap_high``; and the ``verdict``: ``best``,
    ``behind`` where that interval excludes 0, else ``tied``. Too few groups give a ``reason`` in
    place of the intervals and the verdict.
    """
    means = fits.mean(axis=0)
    best = int(means.argmax())
    table = pd.DataFrame({"segmenter": segmenters, "fit": means, "gap": means[best] - means})
    if not enough_groups(groups):
        return table.assign(reason=f"intervals need at least {MIN_GROUPS} different photos")
    drawn = resampled_means(fits, groups, seed=seed).T
    table[["low", "high"]] = [interval(own) for own in drawn]
    table[["gap_low", "gap_high"]] = [interval(drawn[best] - own) for own in drawn]
    table["verdict"] = np.where(table["gap_low"] > _ROUNDING, "behind", "tied")
    table.loc[best, "verdict"] = "best"
    return table
