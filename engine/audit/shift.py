"""Do two sets of masks differ in how often a class appears, how large it is, or where it sits?

A permutation test that moves whole groups of photos. The p-values are corrected over all classes
and all aspects at once, by the least p-value of each permutation (Westfall and Young 1993).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from ..arrays import Bools, Floats, Ints
from ..basis.basis import Basis

ASPECTS = ("frequency", "size", "position", "area")
"""Area is the root of the share of every frame, with or without the class. It joins a change in
frequency and one in size that are each too slight alone."""
LEAST_SHARE = 0.01
"""A class appears in a photo when it covers this much of it."""
LEAST_GROUPS = 5
"""On each side. Five against five can be dealt in just enough ways to reach a p-value of 0.01."""

_COMPONENTS = 10
_PERMUTATIONS, _AT_ONCE = 2000, 200
_PRIOR_GROUPS = 2  # each side's variance is drawn towards the pooled one, as by this many groups


@dataclass(frozen=True, eq=False)
class ClassSample:
    """One class in the photos of both sides that were searched for it.

    Attributes
    ----------
    photos : ints, shape (n,)
        Their rows among all photos.
    present : bool, shape (n,)
        Whether the class appears.
    coverages : floats, shape (present.sum(), cells)
        Its coverage where it does, from 0 to 1.
    """

    photos: Ints
    present: Bools
    coverages: Floats


@dataclass(frozen=True, eq=False)
class ClassShift:
    """How one class differs. Pairs hold the first side's value, then the second's.

    Attributes
    ----------
    p_values : floats, shape (4,)
        For each of `ASPECTS`, corrected; NaN where the groups are too few to test it.
    groups : ints, shape (2,)
        The independent groups that were searched for the class.
    frequency, size : floats, shape (2,)
        The share of photos in which it appears, and its mean share of their frames.
    maps : floats, shape (2, cells)
        Its mean coverage in those photos.
    component : int or None
        The pooled eigenregion that moved most, from 1.
    eigenregion : floats, shape (cells,), or None
        That one, signed so that the second side has more of it.
    moved : float
        How far, in standard deviations of the pooled photos.
    """

    p_values: Floats
    groups: Ints
    frequency: Floats
    size: Floats
    maps: Floats
    component: int | None
    eigenregion: Floats | None
    moved: float


def find_shifts(
    samples: Sequence[ClassSample], second: Bools, groups: Ints, *, seed: int = 0
) -> list[ClassShift]:
    """Test each class for a shift between two sides.

    A group's photos on one side are averaged, and count once. A group that has photos on both
    sides has those two means swapped or not; the other groups are dealt to the sides afresh.

    Parameters
    ----------
    samples
        One for each class.
    second : bool, shape (photos,)
        Whether each photo is on the second side.
    groups : ints, shape (photos,)
        Photos with one number, from 0, are not independent.
    seed
        Seeds the permutations.
    """
    units, unit_of = np.unique(2 * groups + second, return_inverse=True)
    bases = [Basis.of(sample.coverages) for sample in samples]
    tests = {}
    for number, (sample, basis) in enumerate(zip(samples, bases, strict=True)):
        showing = unit_of[sample.photos[sample.present]]
        shares = np.zeros((len(sample.photos), 1))
        shares[sample.present, 0] = sample.coverages.mean(axis=1)
        aspects = (
            (unit_of[sample.photos], sample.present[:, None]),
            (showing, shares[sample.present]),
            (showing, _whitened(basis, sample.coverages)),
            (unit_of[sample.photos], np.sqrt(shares)),
        )
        for aspect, (owners, values) in enumerate(aspects):
            members, means = _unit_means(owners, values)
            if np.bincount(units[members] % 2, minlength=2).min() >= LEAST_GROUPS:
                tests[number, aspect] = members, _standardised(means)
    p_values = np.full((len(samples), len(ASPECTS)), np.nan)
    if tests:
        statistics = [
            [_separation(sides[:, members], values) for members, values in tests.values()]
            for sides in _dealings(units, seed)
        ]
        freedom = np.array([max(values.shape[1], 1) for _, values in tests.values()])
        p_values[tuple(np.array(list(tests)).T)] = _corrected(np.hstack(statistics), freedom)
    return [
        _describe(sample, basis, second, groups, p)
        for sample, basis, p in zip(samples, bases, p_values, strict=True)
    ]


def _whitened(basis: Basis, coverages: Floats) -> Floats:
    return basis.project(coverages, _COMPONENTS) / np.sqrt(basis.variances[:_COMPONENTS])


def _unit_means(owners: Ints, values: Floats | Bools) -> tuple[Ints, Floats]:
    members, member_of, counts = np.unique(owners, return_inverse=True, return_counts=True)
    sums = np.zeros((len(members), values.shape[1]))
    np.add.at(sums, member_of, values)
    return members, sums / counts[:, None]


def _standardised(values: Floats) -> Floats:
    """Scale the columns to a mean of 0 and a variance of 1, and drop the constant ones."""
    values = values[:, values.std(axis=0) > 1e-9]
    return np.asarray((values - values.mean(axis=0)) / values.std(axis=0))


def _dealings(units: Ints, seed: int) -> Iterator[Floats]:
    """Yield rows that are 1 for the units on the second side. The very first is the real one."""
    random, real = np.random.default_rng(seed), units % 2
    pairs = np.flatnonzero(np.diff(units // 2) == 0)
    single = np.setdiff1d(np.arange(len(units)), [pairs, pairs + 1])
    for start in range(0, _PERMUTATIONS, _AT_ONCE):
        sides = np.tile(real.astype(float), (_AT_ONCE, 1))
        sides[:, single] = random.permuted(sides[:, single], axis=1)
        sides[:, pairs] = random.integers(2, size=(_AT_ONCE, len(pairs)))
        sides[:, pairs + 1] = 1 - sides[:, pairs]
        if start == 0:
            sides[0] = real
        yield sides


def _separation(sides: Floats, values: Floats) -> Floats:
    """Return the sum over columns of Welch's t squared, for each row of `sides`.

    Welch's form keeps the test valid where one side's groups are larger, and so vary less.
    """
    powers = np.hstack([values, values**2])
    count, sums = sides.sum(axis=1, keepdims=True), sides @ powers
    means, errors = [], []
    for size, totals in (count, sums), (len(values) - count, powers.sum(axis=0) - sums):
        size, (total, squares) = np.maximum(size, 1), np.hsplit(totals, 2)
        means.append(total / size)
        variance = (squares - total**2 / size + _PRIOR_GROUPS) / (size - 1 + _PRIOR_GROUPS)
        errors.append(variance / size)
    return np.asarray(((means[0] - means[1]) ** 2 / (errors[0] + errors[1])).sum(axis=1))


def _corrected(statistics: Floats, freedom: Ints) -> Floats:
    """Return family-wise p-values from statistics, shape (tests, dealings); the first is real.

    With hundreds of tests, many dealings top one of them. Such ties go by the chi-squared tail.
    """
    statistics = statistics.round(7)
    ranks = np.array([np.sort(row).searchsorted(row, "right") for row in -statistics])
    extremity = ranks + chdtrc(freedom[:, None], statistics) / 2
    return np.asarray((extremity.min(axis=0) <= extremity[:, :1]).mean(axis=1))


def _describe(
    sample: ClassSample, basis: Basis, second: Bools, groups: Ints, p_values: Floats
) -> ClassShift:
    sides = ~second[sample.photos], second[sample.photos]
    counts = np.array([len(np.unique(groups[sample.photos[side]])) for side in sides])
    frequency = np.array([sample.present[side].mean() if side.any() else np.nan for side in sides])
    shown = [sample.coverages[side[sample.present]] for side in sides]
    maps = np.array([rows.sum(axis=0) / max(len(rows), 1) for rows in shown])
    size = np.where(frequency > 0, maps.mean(axis=1), np.nan)
    if not basis.rank or not all(map(len, shown)):
        return ClassShift(p_values, counts, frequency, size, maps, None, None, np.nan)
    moves = np.diff(_whitened(basis, maps), axis=0)[0]
    most = int(np.abs(moves).argmax())
    vector = basis.vectors[most] * (-1 if moves[most] < 0 else 1)
    return ClassShift(p_values, counts, frequency, size, maps, most + 1, vector, abs(moves[most]))
