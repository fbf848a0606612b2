"""Felzenszwalb and Huttenlocher's graph segmentation (2004)."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..runtime.kernels import kernel
from .blur import blur
from .labels import root, set_numbers, singletons
from .segmenter import Parameter, Segmenter

# An edge is one integer: its float32 cost above, and 4 * pixel + direction below. Costs are never
# negative, so sorting the integers sorts by cost, with ties in reading order.
Edges = NDArray[np.uint64]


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
    edges = _edges(blur(working.astype(np.float32), sigma))
    edges.sort()
    height, width = working.shape[:2]
    parents = _merge(edges, height, width, float(k), min_size)
    return set_numbers(parents).reshape(height, width)


@kernel
def _edges(rgb: NDArray[np.float32]) -> Edges:
    height, width = rgb.shape[:2]
    edges = np.empty(4 * height * width, np.uint64)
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
def _merge(edges: Edges, height: int, width: int, k: float, min_size: int) -> NDArray[np.uint32]:
    """Merge along the sorted edges, and return the union-find forest of the pixels."""
    parents = singletons(height * width)
    areas = np.empty(height * width, np.int32)
    limits = np.empty(height * width, np.float32)
    areas[:], limits[:] = 1, k
    steps = (1, width - 1, width, width + 1)
    costs = edges.view(np.float32)
    refused = np.empty((len(edges), 2), np.uint32)
    count = 0
    for i in range(len(edges)):
        code, cost = np.uint32(edges[i]), costs[2 * i + 1]
        one = root(parents, np.uint32(code >> 2))
        other = root(parents, np.uint32((code >> 2) + steps[code & 3]))
        if one == other:
            continue
        if cost < min(limits[one], limits[other]):
            top = _unite(parents, areas, one, other)
            limits[top] = cost + k / areas[top]
        else:
            refused[count, 0], refused[count, 1] = one, other
            count += 1
    for i in range(count):
        one, other = root(parents, refused[i, 0]), root(parents, refused[i, 1])
        if (one != other) & (min(areas[one], areas[other]) < min_size):
            _unite(parents, areas, one, other)
    return parents


@kernel
def _unite(
    parents: NDArray[np.uint32], areas: NDArray[np.int32], one: np.uint32, other: np.uint32
) -> np.uint32:
    """Union by size: make the larger of two roots the other's parent, and return it."""
    top = one if areas[one] >= areas[other] else other
    parents[one] = parents[other] = top
    areas[top] = areas[one] + areas[other]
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
