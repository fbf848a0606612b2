"""95% intervals of scores and of their paired differences, and the least sample that gets one.

Photos of one group (near-copies, or frames of a video) count as one independent observation. An
interval holds the true scores that a t test would not reject, as Wilson's (1927) does for a
proportion: the jackknife gives the variance at the observed score, and the variance is taken to
change with the true score as it does for skewed and bounded data. Nothing is random.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from .jackknife import Jackknife, divide
from .tallies import Tallies

Texts = NDArray[np.object_]
"""An array of str, and of None where there is nothing to say."""

ALPHA = 0.05
MIN_GROUPS = 10
"""With fewer groups, a sample too often lacks the rare bad photos for an interval to hold."""
TOO_FEW = f"intervals need at least {MIN_GROUPS} different photos or videos"
ROUNDING = 1e-9

_BINOMIAL_CREDIT = 0.8
"""All-or-nothing scores have a variance that follows from their mean, which spares this share of
the t quantile's allowance for estimating it. Set by simulation: see ``benchmarks/coverage.py``."""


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


def estimate(tallies: Tallies, groups: Ints) -> Estimate:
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
        Arrays of the scores' shape. Each interval holds by itself. A score gets one if it rests on
        ``MIN_GROUPS`` groups; a balanced accuracy needs that many on each side.

    Examples
    --------
    >>> found = estimate(Tallies.mean(np.ones(20)), np.arange(20))
    >>> print(found.low.round(2), found.high)
    0.84 1.0
    """
    jackknife = Jackknife.of(tallies, groups)
    influences, shares = jackknife.score_influences, jackknife.variance_shares
    variance = (influences**2).sum(axis=0)
    slopes, curvatures, binomial = _variance_function(jackknife, tallies)
    slope = (shares * slopes * jackknife.weights).sum(axis=-1)
    curvature = (shares**2 * curvatures).sum(axis=-1)
    credit = _BINOMIAL_CREDIT * (shares * binomial).sum(axis=-1)
    quantile = _t_quantile(jackknife.degrees_of_freedom / (1 - credit), 1 - ALPHA / 2)
    down, up = _margins(variance, slope, _observed_slope(influences), curvature, quantile)
    if not tallies.bounded:
        ends = jackknife.value - down, jackknife.value + up
        return _estimate(jackknife.value, *ends, _has_interval(jackknife, tallies))
    # Where all groups agree on a term, a share of unseen groups may still lie anywhere in 0-1.
    z_squared = NormalDist().inv_cdf(1 - ALPHA / 2) ** 2
    terms, sizes = jackknife.terms, jackknife.effective_groups
    unseen = z_squared / (sizes + z_squared) * (jackknife.variances < ROUNDING**2)
    # Scores that crowd towards one end have rare outliers at the other, which a sample often
    # lacks. Allow for one such group, weighted as ``benchmarks/coverage.py`` found best.
    lean = 2 * terms - 1
    rare = divide((1 - binomial) * lean * np.abs(lean), sizes)
    weights = jackknife.weights * (jackknife.term_groups >= MIN_GROUPS)
    fall, rise = (
        np.linalg.norm(weights * np.maximum(unseen * room, shift), axis=-1)
        for room, shift in ((terms, rare), (1 - terms, -rare))
    )
    low, high = jackknife.value - np.hypot(down, fall), jackknife.value + np.hypot(up, rise)
    ends = np.maximum(low, 0), np.minimum(high, 1)
    return _estimate(jackknife.value, *ends, _has_interval(jackknife, tallies))


def difference(before: Tallies, after: Tallies, groups: Ints, *, comparisons: int = 1) -> Estimate:
    """Return the scores of `after` less those of `before`, with intervals paired by photo.

    Parameters
    ----------
    before, after : Tallies
        Of the same photos, for scores whose shapes broadcast.
    groups : (photos,) ndarray of int
        Each photo's group.
    comparisons : int
        The number of differences whose intervals must hold together (Bonferroni).

    Returns
    -------
    Estimate
        A difference is real where its `sign` is not 0. Sides that are the same in every group
        have the interval 0 to 0.
    """
    first, second = Jackknife.of(before, groups), Jackknife.of(after, groups)
    change, tail = second.value - first.value, ALPHA / 2 / comparisons
    influences = second.score_influences - first.score_influences
    variance = (influences**2).sum(axis=0)
    freedom = np.minimum(first.degrees_of_freedom, second.degrees_of_freedom)
    # Where the sides agree on one term in every group, allow for one group in which they do not.
    agree = ((second.influences - first.influences) ** 2).sum(axis=0) < ROUNDING**2
    agree &= (np.abs(second.terms - first.terms) < ROUNDING) & (first.term_groups >= MIN_GROUPS)
    unseen = (agree * divide(first.weights, first.effective_groups) ** 2).sum(axis=-1)
    margins = _margins(
        variance + unseen, 0, _observed_slope(influences), 0, _t_quantile(freedom, 1 - tail)
    )
    # Where the change is the same in every group, the sign test bounds the share that reverse it.
    steady = 2 * np.abs(change) * (1 - tail ** (1 / (freedom + 1)))
    down, up = (np.where(variance < ROUNDING**2, steady, margin) for margin in margins)
    limit = 1 if before.bounded and after.bounded else np.inf
    ends = np.maximum(change - down, -limit), np.minimum(change + up, limit)
    return _estimate(change, *ends, _has_interval(first, before) & _has_interval(second, after))


def enough_groups(groups: Ints) -> bool:
    """Say whether photos that lie in these `groups` are enough for the interval of a mean."""
    return len(np.unique(groups)) >= MIN_GROUPS


def _has_interval(jackknife: Jackknife, tallies: Tallies) -> Bools:
    """The one rule for the least sample."""
    counts = jackknife.groups if tallies.skip_empty else jackknife.term_groups.min(axis=-1)
    return np.asarray(counts >= MIN_GROUPS)


def _variance_function(jackknife: Jackknife, tallies: Tallies) -> tuple[Floats, Floats, Floats]:
    """Say how each term's variance changes with its true value, if groups' scores are beta.

    Return the slope, the curvature, and how near the scores are to all-or-nothing, 0-1. Scores
    with no upper bound are taken to be gamma, or if any is negative, symmetric.
    """
    terms, variances = jackknife.terms, jackknife.variances
    if not tallies.bounded:
        positive = (tallies.numerators >= 0).all(axis=0)
        return 2 * positive * divide(variances, terms), 0 * terms, 0 * terms
    curvatures = np.minimum(divide(variances, terms * (1 - terms)), 1)
    binomial = np.minimum(curvatures * jackknife.effective_groups, 1)
    return curvatures * (1 - 2 * terms) * 2 / (1 + binomial), curvatures, binomial


def _observed_slope(influences: Floats) -> Floats:
    """The slope of the variance that the sample's own skew implies: third moment over second."""
    squares = influences**2
    return divide((squares * influences).sum(axis=0), squares.sum(axis=0))


