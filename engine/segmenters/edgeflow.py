"""EdgeFlow (Ma and Manjunath 2000): boundaries lie where flows of colour and texture meet."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Pixels, Regions
from engine.kernels import kernel
from engine.photos.colour import lab_planes
from engine.segmenters.flow import edge_flow, settle
from engine.segmenters.gabor import FREQUENCIES, gabor_magnitudes
from engine.segmenters.graph import Means, Pairs, contract, region_graph, squared_distance
from engine.segmenters.labels import join, set_numbers, singletons
from engine.segmenters.segmenter import Parameter, Segmenter


def edgeflow(working: Pixels, *, sigma: float, merge: float) -> Regions:
    """Find boundaries at the scale `sigma`, close them, and merge neighbours that look alike.

    `merge` is the contrast, in Lab and texture, at which a region of 1% of the frame stays apart
    from a much larger neighbour. Larger regions stay apart at less.
    """
    lab = lab_planes(working)
    texture = gabor_magnitudes(lab[0])
    cells = _enclosed_cells(settle(edge_flow(working, texture, sigma)))
    looks = np.concatenate([lab, texture.sum(axis=0, keepdims=True) / len(FREQUENCIES)])
    parents = _merge_alike(*region_graph(cells, looks), merge * merge * cells.size / 100)
    return set_numbers(parents).take(cells)


def _enclosed_cells(flow: NDArray[np.float32]) -> Regions:
    """Put walls between vectors that meet head on, and close the gaps where they are narrowest."""
    import cv2

    across, down = flow
    left, above = walls = np.zeros((2, len(down) + 1, down.shape[1] + 1), np.bool_)
    left[:-1, 1:-1] = (across[:, :-1] > 0) & (across[:, 1:] < 0)
    above[1:-1, :-1] = (down[:-1] > 0) & (down[1:] < 0)
    clear = ~(left[:-1, :-1] | left[:-1, 1:] | above[:-1, :-1] | above[1:, :-1])
    depth = np.asarray(cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, 5), np.float32)
    return set_numbers(_climb(walls, depth)).reshape(down.shape)


@kernel
def _climb(walls: NDArray[np.bool_], depth: NDArray[np.float32]) -> NDArray[np.uint32]:
    """Join each pixel to the neighbour that is furthest from any wall, without crossing one."""
    height, width = depth.shape
    parents = singletons(height * width)
    for y in range(height):
        for x in range(width):
            deepest, chosen = depth[y, x], y * width + x
            for to_y, to_x in ((y - 1, x), (y, x - 1), (y + 1, x), (y, x + 1)):
                if not (0 <= to_x < width and 0 <= to_y < height):
                    continue
                walled = walls[abs(to_y - y), max(y, to_y), max(x, to_x)]
                if depth[to_y, to_x] >= deepest and not walled:
                    deepest, chosen = depth[to_y, to_x], to_y * width + to_x
            join(parents, np.uint32(y * width + x), np.uint32(chosen))
    return parents


@kernel
def _merge_alike(
    pairs: Pairs, means: Means, areas: NDArray[np.float32], limit: float
) -> NDArray[np.uint32]:
    """Merge neighbours that are each other's cheapest, while the added error is under `limit`."""
    parents, partners = singletons(len(areas)), singletons(len(areas))
    least = np.empty(len(areas), np.float32)
    merged = True
    while merged:
        pairs = contract(parents, pairs, means, areas)
        least[:] = limit
        for i in range(len(pairs)):
            one, other = pairs[i, 0], pairs[i, 1]
            cost = squared_distance(means, one, other)
            cost *= areas[one] * areas[other] / (areas[one] + areas[other])
            if cost < least[one]:
                partners[one], least[one] = other, cost
            if cost < least[other]:
                partners[other], least[other] = one, cost
        merged = False
        for one in range(len(areas)):
            if least[one] < np.float32(limit) and partners[partners[one]] == one:
                join(parents, np.uint32(one), partners[one])
                merged = True
    return parents


EDGEFLOW = Segmenter(
    "edgeflow",
    "Follows changes of colour and texture to where they meet, then merges like neighbours.",
    edgeflow,
    (
        Parameter("sigma", float, 1, (0.25, 20), (0.5, 4), "The scale of boundaries, in pixels."),
        Parameter("merge", float, 20, (0, 1000), (8, 50), "Higher merges more unlike neighbours."),
    ),
)
