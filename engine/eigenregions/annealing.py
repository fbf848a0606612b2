"""A rough representative subset, by simulated annealing on an estimate of the distance."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.eigenregions.basis import Basis
from engine.kernels import kernel

_SWAPS = 600_000
_FIRST_HEAT, _LAST_HEAT = 1.0, 0.1
"""In degrees, for 50 photos: about how much worse a swap may be and still be taken."""
_TURNED, _TOWARDS = 14, 32
"""The estimate looks at how far the first eigenregions turn, towards how many others."""


def anneal(whole: Basis, coverages: Floats, size: int, random: np.random.Generator) -> Ints:
    """Return `size` rows whose covariance is nearly diagonal in `whole`, with wide gaps."""
    coordinates = whole.project(coverages, _TOWARDS).astype(np.float32)
    weights = whole.variance_shares[: min(_TURNED, size - 1)].astype(np.float32)
    heats = np.geomspace(_FIRST_HEAT, _LAST_HEAT, _SWAPS) * (50 / size)
    order = random.permutation(len(coverages))
    leaving = random.integers(size, size=_SWAPS)
    joining = random.integers(size, len(coverages), size=_SWAPS)
    allowances = heats * random.exponential(size=_SWAPS)
    return _anneal(coordinates, weights, order, size, leaving, joining, allowances)


@kernel
def _anneal(
    coordinates: NDArray[np.float32],
    weights: NDArray[np.float32],
    order: Ints,
    size: int,
    leaving: Ints,
    joining: Ints,
    allowances: Floats,
) -> Ints:
    """Swap places `leaving` and `joining` of `order`, whose first `size` rows are the subset.

    In the whole's coordinates, eigenregion i of the subset turns towards j by about their
    covariance over the gap between their variances (first-order perturbation).
    """
    order, count = order.copy(), coordinates.shape[1]
    sums, squares = np.zeros(count, np.float32), np.zeros(count, np.float32)
    products = np.zeros((len(weights), count), np.float32)
    means, scatters = np.empty(count, np.float32), np.empty(count, np.float32)
    nothing = np.zeros(count, np.float32)
    for place in range(size):
        _exchange(sums, squares, products, nothing, coordinates[order[place]])
    current = np.inf
    for swap in range(len(allowances)):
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
        if estimate < current + allowances[swap]:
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
