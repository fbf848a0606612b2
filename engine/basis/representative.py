"""A few photos whose basis is close to that of the whole class (2009, section 6.2)."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..errors import InputError
from ..runtime.kernels import kernel
from .basis import Basis
from .distance import distance
from .subsets import DRAWS

_STARTS = 3
_FIRST_STEPS, _LAST_STEPS = 40, 250
_MEASURED_PER_STEP = 32
_MOST_LEAVING, _MOST_JOINING = 50, 500
_ESTIMATED_COMPONENTS = 22
"""A swap's effect is estimated on this many eigenregions."""
_TABU_STEPS = 10
_SWAPS = 600_000
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 1.0, 0.1
"""In degrees, for 50 photos: about how much worse a swap may be and still be taken."""
_ANNEALED_COMPONENTS, _PROJECTED_COMPONENTS = 14, 32
"""Annealing's estimate looks at how far the first eigenregions turn, towards how many others."""


def pick_representative(coverages: Floats, size: int, *, seed: int) -> Ints:
    """Choose a subset whose basis is close to that of all the coverages.

    Simulated annealing gives a few rough subsets, a short tabu search improves each, and a long
    one the best of them.

    Parameters
    ----------
    coverages : ndarray of floats, shape (photos, cells)
        More than `size`, of which at least two differ.
    size, seed : int

    Returns
    -------
    rows : ndarray of ints, shape (size,)
        In ascending order.
    """
    if not 1 < size < len(coverages):
        raise InputError(f"Cannot pick {size} of {len(coverages)} photos: pick 2 or more, not all.")
    whole, random = Basis.of(coverages), np.random.default_rng(seed)
    rough = (anneal(whole, coverages, size, random) for _ in range(_STARTS))
    improved = [_search(whole, coverages, rows, _FIRST_STEPS, random) for rows in rough]
    best = min(improved, key=lambda rows: subset_distance(whole, coverages[rows]))
    return np.sort(_search(whole, coverages, best, _LAST_STEPS, random))


def subset_distance(reference: Basis, coverages: Floats) -> float:
    """Return the degrees from `reference` to the basis of `coverages`, shape (photos, cells).

    It is 90 if they are all the same.
    """
    return float(np.nan_to_num(distance(reference, Basis.of(coverages)), nan=90))


def random_distances(reference: Basis, pool: Floats, size: int, *, seed: int) -> Floats:
    """Return the degrees from `reference` to the bases of random subsets, shape (``DRAWS``,).

    Each has `size` of the coverages in `pool`, shape (photos, cells), without replacement.
    """
    random = np.random.default_rng(seed)
    subsets = (pool[random.choice(len(pool), size, replace=False)] for _ in range(DRAWS))
    return np.array([subset_distance(reference, subset) for subset in subsets])


