"""Which model or segmenter scores best, and whether its lead is real."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from .intervals import Texts, difference, estimate
from .tallies import Tallies


class Ranking(NamedTuple):
    """Models' scores and verdicts, as arrays of shape (..., models).

    Attributes
    ----------
    value, low, high
        The score and its 95% interval.
    gap, gap_low, gap_high
        How much worse it is than the best score, and the paired interval of that.
    verdict
        ``best``; ``behind`` where the gap's interval excludes 0; else ``tied``. None where
        `reason` says why there is no verdict.
    """

    value: Floats
    low: Floats
    high: Floats
    gap: Floats
    gap_low: Floats
    gap_high: Floats
    verdict: Texts
    reason: Texts


def rank(
    tallies: Tallies, groups: Ints, *, lower_is_better: bool = False, seed: int = 0
) -> Ranking:
    """Compare models on the same photos.

    Parameters
    ----------
    tallies : Tallies
        For scores of shape (..., models). Any leading axes, such as classes, are ranked apart.
    groups : (photos,) ndarray of int
        Each photo's group.
    lower_is_better : bool
        True for a score such as the variation of information.

    Returns
    -------
    Ranking
        For scores of shape (models,), ``pd.DataFrame(ranking._asdict())`` is a table.
    """
    scores, models = estimate(tallies, groups, seed=seed), tallies.numerators.shape[-2]
    merit = np.nan_to_num(-scores.value if lower_is_better else scores.value, nan=-np.inf)
    best = merit.argmax(axis=-1, keepdims=True)
    above, below = (
        np.take_along_axis(part, best[None, ..., None], axis=-2)
        for part in (tallies.numerators, tallies.denominators)
    )
    leader = replace(tallies, numerators=above, denominators=below)
    pair = (leader, tallies) if lower_is_better else (tallies, leader)
    gaps = difference(*pair, groups, comparisons=max(1, models * (models - 1) // 2), seed=seed)
    verdict = np.where(np.arange(models) == best, "best", np.where(gaps.sign > 0, "behind", "tied"))
    judged = np.where(np.isnan(gaps.low), np.array(None), verdict)
    return Ranking(*scores[:3], *gaps[:3], judged, gaps.reason)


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
    ranking = rank(Tallies.mean(fits), groups, seed=seed)
    table = pd.DataFrame({"segmenter": segmenters, **ranking._asdict()})
    return table.rename(columns={"value": "fit"}).dropna(axis=1, how="all")
