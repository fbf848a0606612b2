"""Dominant colours in Lab: k-means, then the merging of centres that lie close together."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..photos.colour import lab_planes
from ..runtime.aligned import SPARE, aligned
from ..runtime.kernels import kernel
from .labels import merged_regions, singletons
from .segmenter import Parameter, Segmenter

Colours = NDArray[np.float32]
Clusters = NDArray[np.int32]
Sizes = NDArray[np.float64]

_MAX_K = 64
_SAMPLE_SIZE = 1024
_SAMPLE_STEPS = 20
_FULL_STEPS = 2
_LARGE = 512 * 512  # pixels: more than any working size
_WIDE_SAMPLE_SIZE = 16384
_BLOCK = 3072  # pixels that stay in the first-level cache from one loop to the next
_FLAT = 1e-4
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def kmeans(working: Pixels, *, k: int, d: float) -> Regions:
    """Segment by dominant colours in Lab (Fredembach, Estrada and Süsstrunk 2009).

    Colours are clustered by k-means, without a random start, and the nearest two centres are
    merged while they are close. A region is a cluster, connected or not.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    k : int
        The clusters before merging, from 1 to 64.
    d : float
        Centres less than this apart merge, in CIE 1976 Delta E.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    clusters, centres, sizes = cluster_colours(lab_planes(working).reshape(3, -1), k)
    parents = _merge_close(centres, sizes, float(d))
    return merged_regions(clusters.reshape(working.shape[:2]), parents)


def cluster_colours(colours: Colours, k: int) -> tuple[Clusters, Colours, Sizes]:
    """Cluster colours by k-means: on an evenly spread sample first, then on all of them.

    Parameters
    ----------
    colours : ndarray of float32, shape (3, pixels)
        Lab.
    k : int
        The most clusters, up to 64.

    Returns
    -------
    clusters : ndarray of int32, shape (pixels,)
    centres : ndarray of float32, shape (at most k, 3)
    sizes : ndarray of float64, shape (at most k,)
        In pixels.
    """
    centres = _grow_centres(_sample(colours, _SAMPLE_SIZE), k)
    if len(centres) < k:  # the sample is a few flat colours, and may have missed a rare one
        centres = _grow_centres(colours, k)
    steps = _FULL_STEPS
    if colours.shape[1] > _LARGE:  # a wider sample moves the centres as a step on all would
        _lloyd(_sample(colours, _WIDE_SAMPLE_SIZE), centres, steps)
        steps = 1
    clusters, sizes = _lloyd(colours, centres, steps)
    return clusters, centres, sizes


@kernel
def _sample(colours: Colours, size: int) -> Colours:
    count = colours.shape[1]
    if count <= size:
        return colours
    sample = aligned(np.empty(3 * size + SPARE, np.float32)).reshape(3, size)
    for i in range(size):
        # One colour from each stretch, at an offset that does not repeat with the image's rows.
        offset = i * _GOLDEN_RATIO - int(i * _GOLDEN_RATIO)
        chosen = int((i + offset) * count / size)
        for channel in range(3):
            sample[channel, i] = colours[channel, chosen]
    return sample


@kernel
def _grow_centres(colours: Colours, k: int) -> Colours:
    """Start from one cluster, and keep splitting the one that is most spread along an axis."""
    centres = np.zeros((k, 3), np.float32)
    for count in range(1, k + 1):
        clusters, _ = _lloyd(colours, centres[:count], _SAMPLE_STEPS if count == k else 2)
        widest, axis, most = 0, 0, np.float32(0)
        for cluster in range(count):
            for channel in range(3):
                values, mean, spread = colours[channel], centres[cluster, channel], np.float32(0)
                for i in range(len(values)):
                    offset = values[i] - mean
                    spread += offset * offset if clusters[i] == np.int32(cluster) else np.float32(0)
                if spread > most:
                    widest, axis, most = cluster, channel, spread
        if count == k or most < _FLAT * len(clusters):
            break
        for channel in range(3):
            centres[count, channel] = centres[widest, channel]
        centres[count, axis] += 0.1
        centres[widest, axis] -= 0.1
    return centres[:count]


@kernel
def _lloyd(colours: Colours, centres: Colours, steps: int) -> tuple[Clusters, Sizes]:
    """Assign colours to their nearest centres and move those, in place, to the means.

    Returns each colour's cluster, and each cluster's size.
    """
    clusters = aligned(np.empty(colours.shape[1] + SPARE, np.float32)).view(np.int32)
    totals = np.empty((4, len(centres)))  # each cluster's sums of L, a and b, and its size
    for _ in range(steps):
        totals[:] = 0
        for start in range(0, len(clusters), _BLOCK):
            block = range(np.uint64(start), np.uint64(min(start + _BLOCK, len(clusters))))
            for i in block:
                clusters[i] = 2**31 - 1
            for cluster in range(len(centres)):
                at_l, at_a, at_b = centres[cluster, 0], centres[cluster, 1], centres[cluster, 2]
                for i in block:
                    dl, da, db = colours[0, i] - at_l, colours[1, i] - at_a, colours[2, i] - at_b
                    # The index replaces the distance's lowest bits, so one minimum finds both.
                    bits = np.float32(dl * dl + da * da + db * db).view(np.int32)
                    clusters[i] = min(clusters[i], np.int32(bits & -_MAX_K | cluster))
            for i in block:
                clusters[i] &= _MAX_K - 1
            for cluster in range(len(centres)):
                size = sum_l = sum_a = sum_b = np.float32(0)
                for i in block:
                    inside = np.float32(clusters[i] == np.int32(cluster))
                    size += inside
                    sum_l += inside * colours[0, i]
                    sum_a += inside * colours[1, i]
                    sum_b += inside * colours[2, i]
                for row, total in enumerate((sum_l, sum_a, sum_b, size)):
                    totals[row, cluster] += total
        moved = np.float32(0)
        for cluster in range(len(centres)):
            if totals[3, cluster] > 0:
                for channel in range(3):
                    mean = np.float32(totals[channel, cluster] / totals[3, cluster])
                    moved = max(moved, abs(mean - centres[cluster, channel]))
                    centres[cluster, channel] = mean
        if moved < 0.1:
            break
    return clusters, totals[3]


@kernel
def _merge_close(centres: Colours, sizes: Sizes, d: float) -> NDArray[np.uint32]:
    """Merge the nearest pair of centres, weighted by size, while it is closer than `d`.

    `centres` and `sizes` are overwritten. Returns the union-find forest of the clusters.
    """
    parents = singletons(len(centres))
    while True:
        kept, gone, least = 0, 0, d * d
        for one in range(len(centres)):
            for other in range(one):
                distance = 0.0
                for channel in range(3):
                    distance += (centres[one, channel] - centres[other, channel]) ** 2
                if distance < least and sizes[one] and sizes[other]:
                    kept, gone, least = other, one, distance
        if kept == gone:
            return parents
        sizes[kept] += sizes[gone]
        for channel in range(3):
            step = centres[gone, channel] - centres[kept, channel]
            centres[kept, channel] += step * sizes[gone] / sizes[kept]
        sizes[gone], parents[gone] = 0, kept


KMEANS = Segmenter(
    "kmeans",
    "Clusters of similar colour, connected or not.",
    kmeans,
    (
        Parameter("k", int, 8, (1, _MAX_K), (3, 20), "Colour clusters before merging."),
        Parameter("d", float, 16, (0, 200), (4, 32), "Clusters closer than this in Lab merge."),
    ),
)