def _search(
    whole: Basis, coverages: Floats, rows: Ints, steps: int, random: np.random.Generator
) -> Ints:
    """Take the best of the likeliest swaps at each step, for better or worse (tabu search).

    A photo that was removed is tabu for some steps, so the search climbs out of local minima.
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
        distances = [subset_distance(whole, coverages[subset]) for subset in tried]
        chosen = int(np.argmin(distances))
        free_from[rows[leaving[out[chosen]]]] = step + _TABU_STEPS
        rows = tried[chosen]
        if distances[chosen] < least:
            best, least = rows, distances[chosen]
    return best


def _estimates(whole: Basis, subset: Floats, leaving: Ints, joining: Floats) -> Floats:
    """Estimate the distance after each swap, to first order: shape (leaving, joining).

    A photo with coordinates z turns eigenregion k towards m by z_k z_m over their variances' gap.
    """
    basis = Basis.of(subset).signed(whole)
    turned = min(_ESTIMATED_COMPONENTS, basis.rank, whole.rank)
    scatters = basis.variances * (len(subset) - 1)
    gaps = scatters[:turned, None] - scatters
    inverse_gaps = (gaps / (gaps**2 + (0.1 * scatters[:turned, None]) ** 2)).astype(np.float32)

    def turns(coverages: Floats) -> Floats:
        z = basis.project(coverages, basis.rank).astype(np.float32)
        return z.T[:turned, :, None] * z * inverse_gaps[:, None]

    errors = np.eye(turned, basis.rank) - whole.vectors[:turned] @ basis.vectors.T
    left, added = errors[:, None].astype(np.float32) - turns(subset[leaving]), turns(joining)
    squares = np.vecdot(left, left)[..., None] + np.vecdot(added, added)[:, None]
    squares += 2 * left @ added.transpose(0, 2, 1)
    weights = whole.variance_shares[:turned].astype(np.float32)
    return np.tensordot(weights, np.sqrt(np.clip(squares, 0, 2)), 1)


def anneal(whole: Basis, coverages: Floats, size: int, random: np.random.Generator) -> Ints:
    """Choose `size` rows of `coverages`, shape (photos, cells), by simulated annealing.

    It seeks a subset whose covariance is nearly diagonal in the basis `whole`, with wide gaps
    between its variances: that subset's eigenregions are then nearly those of `whole`.
    """
    coordinates = whole.project(coverages, _PROJECTED_COMPONENTS).astype(np.float32)
    weights = whole.variance_shares[: min(_ANNEALED_COMPONENTS, size - 1)].astype(np.float32)
    temperatures = np.geomspace(_FIRST_TEMPERATURE, _LAST_TEMPERATURE, _SWAPS) * (50 / size)
    order = random.permutation(len(coverages))
    leaving = random.integers(size, size=_SWAPS)
    joining = random.integers(size, len(coverages), size=_SWAPS)
    tolerances = temperatures * random.exponential(size=_SWAPS)
    return _anneal(coordinates, weights, order, size, leaving, joining, tolerances)


@kernel
def _anneal(
    coordinates: NDArray[np.float32],
    weights: NDArray[np.float32],
    order: Ints,
    size: int,
    leaving: Ints,
    joining: Ints,
    tolerances: Floats,
) -> Ints:
    """Swap places `leaving` and `joining` of `order`, whose first `size` rows are the subset.

    In the whole's coordinates, eigenregion i of the subset turns towards j by about their
    covariance over the gap between their variances (first-order perturbation).
    """
    order, count = order.copy(), coordinates.shape[1]
    sums, squares = np.zeros(count, np.float32), np.zeros(count, np.float32)
    products = np.zeros((len(weights), count), np.float32)
    means, scatters = np.empty(count, np.float32), np.empty(count, np.float32)
    zeros = np.zeros(count, np.float32)
    for place in range(size):
        _exchange(sums, squares, products, zeros, coordinates[order[place]])
    current = np.inf
    for swap in range(len(tolerances)):
        old, new = coordinates[order[leaving[swap]]], coordinates[order[joining[swap]]]
        for j in range(count):
            total = sums[j] + new[j] - old[j]
            means[j] = total / np.float32(size)
            scatters[j] = squares[j] + new[j] * new[j] - old[j] * old[j] - total * means[j]
        estimate = 0.0
        for i in range(len(weights)):
            least_gap = np.float32(0.03) * scatters[i] + np.float32(1e-6)
            total, turn = means[i] * np.float32(size), np.float32(0)
            for j in range(count):
                shared = products[i, j] + new[i] * new[j] - old[i] * old[j] - total * means[j]
                gap = scatters[i] - scatters[j] if j > i else scatters[j] - scatters[i]
                ratio = shared / max(gap, least_gap) if j != i else np.float32(0)
                turn += ratio * ratio + np.float32(gap < 0)  # a swap of rank is a full turn
            estimate += weights[i] * 90 * np.sqrt(turn / (2.5 + turn))  # about its arctangent
        if estimate < current + tolerances[swap]:
            current = estimate
            _exchange(sums, squares, products, old, new)
            order[leaving[swap]], order[joining[swap]] = order[joining[swap]], order[leaving[swap]]
    return order[:size]


@kernel
def _exchange(sums: Floats, squares: Floats, products: Floats, old: Floats, new: Floats) -> None:
    for j in range(len(sums)):
        sums[j] += new[j] - old[j]
        squares[j] += new[j] * new[j] - old[j] * old[j]
        for i in range(len(products)):
            products[i, j] += new[i] * new[j] - old[i] * old[j]
