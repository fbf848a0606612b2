"""How much each group of photos moves a score, from leaving it out."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from .tallies import Tallies


@dataclass(frozen=True, eq=False)
class Jackknife:
    """The delete-one-group jackknife of some `Tallies`. An empty term has 0 in every array.

    Attributes
    ----------
    value : (...) ndarray of float
        The scores.
    terms, weights : (..., terms) ndarray of float
        Each term's ratio, and its weight in the score.
    influences : (groups, ..., terms) ndarray of float
        How far a group raises a term, scaled so that the squares sum to the term's variance.
    term_groups, effective_groups : (..., terms) ndarray
        The groups that have a part in a term, and the number of equally large ones that they are
        worth (Kish 1965).
    groups : (...) ndarray of int
        The groups that have a part in a score.
    """

    value: Floats
    terms: Floats
    weights: Floats
    influences: Floats
    term_groups: Ints
    effective_groups: Floats
    groups: Ints

    @classmethod
    def of(cls, tallies: Tallies, groups: Ints) -> "Jackknife":
        """Leave out each group in turn, given each photo's group."""
        grouped = tallies.by_group(groups)
        above, below, value = grouped.numerators, grouped.denominators, grouped.value
        total, present = below.sum(axis=0), below > 0
        terms, counts = divide(above.sum(axis=0), total), present.sum(axis=0)
        filled = np.count_nonzero(total, axis=-1, keepdims=True)
        influences = divide(above - terms * below, total - below)
        influences *= np.sqrt(divide(counts - 1, counts))
        # Without its only group a term is gone, and the score is the mean of the other terms.
        if (counts == 1).any():
            lost = (terms - np.nan_to_num(value)[..., None]) * divide(filled, filled - 1)
            influences += present * np.where(counts == 1, lost, 0)
        effective = divide(total**2, (below**2).sum(axis=0))
        weights = divide(total > 0, filled)
        return cls(value, terms, weights, influences, counts, effective, present.any(-1).sum(0))

    @property
    def score_influences(self) -> Floats:
        """How far each group raises the score, shape (groups, ...)."""
        return np.asarray((self.influences * self.weights).sum(axis=-1))

    @property
    def variances(self) -> Floats:
        """The variance of each term, shape (..., terms); 0 for a term that rests on one group."""
        return np.where(self.term_groups > 1, (self.influences**2).sum(axis=0), 0)

    @property
    def variance_shares(self) -> Floats:
        """Each term's share of the summed `variances`."""
        variances = self.variances
        return divide(variances, variances.sum(axis=-1, keepdims=True))

    @property
    def degrees_of_freedom(self) -> Floats:
        """Those of the score's variance, shape (...), by Satterthwaite (1946); at least 1."""
        by_term = np.maximum(self.effective_groups - 1, 1)
        inverse = (self.variance_shares**2 / by_term).sum(axis=-1)
        pooled = np.where(inverse > 0, divide(1, inverse), by_term.max(axis=-1))
        return np.maximum(np.minimum(pooled, self.groups - 1), 1)


def divide(numerator: Floats | Ints | Bools | float, denominator: Floats | Ints) -> Floats:
    """Return the quotient, with 0 where the denominator is not positive."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.inf))
