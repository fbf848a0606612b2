"""What segmenters share: numbering regions, merging them, and the graph of those that touch."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Regions
from ..runtime.kernels import kernel

Pairs = NDArray[np.uint32]
"""Regions that touch, shape (pairs, 2). A pair may be listed more than once."""

Means = NDArray[np.float32]
"""Each region's mean in every plane, shape (regions, planes)."""

_RECENT = 4096


@kernel
def renumber(labels: NDArray[np.int32]) -> Regions:
    """Number labels from 0, without gaps, in the order in which they first appear.

    Parameters
    ----------
    labels : ndarray of int32, shape (height, width)
        Not negative. Memory grows with the largest.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
    """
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
    """Return a union-find forest of `count` sets of one, as each member's parent."""
    parents = np.empty(count, np.uint32)
    for i in range(count):
        parents[i] = i
    return parents


@kernel
def root(parents: NDArray[np.uint32], member: np.uint32) -> np.uint32:
    """Return the root of `member`'s set in a union-find forest, with path compression."""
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


@kernel
def merged_regions(labels: NDArray[np.int32], parents: NDArray[np.uint32]) -> Regions:
    """Replace each label, in place, by the number of its set in order of first appearance."""
    flat = labels.reshape(labels.size).view(np.uint32)
    numbers = np.empty(len(parents), np.int32)
    numbers[:] = -1
    count = 0
    for i in range(len(flat)):
        label = flat[i]
        if numbers[label] < 0:
            top = root(parents, label)
            if numbers[top] < 0:
                numbers[top] = count
                count += 1
            numbers[label] = numbers[top]
        flat[i] = numbers[label]
    return labels


@kernel
def region_graph(
    regions: Regions, planes: NDArray[np.float32]
) -> tuple[Pairs, Means, NDArray[np.float32]]:
    """Return the region adjacency graph, with each region's means and area.

    Parameters
    ----------
    regions : ndarray of int32, shape (height, width)
    planes : ndarray of float32, shape (planes, height, width)

    Returns
    -------
    pairs : ndarray of uint32, shape (pairs, 2)
        Regions that are 4-neighbours. A pair may be listed more than once.
    means : ndarray of float32, shape (regions, planes)
    areas : ndarray of float32, shape (regions,)
        In pixels.
    """
    height, width = regions.shape
    pairs = np.empty((2 * regions.size, 2), np.uint32)
    found = highest = 0
    for y in range(height):
        for x in range(width):
            here = regions[y, x]
            highest = max(highest, here)
            for other in (regions[y, min(x + 1, width - 1)], regions[min(y + 1, height - 1), x]):
                pairs[found, 0], pairs[found, 1] = here, other
                found += here != other
    means = np.zeros((highest + 1, len(planes)), np.float32)
    areas = np.zeros(highest + 1, np.float32)
    for y in range(height):
        for x in range(width):
            region = np.uint32(regions[y, x])
            areas[region] += 1
            share = np.float32(1) / areas[region]
            for plane in range(len(planes)):
                means[region, plane] += (planes[plane, y, x] - means[region, plane]) * share
    return pairs[:found], means, areas


@kernel
def contract(
    parents: NDArray[np.uint32], pairs: Pairs, means: Means, areas: NDArray[np.float32]
) -> Pairs:
    """Apply the merges in `parents` to a `region_graph`, in place, and return the pairs left.

    Each root gets its set's area and means, and every other region the area 0.
    """
    for region in range(len(parents)):
        if areas[region] > 0 and parents[region] != region:
            top = root(parents, np.uint32(region))
            areas[top] += areas[region]
            share = areas[region] / areas[top]
            for plane in range(means.shape[1]):
                means[top, plane] += (means[region, plane] - means[top, plane]) * share
            areas[region] = 0
    # A small table of recent pairs drops most repeats, at a fraction of the cost of a set.
    recent = np.zeros(_RECENT, np.int64)
    kept = 0
    for i in range(len(pairs)):
        one, other = parents[pairs[i, 0]], parents[pairs[i, 1]]
        low, high = np.int64(min(one, other)), np.int64(max(one, other))
        key, slot = low << 32 | high, (low * 67 + high) & (_RECENT - 1)
        pairs[kept, 0], pairs[kept, 1] = low, high
        kept += (low != high) & (recent[slot] != key)
        recent[slot] = key
    return pairs[:kept]


@kernel
def squared_distance(means: Means, one: np.uint32, other: np.uint32) -> np.float32:
    """Return the squared distance between two regions' means."""
    total = np.float32(0)
    for plane in range(means.shape[1]):
        total += (means[one, plane] - means[other, plane]) ** 2
    return total
