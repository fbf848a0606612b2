"""Felzenszwalb and Huttenlocher's graph segmentation (2004)."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..runtime.kernels import kernel
from .blur import blur
from .labels import Pairs, root, set_numbers
from .segmenter import Parameter, Segmenter

# An edge is one integer: its float32 cost above, and 4 * pixel + direction below. Costs are never
# negative, so sorting the integers sorts by cost, with ties in reading order.
Edges = NDArray[np.uint64]
Parents = NDArray[np.uint32]

_REGION = np.dtype([("area", np.int32), ("limit", np.float32)])  # |C| and Int(C) + k / |C|
_BATCH = 256


def felzenszwalb(working: Pixels, *, k: float, sigma: float, min_size: int) -> Regions:
    """Segment by Felzenszwalb and Huttenlocher's graph method (2004).

    Edges join 8-neighbours, and cost their distance in RGB (0-255). Taken cheapest first, an edge
    merges two regions if it costs less than ``Int(C) + k / |C|`` for both, where Int(C) is the
    region's dearest merged edge and |C| its area.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    k : float
        The scale: scikit-image's ``scale`` on uint8 input. Higher gives larger regions.
    sigma : float
        The Gaussian blur before segmenting, in pixels.
    min_size : int
        Regions of fewer pixels are then merged across their cheapest edge.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    height, width = working.shape[:2]
    # NumPy, unlike Numba, puts large arrays on huge pages, which are quicker to reach at random.
    edges = _edges(blur(working.astype(np.float32), sigma), np.empty(4 * height * width, np.uint64))
    edges.sort()
    parents = np.arange(height * width, dtype=np.uint32)
    _merge(edges, width, float(k), min_size, parents, np.empty(height * width, _REGION))
    return set_numbers(parents).reshape(height, width)


@kernel
def _edges(rgb: NDArray[np.float32], edges: Edges) -> Edges:
    """Write the edges between 8-neighbours into `edges`, and return the part that they fill."""
    height, width = rgb.shape[:2]
    costs = np.empty(width, np.float32)
    bits = costs.view(np.uint32)
    count = 0
    for direction, (down, across) in enumerate(((0, 1), (1, -1), (1, 0), (1, 1))):
        left, length = max(-across, 0), width - abs(across)
        for y in range(height - down):
            here, there = rgb[y, left:], rgb[y + down, left + across :]
            for x in range(length):
                red, green = here[x, 0] - there[x, 0], here[x, 1] - there[x, 1]
                blue = here[x, 2] - there[x, 2]
                costs[x] = np.sqrt(red * red + green * green + blue * blue)
            row, first = edges[count:], 4 * (y * width + left) + direction
            for x in range(length):
                row[x] = np.int64(bits[x]) << 32 | first + 4 * x
            count += length
    return edges[:count]


@kernel
def _merge(
    edges: Edges, width: int, k: float, min_size: int, parents: Parents, regions: NDArray[np.void]
) -> None:
    """Merge the pixels' union-find forest `parents` along the sorted edges.

    `regions` is room for a `_REGION` at each root. Edges that are refused, and may yet join a
    small region, overwrite those already taken.
    """
    for i in range(len(regions)):
        regions[i]["area"], regions[i]["limit"] = 1, k
    pairs, costs = np.empty((_BATCH, 2), np.uint32), np.empty(_BATCH, np.float32)
    refused = edges.view(np.uint32).reshape(-1, 2)
    count = 0
    for start in range(0, len(edges), _BATCH):
        for i in range(_crossing(edges[start : start + _BATCH], width, parents, pairs, costs)):
            one, other = root(parents, pairs[i, 0]), root(parents, pairs[i, 1])
            if one == other:
                continue
            if costs[i] < min(regions[one]["limit"], regions[other]["limit"]):
                top = _unite(parents, regions, one, other)
                regions[top]["limit"] = costs[i] + k / regions[top]["area"]
            else:
                refused[count, 0], refused[count, 1] = one, other
                count += min(regions[one]["area"], regions[other]["area"]) < min_size
    for i in range(count):
        one, other = root(parents, refused[i, 0]), root(parents, refused[i, 1])
        if (one != other) & (min(regions[one]["area"], regions[other]["area"]) < min_size):
            _unite(parents, regions, one, other)


@kernel
def _crossing(
    edges: Edges, width: int, parents: Parents, pairs: Pairs, costs: NDArray[np.float32]
) -> int:
    """Unpack the edges that may join two regions into `pairs` and `costs`, and count them.

    Most edges lie inside a region. Three steps towards the roots show that for nearly all of them,
    without a branch that the processor would have to guess.
    """
    steps = np.array((1, width - 1, width, width + 1))  # a tuple would be indexed by branching
    count = np.uint64(0)
    for edge in edges:
        code = np.uint32(edge)
        here, there = np.uint32(code >> 2), np.uint32((code >> 2) + steps[code & 3])
        one, other = parents[parents[parents[here]]], parents[parents[parents[there]]]
        parents[here], parents[there] = one, other
        pairs[count, 0], pairs[count, 1] = one, other
        costs[count] = np.uint32(edge >> np.uint64(32)).view(np.float32)
        count += np.uint64(one != other)
    return int(count)


@kernel
def _unite(
    parents: Parents, regions: NDArray[np.void], one: np.uint32, other: np.uint32
) -> np.uint32:
    """Union by size: make the larger of two roots the other's parent, and return it."""
    top = one if regions[one]["area"] >= regions[other]["area"] else other
    parents[one] = parents[other] = top
    regions[top]["area"] = regions[one]["area"] + regions[other]["area"]
    return top


FELZENSZWALB = Segmenter(
    "felzenszwalb",
    "Grows regions until the step in colour between them stands out from the steps inside.",
    felzenszwalb,
    (
        Parameter("k", float, 50, (1, 100_000), (20, 2000), "Higher gives larger regions."),
        Parameter("sigma", float, 0.8, (0, 20), (0, 1.5), "Blur before segmenting, in pixels."),
        Parameter("min_size", int, 40, (1, 100_000), (5, 200), "Least region area, in pixels."),
    ),
)
