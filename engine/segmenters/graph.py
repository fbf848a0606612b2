"""The graph of touching regions, for segmenters that merge them."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Regions
from engine.kernels import kernel
from engine.segmenters.labels import root

Pairs = NDArray[np.uint32]
"""Regions that touch, shape (pairs, 2). A pair may be listed more than once."""

Means = NDArray[np.float32]
"""Each region's mean in every plane, shape (regions, planes)."""

_RECENT = 4096


@kernel
def region_graph(
    regions: Regions, planes: NDArray[np.float32]
) -> tuple[Pairs, Means, NDArray[np.float32]]:
    """Return the pairs of regions that share a side of a pixel, their means and their areas."""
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
    """Fold each region into its root, in place, and return the pairs of roots that touch."""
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
