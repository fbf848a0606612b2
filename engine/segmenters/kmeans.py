"""Dominant colours in Lab: k-means, then the merging of centres that lie close together."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..photos.colour import lab_planes
from ..runtime.kernels import kernel
from .labels import renumber
from .segmenter import Parameter, Segmenter

Colours = NDArray[np.float32]
Clusters = NDArray[np.int32]

_MAX_K = 64
_SAMPLE_SIZE = 1024
_SAMPLE_STEPS = 20
_FULL_STEPS = 2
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
    clusters, centres = cluster_colours(lab_planes(working).reshape(3, -1), k)
    return renumber(_merge_close(clusters, centres, float(d)).reshape(working.shape[:2]))


def cluster_colours(colours: Colours, k: int) -> tuple[Clusters, Colours]:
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
    """
    centres = _grow_centres(_sample(colours), k)
    if len(centres) < k:  # the sample is a few flat colours, and may have missed a rare one
        centres = _grow_centres(colours, k)
    return _lloyd(colours, centres, _FULL_STEPS), centres


@kernel
def _sample(colours: Colours) -> Colours:
    count = colours.shape[1]
    if count <= _SAMPLE_SIZE:
        return colours
    sample = np.empty((3, _SAMPLE_SIZE), np.float32)
    for i in range(_SAMPLE_SIZE):
        # One colour from each stretch, at an offset that does not repeat with the image's rows.
        offset = i * _GOLDEN_RATIO - int(i * _GOLDEN_RATIO)
        chosen = int((i + offset) * count / _SAMPLE_SIZE)
        for channel in range(3):
            sample[channel, i] = colours[channel, chosen]
    return sample


@kernel
def _grow_centres(colours: Colours, k: int) -> Colours:
    """Start from one cluster, and keep splitting the one that is most spread along an axis."""
    centres = np.zeros((k, 3), np.float32)
    for count in range(1, k + 1):
        clusters = _lloyd(colours, centres[:count], _SAMPLE_STEPS if count == k else 2)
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
def _lloyd(colours: Colours, centres: Colours, steps: int) -> Clusters:
    """Assign colours to their nearest centres and move those, in place, to the means."""
    light, a, b = colours[0], colours[1], colours[2]
    clusters = np.zeros(len(light), np.int32)
    zero = np.float32(0)
    for _ in range(steps):
        clusters[:] = 2**31 - 1
        for cluster in range(len(centres)):
            at_l, at_a, at_b = centres[cluster, 0], centres[cluster, 1], centres[cluster, 2]
            for i in range(len(light)):
                dl, da, db = light[i] - at_l, a[i] - at_a, b[i] - at_b
                # The index replaces the distance's lowest bits, so one minimum finds both.
                bits = np.float32(dl * dl + da * da + db * db).view(np.int32)
                clusters[i] = min(clusters[i], np.int32(bits & -_MAX_K | cluster))
        for i in range(len(light)):
            clusters[i] &= _MAX_K - 1
        moved = zero
        for cluster in range(len(centres)):
            size = sum_l = sum_a = sum_b = zero
            for i in range(len(light)):
                inside = np.float32(clusters[i] == np.int32(cluster))
                size += inside
                sum_l += inside * light[i]
                sum_a += inside * a[i]
                sum_b += inside * b[i]
            if size > 0:
                for channel, total in enumerate((sum_l, sum_a, sum_b)):
                    moved = max(moved, abs(total / size - centres[cluster, channel]))
                    centres[cluster, channel] = total / size
        if moved < 0.1:
            break
    return clusters


@kernel
def _merge_close(clusters: Clusters, centres: Colours, d: float) -> Clusters:
    """Merge the nearest pair of centres, weighted by size, while it is closer than `d`."""
    sizes = np.zeros(len(centres), np.int32)
    for i in range(len(clusters)):
        sizes[clusters[i]] += 1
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
            return clusters
        sizes[kept] += sizes[gone]
        for channel in range(3):
            step = centres[gone, channel] - centres[kept, channel]
            centres[kept, channel] += step * sizes[gone] / sizes[kept]
        sizes[gone] = 0
        for i in range(len(clusters)):
            clusters[i] += np.int32(clusters[i] == gone) * np.int32(kept - gone)


KMEANS = Segmenter(
    "kmeans",
    "Clusters of similar colour, connected or not.",
    kmeans,
    (
        Parameter("k", int, 8, (1, _MAX_K), (3, 20), "Colour clusters before merging."),
        Parameter("d", float, 16, (0, 200), (4, 32), "Clusters closer than this in Lab merge."),
    ),
)
