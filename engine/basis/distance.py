"""How far one basis is from another."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from .basis import Basis


def distance(reference: Basis, other: Basis) -> float:
    """Return the distance between two bases (2009, Eq. 6-8). It is not symmetric.

    It is ``sum(share[i] * arccos(|u[i] . v[i]|))``: the angles between eigenregions of equal rank,
    folded to 0-90 degrees and weighted by the reference's eigenvalues, scaled to sum to 1.

    Parameters
    ----------
    reference, other : Basis
        On the same grid. An eigenregion that `other` lacks counts as 90 degrees.

    Returns
    -------
    degrees : float
        From 0 to 90; NaN where either basis is empty.
    """
    _check_grids(reference, other)
    shared = min(reference.rank, other.rank)
    if shared == 0:
        return np.nan
    cosines = np.zeros(reference.rank)
    cosines[:shared] = np.abs(np.vecdot(reference.vectors[:shared], other.vectors[:shared]))
    return float(reference.variance_shares @ np.degrees(np.arccos(np.minimum(cosines, 1))))


def frechet_distance(reference: Basis, other: Basis) -> float:
    """Return the Fréchet distance between the two Gaussians of coverages.

    Its square is ``|m1 - m2|^2 + tr(C1 + C2 - 2 (C1 C2)^(1/2))`` (Dowson and Landau 1982). Unlike
    `distance`, it sees the means, and does not jump when close eigenvalues swap rank.

    Parameters
    ----------
    reference, other : Basis
        On the same grid.

    Returns
    -------
    distance : float
        From 0, in units of the root of the reference's total variance; NaN where either is empty.
    """
    _check_grids(reference, other)
    if min(reference.rank, other.rank) == 0:
        return np.nan
    first, second = (np.sqrt(b.variances)[:, None] * b.vectors for b in (reference, other))
    squared = (
        np.sum((reference.mean - other.mean) ** 2)
        + reference.variances.sum()
        + other.variances.sum()
        - 2 * np.linalg.norm(first @ second.T, "nuc")
    )
    return float(np.sqrt(max(squared, 0) / reference.variances.sum()))


def resampled_distances(samples: Sequence[tuple[Floats, Ints]], draws: Iterable[Ints]) -> Floats:
    """Return the `distance` from the first sample's basis to each other's, in bootstrap draws.

    Parameters
    ----------
    samples : sequence of (ndarray of floats, ndarray of ints)
        Coverages of shape (n, cells), and the group of each, from 0.
    draws : iterable of ndarray of ints, shape (groups,)
        How often each draw takes each group.

    Returns
    -------
    degrees : ndarray of float64, shape (draws, samples - 1)
    """
    distances = []
    for taken in draws:
        reference, *others = (Basis.of(rows, taken[group_of]) for rows, group_of in samples)
        distances.append([distance(reference, other) for other in others])
    return np.array(distances)


def _check_grids(reference: Basis, other: Basis) -> None:
    if len(reference.mean) != len(other.mean):
        raise InputError(f"The bases have {len(reference.mean)} and {len(other.mean)} cells.")
