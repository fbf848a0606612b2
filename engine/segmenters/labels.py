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


@kernel
def singletons(count: int) -> NDArray[np.uint32]:
    """Return a forest of `count` sets of one, as each member's parent."""
    parents = np.empty(count, np.uint32)
    for i in range(count):
        parents[i] = i
    return parents


@kernel
def root(parents: NDArray[np.uint32], member: np.uint32) -> np.uint32:
    """Return the member that stands for `member`'s set, and shorten the way to it."""
    parent = parents[member]
    while parent != parents[parent]:
        parent = parents[parents[parent]]
    parents[member] = parent
    found: np.uint32 = parent
    return found


@kernel
def join(parents: NDArray[np.uint32], one: np.uint32, other: np.uint32) -> None:
    """Merge the sets of two members, under the lower root."""
    one, other = root(parents, one), root(parents, other)
    parents[max(one, other)] = min(one, other)


@kernel
def set_numbers(parents: NDArray[np.uint32]) -> NDArray[np.int32]:
    """Number each member's set, from 0 in order of first appearance."""
    numbers = np.empty(len(parents), np.int32)
    numbers[:] = -1
    count = 0
    for i in range(len(parents)):
        top = root(parents, np.uint32(i))
        if numbers[top] < 0:
            numbers[top] = count
            count += 1
        numbers[i] = numbers[top]
    return numbers
