"""Which model or segmenter scores best, and whether its lead is real."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from .intervals import Texts, difference, estimate
from .tallies import Tallies

NOTHING_FOUND = "nothing was found: every score is 0"
_MIN_GROUPS_FOR_SWEEP = 5


class Ranking(NamedTuple):
    """Models' scores and verdicts, as arrays of shape (..., models).

    Attributes
    ----------
    value, low, high
        The score and its 95% interval.
    gap, gap_low, gap_high
        How much worse it is than the best score, and the paired interval of that. These intervals
        hold for all pairs of models at once, since the best is picked from the same photos.
    verdict
        ``best``; ``behind`` where the gap's interval excludes 0; else ``tied``. None where every
        score is 0, or there is no interval. With 5 to 9 groups there is one exception: a model
        whose worst group beats the best group of every rival is ``best``, and they are ``behind``.
    reason
        Why there is no verdict or no interval.
    """

    value: Floats
    low: Floats
    high: Floats
    gap: Floats
    gap_low: Floats
    gap_high: Floats
    verdict: Texts
    reason: Texts


def rank(tallies: Tallies, groups: Ints, *, lower_is_better: bool = False) -> Ranking:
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
    scores, models = estimate(tallies, groups), tallies.numerators.shape[-2]
    merit = np.nan_to_num(-scores.value if lower_is_better else scores.value, nan=-np.inf)
    best = merit.argmax(axis=-1, keepdims=True)
    above, below = (
        np.take_along_axis(part, best[None, ..., None], axis=-2)
        for part in (tallies.numerators, tallies.denominators)
    )
    leader = replace(tallies, numerators=above, denominators=below)
    pair = (leader, tallies) if lower_is_better else (tallies, leader)
    gaps = difference(*pair, groups, comparisons=max(1, models * (models - 1) // 2))
    is_best, judged = np.arange(models) == best, ~np.isnan(gaps.low)
    swept = np.zeros(best.shape, bool)
    if not judged.all() and models > 1:
        swept = _sweeps(tallies.by_group(groups), is_best, lower_is_better)
        swept &= ~judged.any(axis=-1, keepdims=True)
    verdict = np.where(is_best, "best", np.where((gaps.sign > 0) | swept, "behind", "tied"))
    nothing = (merit.max(axis=-1, keepdims=True) == 0) & (tallies.bounded and not lower_is_better)
    return Ranking(
        *scores[:3],
        *gaps[:3],
        np.where((judged | swept) & ~nothing, verdict, np.array(None)),
        np.where(nothing, NOTHING_FOUND, gaps.reason),
    )


def _sweeps(grouped: Tallies, is_best: Bools, lower_is_better: bool) -> Bools:
    """Say whether the best model's worst group beats every rival's best group: shape (..., 1)."""
    merits = grouped.score(grouped.numerators, grouped.denominators) * (-1) ** lower_is_better
    defined, axes = ~np.isnan(merits), (0, -1)
    worst = merits.min(axis=axes, where=defined & is_best, initial=np.inf)
    rivals = merits.max(axis=axes, where=defined & ~is_best, initial=-np.inf)
    enough = defined.sum(axis=0).min(axis=-1) >= _MIN_GROUPS_FOR_SWEEP
    return np.asarray((worst > rivals) & enough)[..., None]


def rank_by_fit(
    fits: Floats, segmenters: Sequence[str], groups: Ints, missed: Floats | None = None
) -> pd.DataFrame:
    """Rank segmenters by their mean fit on the same photos.

    Parameters
    ----------
    fits : (photos, segmenters) ndarray of float, 0-1
    segmenters : sequence of str
    groups : (photos,) ndarray of int
        Each photo's group.
    missed : (segmenters,) ndarray of float, optional
        The share of the photos in which no region matches the class. There is no verdict if the
        highest fit belongs to a segmenter that misses them all.

    Returns
    -------
    DataFrame
        A row for each ``segmenter``, with the fields of `Ranking`; its value is called ``fit``.
    """
    ranking = rank(Tallies.mean(fits), groups)
    table = pd.DataFrame({"segmenter": segmenters, **ranking._asdict()})
    if missed is not None and (reason := why_no_winner(ranking.value, missed)):
        table = table.assign(verdict=None, reason=reason)
    return table.rename(columns={"value": "fit"})


def why_no_winner(fits: Floats, missed: Floats) -> str | None:
    """Say why segmenters with these mean `fits` and shares `missed` have no winner, if so."""
    if missed.min() == 1:
        return "every segmenter misses the class in every photo"
    if missed[fits.argmax()] == 1:
        return "the segmenter with the highest fit misses the class in every photo"
    return None
