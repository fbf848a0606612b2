"""How far one basis is from another."""

import numpy as np

from .basis import Basis


def distance(reference: Basis, other: Basis) -> float:
    """Return the paper's distance, 0 to 90 degrees (2009, Eq. 6-8). It is not symmetric.

    It is the angle between eigenregions of equal rank, weighted by the reference's shares of
    variance. An eigenregion that `other` lacks counts as 90. NaN where either basis is empty.
    """
    shared = min(reference.rank, other.rank)
    if shared == 0:
        return np.nan
    cosines = np.zeros(reference.rank)
    cosines[:shared] = np.abs(np.vecdot(reference.vectors[:shared], other.vectors[:shared]))
    return float(reference.variance_shares @ np.degrees(np.arccos(np.minimum(cosines, 1))))


def frechet_distance(reference: Basis, other: Basis) -> float:
    """Return the Frechet distance between the two Gaussians of coverages.

    Its unit is the root of the reference's total variance. Unlike `distance`, it sees the means,
    and does not jump when close eigenvalues swap rank. NaN where either basis is empty.
    """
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
