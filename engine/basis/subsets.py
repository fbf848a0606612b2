"""How many photos does a class need? (2009, section 6.2)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..stats.moments import Moments
from .basis import Basis
from .distance import distance

DRAWS = 200
FIT_TOLERANCE = 0.02
"""By default, fit should be known to within plus or minus this."""
DISTANCE_TOLERANCE = 35.0
"""By default, the bases of two disjoint samples should be within this many degrees."""
MOST_PHOTOS = 1_000_000
"""An extrapolation past this many photos is taken to mean that the tolerance is out of reach."""


@dataclass(frozen=True)
class SubsetPoint:
    """Distances, in degrees, for random subsets of `size` photos.

    `mean`, `min` and `max` are from the whole sample's basis, so they reach 0 by construction.
    `disjoint` is the mean between two subsets that share no photo; NaN where two do not fit.
    """

    size: int
    mean: float
    min: float
    max: float
    disjoint: float


def subset_sizes(photos: int) -> list[int]:
    """Return the paper's sizes, then doublings, as far as they are below `photos`."""
    sizes = [10, 20, 50, 100, 200]
    while sizes[-1] < photos:
        sizes.append(2 * sizes[-1])
    return [size for size in sizes if size < photos]


def subset_curve(
    coverages: Floats, photo_of: Ints, groups: Ints, *, seed: int
) -> list[SubsetPoint]:
    """Draw subsets of photos without replacement, and measure how far their bases stray.

    Parameters
    ----------
    coverages
        Shape (samples, cells).
    photo_of
        Each sample's photo, as an index into `groups`.
    groups
        Each photo's group of near-copies, which are drawn together.
    """
    whole, sizes = Basis.of(coverages), subset_sizes(len(groups))
    if not (whole.rank and sizes):
        return []
    random = np.random.default_rng(seed)
    group_of = np.unique(groups, return_inverse=True)[1]
    to_whole, apart = [], []
    for _ in range(DRAWS // 2):
        order = np.argsort(random.permutation(group_of.max() + 1)[group_of], kind="stable")
        place = np.argsort(order)[photo_of]
        front = _leading_bases(coverages, place, sizes)
        back = _leading_bases(coverages, len(groups) - 1 - place, sizes)
        to_whole += [[distance(whole, basis) for basis in end] for end in (front, back)]
        apart.append(list(map(distance, front, back)))
    strays, gaps = np.nan_to_num(to_whole, nan=90.0).T, np.nan_to_num(apart, nan=90.0).T
    return [
        SubsetPoint(
            size,
            own.mean(),
            own.min(),
            own.max(),
            gap.mean() if 2 * size <= len(groups) else np.nan,
        )
        for size, own, gap in zip(sizes, strays, gaps, strict=True)
    ]


def _leading_bases(coverages: Floats, place: Ints, sizes: Sequence[int]) -> list[Basis]:
    """Return the bases of the samples whose photo's `place` is below each size."""
    cells = coverages.shape[1]
    moments, summed, bases = Moments.empty(cells), 0, []
    for size in sizes:
        if size < cells and np.count_nonzero(place < size) < cells:
            bases.append(Basis.of(coverages[place < size]))
        else:
            moments += Moments.of(coverages[(summed <= place) & (place < size)])
            summed = size
            bases.append(Basis.from_moments(moments))
    return bases


@dataclass(frozen=True)
class PhotosNeeded:
    """The photos that a class needs in all, by each measure; None where that cannot be told."""

    for_fit: int | None
    for_basis: int | None

    @property
    def total(self) -> int | None:
        """The photos that meet both tolerances."""
        if self.for_fit is None or self.for_basis is None:
            return None
        return max(self.for_fit, self.for_basis)


def photos_needed(
    photos: int,
    fit_width: float,
    sizes: Sequence[int],
    disjoint: Sequence[float],
    *,
    fit_tolerance: float = FIT_TOLERANCE,
    distance_tolerance: float = DISTANCE_TOLERANCE,
) -> PhotosNeeded:
    """Extrapolate to the number of photos that meets each tolerance.

    The interval of fit narrows as the root of the number of photos. The distance between disjoint
    samples is taken to follow a power law, fitted to its last three sizes.

    Parameters
    ----------
    photos, fit_width
        The class's sample, and ``high - low`` of the best segmenter's fit on it (or NaN).
    sizes, disjoint
        The `SubsetPoint` fields of those names.
    """
    for_fit = photos * (fit_width / 2 / fit_tolerance) ** 2
    return PhotosNeeded(
        max(1, math.ceil(for_fit)) if math.isfinite(for_fit) else None,
        _photos_for_basis(
            np.asarray(sizes, float), np.asarray(disjoint, float), distance_tolerance
        ),
    )


def _photos_for_basis(sizes: Floats, disjoint: Floats, tolerance: float) -> int | None:
    known = np.isfinite(disjoint)
    log_sizes, disjoint = np.log(sizes[known]), disjoint[known]
    if len(disjoint) and disjoint[-1] <= tolerance:  # reached: read it off the curve
        falling = np.maximum.accumulate(disjoint[::-1])
        return round(math.exp(np.interp(tolerance, falling, log_sizes[::-1])))
    if len(disjoint) < 2:
        return None
    slope = np.polyfit(log_sizes[-3:], np.log(disjoint[-3:]), 1)[0]
    log_needed = log_sizes[-1] + math.log(tolerance / disjoint[-1]) / min(slope, -1e-9)
    return math.ceil(math.exp(log_needed)) if log_needed < math.log(MOST_PHOTOS) else None
