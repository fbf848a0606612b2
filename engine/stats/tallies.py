"""Scores as sums over photos, which is the form that intervals and rankings take."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Tallies:
    """What each photo adds to an array of scores.

    Every score is a mean of *terms*, and a term is a sum of numerators over a sum of
    denominators. A mean over photos and a pooled IoU have one term, a balanced accuracy has two,
    and an mIoU has one for each class. Make tallies with `mean`, `ratio` or `mean_of_ratios`.

    Attributes
    ----------
    numerators, denominators : (photos, ..., terms) ndarray of float64
        The axes between the first and the last are those of the scores.
    bounded : bool
        Whether every numerator lies between 0 and its denominator, and so the scores in 0-1.
    skip_empty : bool
        Whether a term whose denominators are all 0 is left out, or leaves its score undefined.
    """

    numerators: Floats
    denominators: Floats
    bounded: bool = True
    skip_empty: bool = False

    @classmethod
    def mean(cls, values: ArrayLike, *, bounded: bool = True) -> Self:
        """Tally the means over photos of `values`, shape (photos, ...). A NaN is left out."""
        values = np.asarray(values, np.float64)
        return cls.ratio(np.nan_to_num(values), ~np.isnan(values), bounded=bounded)

    @classmethod
    def ratio(cls, numerators: ArrayLike, denominators: ArrayLike, *, bounded: bool = True) -> Self:
        """Tally pooled ratios, such as IoU. The arguments broadcast to (photos, ...)."""
        parts = (np.expand_dims(part, -1) for part in (numerators, denominators))
        return cls.mean_of_ratios(*parts, bounded=bounded, skip_empty=False)

    @classmethod
    def mean_of_ratios(
        cls,
        numerators: ArrayLike,
        denominators: ArrayLike,
        *,
        bounded: bool = True,
        skip_empty: bool = True,
    ) -> Self:
        """Tally means of pooled ratios, such as mIoU. Both broadcast to (photos, ..., terms)."""
        above, below = np.broadcast_arrays(
            np.asarray(numerators, np.float64), np.asarray(denominators, np.float64)
        )
        return cls(above, below, bounded, skip_empty)

    @property
    def value(self) -> Floats:
        """The scores of all photos together, shape (...); NaN where undefined."""
        return self.score(self.numerators.sum(axis=0), self.denominators.sum(axis=0))

    def score(self, numerators: Floats, denominators: Floats) -> Floats:
        """Return the scores that follow from sums of shape (..., terms)."""
        filled = denominators > 0
        with np.errstate(invalid="ignore", divide="ignore"):
            terms = np.where(filled, numerators / denominators, 0 if self.skip_empty else np.nan)
            return np.asarray(terms.sum(axis=-1) / filled.sum(axis=-1))

    def by_group(self, groups: Ints) -> Self:
        """Return tallies with one row for each group, given each photo's group."""
        order = np.argsort(groups, kind="stable")
        starts = np.unique(np.asarray(groups)[order], return_index=True)[1]
        above, below = (
            np.add.reduceat(part[order], starts) for part in (self.numerators, self.denominators)
        )
        return replace(self, numerators=above, denominators=below)
