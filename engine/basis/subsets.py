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
REACH = 5
"""No estimate is given beyond this many times the photos that there are."""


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
            stray.mean(),
            stray.min(),
            stray.max(),
            gap.mean() if 2 * size <= len(groups) else np.nan,
        )
        for size, stray, gap in zip(sizes, strays, gaps, strict=True)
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
    """The photos that a class needs in all, by each measure.

    None means more than it has, by too many to estimate from them.
    """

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
    """Estimate the number of photos that meets each tolerance.

    The interval of fit narrows as the root of the number of photos. The basis has enough only once
    the measured curve reaches its tolerance. Until then the estimate is what that would take:
    two disjoint samples of the size at which `extrapolated_curve` reaches it.

    Parameters
    ----------
    photos : int
        The size of the class's sample.
    fit_width : float
        ``high - low`` of the best segmenter's fit on it, or NaN.
    sizes, disjoint : sequence
        The `SubsetPoint` fields of those names; `disjoint` is in degrees.

    Returns
    -------
    PhotosNeeded
    """
    estimates = (
        photos * (fit_width / 2 / fit_tolerance) ** 2,
        _photos_for_basis(photos, *_measured(sizes, disjoint), distance_tolerance),
    )
    return PhotosNeeded(*(max(1, math.ceil(n)) if n <= REACH * photos else None for n in estimates))


def extrapolated_curve(
    photos: int, sizes: Sequence[int], disjoint: Sequence[float]
) -> tuple[Floats, Floats]:
    """Continue the distance between disjoint samples, as a power law through its last three sizes.

    Parameters are as in `photos_needed`.

    Returns
    -------
    sizes, degrees : (points,) ndarray of float
        From the last measured point to half of ``REACH`` times `photos`. Empty if the curve has
        under two points, or does not fall.
    """
    measured, degrees = _measured(sizes, disjoint)
    if not (exponent := _exponent(measured, degrees)) < 0:
        return np.empty(0), np.empty(0)
    further = np.geomspace(measured[-1], REACH * photos / 2, 12)
    return further, degrees[-1] * (further / measured[-1]) ** exponent


def _measured(sizes: Sequence[int], disjoint: Sequence[float]) -> tuple[Floats, Floats]:
    known = np.isfinite(np.asarray(disjoint, float))
    return np.asarray(sizes, float)[known], np.asarray(disjoint, float)[known]


def _exponent(sizes: Floats, degrees: Floats) -> float:
    if len(sizes) < 2 or degrees.min() <= 0:
        return math.nan
    return float(np.polyfit(np.log(sizes[-3:]), np.log(degrees[-3:]), 1)[0])


def _photos_for_basis(photos: int, sizes: Floats, degrees: Floats, tolerance: float) -> float:
    if len(degrees) and degrees[-1] <= tolerance:  # reached: read it off the curve
        falling = np.maximum.accumulate(degrees[::-1])
        return round(math.exp(np.interp(tolerance, falling, np.log(sizes[::-1]))))
    if not (exponent := _exponent(sizes, degrees)) < 0:
        return math.inf
    growth = min(math.log(tolerance / degrees[-1]) / exponent, math.log(REACH * photos))
    next_size = next(size for size in subset_sizes(REACH * photos) if 2 * size > photos)
    return 2 * max(float(sizes[-1]) * math.exp(growth), next_size)