def _margins(
    variance: Floats,
    slope: Floats | float,
    observed_slope: Floats,
    curvature: Floats | float,
    quantile: Floats,
) -> tuple[Floats, Floats]:
    """Solve ``x**2 = quantile**2 * (variance + slope * x - curvature * x**2)``: -x and x.

    A small sample understates its skew, so `observed_slope` only ever lengthens its long side.
    """
    scale = quantile**2 / (1 + quantile**2 * curvature)

    def margin(assumed: Floats | float, observed: Floats) -> Floats:
        centre = scale * np.where(observed > 0, np.maximum(assumed, observed), assumed) / 2
        return np.asarray(centre + np.sqrt(centre**2 + scale * variance))

    return margin(-slope, -observed_slope), margin(slope, observed_slope)


def _estimate(value: Floats, low: Floats, high: Floats, enough: Bools) -> Estimate:
    low, high = (np.where(enough, end, np.nan) for end in (low, high))
    reason = np.where(enough, np.array(None), TOO_FEW)
    return Estimate(np.asarray(value), low, high, reason)


def _t_quantile(degrees_of_freedom: Floats, probability: float) -> Floats:
    from scipy.special import stdtrit  # slow to import, and most commands give no interval

    return np.asarray(stdtrit(degrees_of_freedom, probability))
