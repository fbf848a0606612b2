"""Bookkeeping that segmenters share: numbering regions, and sets that merge."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Regions
from engine.kernels import kernel


@kernel
def renumber(labels: NDArray[np.int32]) -> Regions:
    """Number non-negative labels, shape (height, width), from 0 in order of first appearance."""
    flat = labels.reshape(labels.size)
    highest = 0
    for i in range(len(flat)):
        highest = max(highest, flat[i])
    numbers = np.zeros(highest + 1, np.int32)
    regions = np.empty(len(flat), np.int32)
    count = 0
    for i in range(len(flat)):
        if numbers[flat[i]] == 0:
            count += 1
            numbers[flat[i]] = count
        regions[i] = numbers[flat[i]] - 1
    return regions.reshape(labels.shape)
