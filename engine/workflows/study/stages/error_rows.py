"""Turning held-out scores into rows of ``error_rates`` and ``error_curves``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....arrays import Bools, Floats, Ints
from ....stats.bootstrap import MIN_GROUPS, enough_groups, interval, resampled_sums
from ....stats.curves import ErrorCurve
from ....stats.rates import confusion_counts, rate
from ..study import Tables


@dataclass(frozen=True, eq=False)
class Examples:
    """What is known of the samples that classifiers are judged on, and where each comes from."""

    yes: Bools
    no: Bools
    groups: Ints
    folds: Ints
    seed: int

    @property
    def known(self) -> Bools:
        """Which samples are on either side."""
        return self.yes | self.no

    def figures(self, predicted: Bools) -> dict[str, float]:
        """Return the figures of ``error_rates`` for these answers."""
        known = self.known
        names, group_of = np.unique(self.groups[known], return_inverse=True)
        sides = self.yes[known], self.no[known]
        counts = confusion_counts(predicted[known], *sides, group_of, len(names))
        hits, misses, false_alarms, rejections = total = counts.sum(axis=0)
        figures = {
            "accuracy": (hits + rejections) / total.sum(),
            "positives": hits + misses,
            "negatives": false_alarms + rejections,
        }
        drawn = resampled_sums(counts, names, seed=self.seed)
        enough = all(enough_groups(group_of[side]) for side in sides)
        for (name, share), draws in zip(
            _shares(total).items(), _shares(drawn).values(), strict=True
        ):
            prefix = "" if name == "rate" else f"{name}_"
            low, high = interval(draws) if enough else (np.nan, np.nan)
            figures |= {name: float(share), f"{prefix}low": low, f"{prefix}high": high}
        return figures

    def judge(self, key: dict[str, object], scores: Floats, predicted: Bools) -> Tables:
        """Return one classifier's rows. `key` has the columns that say which it is."""
        known = self.known
        curve = ErrorCurve.of(scores[known], self.yes[known], self.folds[known])
        figures = self.figures(predicted)
        reason = f"An interval needs {MIN_GROUPS} photos on each side."
        points = {
            **{column: key[column] for column in ("level", "class", "method", "labels")},
            "threshold": curve.thresholds,
            "false_positive_rate": curve.false_positives.sum(axis=1) / figures["negatives"],
            "false_negative_rate": curve.false_negatives.sum(axis=1) / figures["positives"],
            "false_positives": list(curve.false_positives),
            "false_negatives": list(curve.false_negatives),
        }
        row = key | figures | {"reason": reason if np.isnan(figures["low"]) else None}
        return {"error_rates": pd.DataFrame([row]), "error_curves": pd.DataFrame(points)}


def held_out_scores(by_fold: Sequence[Floats], folds: Ints) -> Floats:
    """Of each fold's scores for all samples, keep those of the samples that it held out."""
    return np.asarray(by_fold)[folds, np.arange(len(folds))]


def unjudged(key: dict[str, object], reason: str) -> Tables:
    """Return the row of a classifier that could not be trained."""
    return {"error_rates": pd.DataFrame([key | {"reason": reason}])}


def _shares(counts: Floats | Ints) -> dict[str, Floats]:
    hits, misses, false_alarms, rejections = np.moveaxis(counts, -1, 0)
    with np.errstate(invalid="ignore"):
        return {
            "rate": rate(counts),
            "found": hits / (hits + misses),
            "false_alarms": false_alarms / (false_alarms + rejections),
        }
