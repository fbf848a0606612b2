"""Error curves, and the thresholds that follow from them (2003, section 4.1).

A sample is taken for the class when its score is above the threshold.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..models.odds import log_odds

POSTERIORS = np.arange(1, 100) / 100
"""Thresholds on a probability that every curve of log odds has a point for."""

# Quantiles of each side's scores, closest together in the tails, where the curve is read.
_QUANTILES = np.unique([*(1 + np.cos(np.linspace(0, np.pi, 71))) / 2, 0.01, 0.99])


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """Mistakes at rising thresholds: both arrays of counts have shape (thresholds, folds)."""

    thresholds: Floats
    false_positives: Ints
    false_negatives: Ints

    @classmethod
    def of(cls, scores: Floats, positive: Bools, folds: Ints) -> "ErrorCurve":
        """Count the mistakes of held-out `scores`, from taking every sample to taking none."""
        steps = [np.quantile(scores[s], _QUANTILES, method="higher") for s in (positive, ~positive)]
        thresholds = np.concatenate([*steps, [scores.min() - 1], list(map(log_odds, POSTERIORS))])
        thresholds = np.unique(thresholds)

        def refused(side: Bools) -> Ints:
            ordered = (np.sort(scores[side & (folds == fold)]) for fold in np.unique(folds))
            return np.column_stack([each.searchsorted(thresholds, "right") for each in ordered])

        rejections = refused(~positive)
        return cls(thresholds, rejections[-1] - rejections, refused(positive))

    def mistakes(self, threshold: float) -> tuple[int, int]:
        """Return the false positives and false negatives at the point nearest to `threshold`."""
        at = np.abs(self.thresholds - threshold).argmin()
        return int(self.false_positives[at].sum()), int(self.false_negatives[at].sum())

    def cheapest(self, positive_cost: float, negative_cost: float) -> tuple[float, int, int]:
        """Return the threshold whose mistakes cost least, and the mistakes of choosing so.

        The costs are those of one false positive and one false negative. The two counts are not
        read off the curve, which would flatter: each fold's threshold is chosen on the others.
        """
        costs = positive_cost * self.false_positives + negative_cost * self.false_negatives
        totals = costs.sum(axis=1, keepdims=True)
        chosen = (totals - costs).argmin(axis=0), np.arange(costs.shape[1])
        return (
            float(self.thresholds[totals.argmin()]),
            int(self.false_positives[chosen].sum()),
            int(self.false_negatives[chosen].sum()),
        )


def balanced_threshold(scores: Floats, positive: Bools) -> float:
    """Return the threshold with the best rate on these samples, midway between two scores."""
    values, value_of = np.unique(scores, return_inverse=True)
    gain = np.where(positive, -1 / positive.sum(), 1 / (~positive).sum())
    best = int(np.cumsum(np.bincount(value_of, gain)).argmax())
    return float(values[best : best + 2].mean())


def threshold_passing(scores: Floats, share: float) -> float:
    """Return the lowest of `scores` that at most `share` of them exceed."""
    return float(np.quantile(scores, 1 - share, method="higher"))
