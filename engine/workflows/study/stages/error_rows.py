"""Held-out scores of samples in memory, as rows of ``error_rates`` and ``error_curves``."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....arrays import Bools, Floats, Ints
from ....models.gaussian import MIN_EXAMPLES
from ....stats.cross_validation import too_few_examples
from ....stats.curves import ErrorCurve
from ....stats.rates import COUNTS, confusion_counts, evaluate_classifiers
from ..study import Tables

Key = dict[str, object]
"""The columns of ``error_rates`` that say which classifier a row is about."""


@dataclass(frozen=True, eq=False)
class Labels:
    """The truth about the samples that a classifier is tested on.

    Attributes
    ----------
    yes, no : (samples,) ndarray of bool
        Which are, and which are known not to be, the class.
    groups, folds : (samples,) ndarray of int
        Those of each sample's photo.
    """

    yes: Bools
    no: Bools
    groups: Ints
    folds: Ints

    @property
    def known(self) -> Bools:
        """Which samples are on either side."""
        return self.yes | self.no

    def too_few(self, samples: str, name: str, least: int = MIN_EXAMPLES) -> str | None:
        """Say why the samples cannot be cross-validated, if so: see `too_few_examples`."""
        sides = self.yes, self.no, self.folds
        return too_few_examples(*sides, least=least, samples=samples, name=name)

    def evaluate(self, predicted: Bools) -> pd.DataFrame:
        """Return the one row of `evaluate_classifiers` for held-out predictions."""
        known = self.known
        groups, group_of = np.unique(self.groups[known], return_inverse=True)
        sides = self.yes[known], self.no[known]
        counts = confusion_counts(predicted[known], *sides, group_of, len(groups))
        return evaluate_classifiers(counts[:, None], groups)

    def tables(self, key: Key, scores: Floats, predicted: Bools) -> Tables:
        """Return one classifier's rows, from its held-out scores and predictions."""
        known = self.known
        curve = ErrorCurve.of(scores[known], self.yes[known], self.folds[known])
        row = self.evaluate(predicted).drop(columns=list(COUNTS))
        row["reason"] = row["reason"].map(_sentence, na_action="ignore")
        points = {
            **{column: key[column] for column in ("level", "class", "method", "labels")},
            "threshold": curve.thresholds,
            "false_positive_rate": curve.false_positives.sum(axis=1) / self.no.sum(),
            "false_negative_rate": curve.false_negatives.sum(axis=1) / self.yes.sum(),
            "false_positives": list(curve.false_positives),
            "false_negatives": list(curve.false_negatives),
        }
        return {"error_rates": pd.DataFrame([key]).join(row), "error_curves": pd.DataFrame(points)}


def untrained(key: Key, reason: str) -> Tables:
    """Return the row of a classifier that could not be trained."""
    return {"error_rates": pd.DataFrame([key | {"reason": _sentence(reason)}])}


def _sentence(reason: str) -> str:
    return f"{reason[0].upper()}{reason[1:]}."
