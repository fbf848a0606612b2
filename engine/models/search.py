"""The search for the features that survive (2003, section 4.1).

Each subset is scored by the balanced accuracy ("rate") of the Gaussian classifier in an inner
cross-validation. No classifier is refitted: a Gaussian's density is a product of conditional
densities, so a subset that extends another costs one step of Gaussian elimination.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..runtime.kernels import kernel
from ..stats.moments import Moments
from .gaussian import MIN_EXAMPLES, ridge_variances

EXHAUSTIVE_LIMIT = 16
"""Up to this many groups, every subset is tried. Beyond it, the search is a floating one."""
INNER_FOLDS = 3
MAX_SCORED = 750
"""At most this many samples of each side score a subset. All samples train it."""
_PATIENCE = 3  # the floating search ends this many groups past its best subset


@dataclass(frozen=True, eq=False)
class Selection:
    """The outcome of a search.

    Attributes
    ----------
    kept
        Whether each group survived: the best rate wins, then the fewest groups.
    columns
        The features of those groups.
    best_rates
        The best inner rate found with 1, 2, ... groups.
    rates_alone
        The inner rate of each group on its own, with equal priors, which one group rarely beats.
    """

    kept: Bools
    columns: Ints
    best_rates: Floats
    rates_alone: Floats


def search_features(
    features: Floats,
    positive: Bools,
    photo_groups: Ints,
    groups: Sequence[Sequence[int]],
    *,
    seed: int,
    quick: bool = False,
) -> Selection:
    """Choose the features that classify best (Fredembach et al. 2003, section 4.1).

    Parameters
    ----------
    features : (samples, d) ndarray of float
    positive : (samples,) ndarray of bool
        Which samples are the class.
    photo_groups : (samples,) ndarray of int
        The group of each sample's photo. The inner folds keep a group together.
    groups : sequence of sequences of int
        Columns that are kept or dropped together. Putting large groups first is fastest.
    seed : int
        For the inner folds.
    quick : bool
        Use the floating search even where every subset could be tried.

    Returns
    -------
    Selection
    """
    scorer = SubsetScorer(features, positive, inner_folds(photo_groups, positive, seed), groups)
    if len(groups) <= EXHAUSTIVE_LIMIT and not quick:
        subsets = all_subsets(len(groups))
        rates = scorer.rates(subsets)
    else:
        subsets, rates = _floating(scorer, len(groups))
    sizes = np.count_nonzero(subsets, axis=1)
    best_rates = np.zeros(sizes.max())
    np.maximum.at(best_rates, sizes - 1, rates)
    kept = subsets[np.argmax(np.where(sizes == best_rates.argmax() + 1, rates, -1))]
    columns = [column for at in np.flatnonzero(kept).tolist() for column in groups[at]]
    alone = scorer.rates(np.eye(len(groups), dtype=bool), priors=False)
    return Selection(kept, np.array(columns, int), best_rates, alone)


def inner_folds(photo_groups: Ints, positive: Bools, seed: int) -> Ints:
    """Deal whole groups of photos into folds, so that each gets its share of both sides.

    Parameters
    ----------
    photo_groups : int, shape (examples,)
    positive : bool, shape (examples,)
    seed : int

    Returns
    -------
    folds : int, shape (examples,)
        From 0 to ``INNER_FOLDS - 1``.
    """
    names, group_of = np.unique(photo_groups, return_inverse=True)
    sides = np.sign(np.bincount(group_of, positive)) - np.sign(np.bincount(group_of, ~positive))
    order = np.lexsort((np.random.default_rng(seed).random(len(names)), sides))
    folds: Ints = np.argsort(order)[group_of] % INNER_FOLDS
    return folds


@cache
def all_subsets(count: int) -> Bools:
    """Return every non-empty subset. Each is a prefix of the one before, plus one item."""
    return (np.arange(1, 2**count)[:, None] >> np.arange(count)[::-1] & 1).astype(bool)


class SubsetScorer:
    """The Gaussian classifier's cross-validated balanced accuracy on subsets of feature groups."""

    def __init__(
        self, features: Floats, positive: Bools, folds: Ints, groups: Sequence[Sequence[int]]
    ) -> None:
        features = features[:, [column for group in groups for column in group]]
        self._starts = np.cumsum([0, *map(len, groups)])
        self._folds: list[tuple[Floats, float, int]] = []
        self._totals = np.zeros(2, int)
        sides = [np.flatnonzero(side) for side in (positive, ~positive)]
        scored = [rows[:: -(-len(rows) // MAX_SCORED) or 1] for rows in sides]
        for fold in np.unique(folds):
            training = [Moments.of(features[rows[folds[rows] != fold]]) for rows in sides]
            if min(side.count for side in training) >= MIN_EXAMPLES:
                yes, no = (rows[folds[rows] == fold] for rows in scored)
                table = _table(features[np.append(yes, no)], *training)
                prior = float(np.log(training[0].count / training[1].count))
                self._folds.append((table, prior, len(yes)))
                self._totals += len(yes), len(no)

    def rates(self, subsets: Bools, *, priors: bool = True) -> Floats:
        """Return the balanced accuracy of each row of `subsets`, bool of shape (subsets, groups).

        It is 0.5 where there are too few examples to tell.
        """
        if not self._totals.all():
            return np.full(len(subsets), 0.5)
        taken = np.zeros((2, len(subsets)), np.int32)
        for table, prior, positives in self._folds:
            _count_taken(table, prior * priors, positives, self._starts, subsets, taken)
        found, false_alarms = taken / self._totals[:, None]
        rates: Floats = np.round((1 + found - false_alarms) / 2, 12)
        return rates


def _floating(scorer: SubsetScorer, count: int) -> tuple[Bools, Floats]:
    """Return the best subset found of each size, and its rate (Pudil et al. 1994).

    Add the best group; then drop groups for as long as that beats the smaller size's record.
    """
    records: dict[int, tuple[Bools, float]] = {}

    def step(current: Bools, choices: Bools) -> tuple[Bools, bool]:
        candidates = current ^ np.eye(count, dtype=bool)[choices]
        rates = scorer.rates(candidates)
        size = int(candidates[0].sum())
        is_record = size not in records or rates.max() > records[size][1]
        if is_record:
            records[size] = candidates[rates.argmax()], rates.max()
        return records[size][0], is_record

    current, best_size = np.zeros(count, bool), 0
    while current.sum() < min(count, best_size + _PATIENCE):
        current, _ = step(current, ~current)
        while current.sum() > 2 and (smaller := step(current, current))[1]:
            current = smaller[0]
        best_size = max(records, key=lambda size: records[size][1])
    subsets, rates = zip(*records.values(), strict=True)
    return np.array(subsets), np.array(rates)


def _table(samples: Floats, positive: Moments, negative: Moments) -> Floats:
    """For each feature and side: the samples less the side's mean, then a row of its covariance."""
    ridge = ridge_variances(positive + negative)
    scale = ridge[:, None] ** -0.5
    sides = [
        np.hstack([(samples - side.mean).T, (side.covariance + np.diag(ridge)) * scale.T]) * scale
        for side in (positive, negative)
    ]
    return np.stack(sides, axis=1).astype(np.float32)


@kernel
def _count_taken(
    table: Floats, prior: float, positives: int, starts: Ints, subsets: Bools, taken: Ints
) -> None:
    """Add to `taken` the positive and the negative samples that each subset takes for the class.

    ``rest[depth, column]`` is what ``path[:depth]`` leaves unexplained of a row of `table`, and
    is up to date as far as ``ready[column]``. ``odds[depth]`` are that path's log odds, doubled.
    """
    columns, _, width = table.shape
    samples = width - columns
    rest = np.empty((columns, columns, 2, width), np.float32)
    odds = np.empty((columns + 1, samples), np.float32)
    path, ready = np.empty(columns, np.int64), np.empty(columns, np.int64)
    for column in range(columns):
        ready[column] = 0
        for side in range(2):
            for i in range(width):
                rest[0, column, side, i] = table[column, side, i]
    for i in range(samples):
        odds[0, i] = 2 * prior
    length = 0
    for subset in range(len(subsets)):
        depth = 0
        for group in range(len(starts) - 1):
            for column in range(starts[group], starts[group + subsets[subset, group]]):
                if depth == length or path[depth] != column:
                    _extend(rest, odds, path, ready, depth, column)
                    length = depth + 1
                depth += 1
        found = in_all = np.int32(0)
        for i in range(positives):
            found = np.int32(found + (odds[depth, i] > 0))
        for i in range(samples):
            in_all = np.int32(in_all + (odds[depth, i] > 0))
        taken[0, subset] += found
        taken[1, subset] += in_all - found


@kernel
def _extend(rest: Floats, odds: Floats, path: Ints, ready: Ints, depth: int, column: int) -> None:
    """Make `column` the path's step at `depth`."""
    samples = odds.shape[1]
    for step in range(min(ready[column], depth), depth):
        pivot = path[step]
        for side in range(2):
            old, new = rest[step, column, side], rest[step + 1, column, side]
            known = rest[step, pivot, side]
            slope = old[samples + pivot] / known[samples + pivot]
            for i in range(len(old)):
                new[i] = old[i] - slope * known[i]
    path[depth], ready[column] = column, depth
    for later in range(column + 1, len(ready)):
        ready[later] = min(ready[later], depth)
    yes, no = rest[depth, column, 0], rest[depth, column, 1]
    yes_precision = np.float32(1) / yes[samples + column]
    no_precision = np.float32(1) / no[samples + column]
    offset = np.log(yes_precision / no_precision)
    before, after = odds[depth], odds[depth + 1]
    for i in range(samples):
        after[i] = (
            before[i] + offset + no[i] * no[i] * no_precision - yes[i] * yes[i] * yes_precision
        )
