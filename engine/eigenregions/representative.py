"""A few photos whose basis is close to that of the whole class (2009, section 6.2)."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.eigenregions.annealing import anneal
from engine.eigenregions.basis import Basis
from engine.eigenregions.distance import distance
from engine.eigenregions.subsets import DRAWS

_STARTS = 3
_FIRST_STEPS, _LAST_STEPS = 40, 250
_MEASURED_PER_STEP = 32
_MOST_LEAVING, _MOST_JOINING = 50, 500
_TURNED = 22
"""A swap's effect is estimated on this many eigenregions."""
_BARRED_STEPS = 10


def pick_representative(coverages: Floats, size: int, *, seed: int) -> Ints:
    """Return the rows of `size` coverages whose basis is close to that of them all.

    Annealing gives a few rough subsets, a short search improves each, and a long one the best of
    them. There must be more than `size` coverages, and two that differ.
    """
    whole, random = Basis.of(coverages), np.random.default_rng(seed)
    rough = (anneal(whole, coverages, size, random) for _ in range(_STARTS))
    improved = [_search(whole, coverages, rows, _FIRST_STEPS, random) for rows in rough]
    best = min(improved, key=lambda rows: subset_distance(whole, coverages[rows]))
    return np.sort(_search(whole, coverages, best, _LAST_STEPS, random))


def subset_distance(reference: Basis, coverages: Floats) -> float:
    """Return the distance to the basis of `coverages`; 90 if they are all the same."""
    return float(np.nan_to_num(distance(reference, Basis.of(coverages)), nan=90))


def random_distances(reference: Basis, pool: Floats, size: int, *, seed: int) -> Floats:
    """Return the distance from `reference` of each of ``DRAWS`` random subsets of `pool`."""
    random = np.random.default_rng(seed)
    subsets = (pool[random.choice(len(pool), size, replace=False)] for _ in range(DRAWS))
    return np.array([subset_distance(reference, subset) for subset in subsets])


def _search(
    whole: Basis, coverages: Floats, rows: Ints, steps: int, random: np.random.Generator
) -> Ints:
    """Take the best of the likeliest swaps at each step, for better or worse (tabu search).

    A photo that has left is barred for some steps, so the search climbs out of local minima.
    """
    best, least = rows, subset_distance(whole, coverages[rows])
    free_from = np.zeros(len(coverages), int)
    for step in range(steps):
        leaving = random.permutation(len(rows))[:_MOST_LEAVING]
        joining = np.setdiff1d(np.flatnonzero(free_from <= step), rows)
        joining = random.permutation(joining)[:_MOST_JOINING]
        if not len(joining):
            continue
        estimates = _estimates(whole, coverages[rows], leaving, coverages[joining]).ravel()
        count = min(_MEASURED_PER_STEP, len(estimates))
        out, into = np.divmod(np.argpartition(estimates, count - 1)[:count], len(joining))
        tried = np.tile(rows, (count, 1))
        tried[np.arange(count), leaving[out]] = joining[into]
        distances = [subset_distance(whole, coverages[own]) for own in tried]
        chosen = int(np.argmin(distances))
        free_from[rows[leaving[out[chosen]]]] = step + _BARRED_STEPS
        rows = tried[chosen]
        if distances[chosen] < least:
            best, least = rows, distances[chosen]
    return best


def _estimates(whole: Basis, subset: Floats, leaving: Ints, joining: Floats) -> Floats:
    """Estimate the distance after each swap, to first order: shape (leaving, joining).

    A photo with coordinates z turns eigenregion k towards m by z_k z_m over their variances' gap.
    """
    basis = Basis.of(subset).signed(whole)
    turned = min(_TURNED, basis.rank, whole.rank)
    scatters = basis.variances * (len(subset) - 1)
    gaps = scatters[:turned, None] - scatters
    ease = (gaps / (gaps**2 + (0.1 * scatters[:turned, None]) ** 2)).astype(np.float32)

    def turns(coverages: Floats) -> Floats:
        z = basis.project(coverages, basis.rank).astype(np.float32)
        return z.T[:turned, :, None] * z * ease[:, None]

    errors = np.eye(turned, basis.rank) - whole.vectors[:turned] @ basis.vectors.T
    left, added = errors[:, None].astype(np.float32) - turns(subset[leaving]), turns(joining)
    squares = np.vecdot(left, left)[..., None] + np.vecdot(added, added)[:, None]
    squares += 2 * left @ added.transpose(0, 2, 1)
    weights = whole.variance_shares[:turned].astype(np.float32)
    return np.tensordot(weights, np.sqrt(np.clip(squares, 0, 2)), 1)
