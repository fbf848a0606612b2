"""Fit: how well regions reproduce a photo's own mask of one class."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Regions, Truth
from ..errors import InputError
from ..features.region import sort_by_region
from ..masks.legend import UNKNOWN, YES
from ..runtime.kernels import kernel
from ..segmenters.labels import join, set_numbers, singletons


def fit(regions: Regions, truth: Truth) -> float:
    """Return the segmentation covering of one class (Arbelaez et al. 2011).

    The mask and the regions are cut into 8-connected parts. Each part of the mask gets its best
    IoU, over known pixels, with one part of a region, and these are averaged by area. So
    splitting, leaking and missing all cost.

    Parameters
    ----------
    regions : ndarray of ints, shape (height, width)
    truth : ndarray of int8, shape (height, width)
        ``YES``, ``NO`` or ``UNKNOWN``.

    Returns
    -------
    fit : float
        From 0 to 1, higher is better; NaN if the class is not in the mask.
    """
    if regions.ndim != 2 or regions.dtype.kind not in "biu":
        raise InputError(f"Regions are 2-D whole numbers, not {regions.dtype} of {regions.shape}.")
    return MaskParts(truth).fit(connected_parts(regions.astype(np.int32, copy=False)))


class MaskParts:
    """One class's mask, cut up once to be compared with any number of segmentations."""

    def __init__(self, truth: Truth) -> None:
        if truth.ndim != 2 or not truth.size:
            raise InputError(f"A mask must have the shape (height, width), not {truth.shape}.")
        self.truth = truth
        self.parts = connected_parts((truth == YES).astype(np.int32))
        self._order, self._starts = sort_by_region(self.parts)

    def fit(self, region_parts: Regions, claimed: Bools | None = None) -> float:
        """Return `fit` for regions that `connected_parts` has cut already.

        For a map that names the class, `claimed` marks the regions so named: no others count.
        """
        if region_parts.shape != self.truth.shape:
            raise InputError(f"The regions are {region_parts.shape}, the mask {self.truth.shape}.")
        counted = np.ones(self.truth.size, bool) if claimed is None else claimed.ravel()
        return _covering(
            region_parts.ravel(), counted, self.truth.ravel(), self._order, self._starts
        )


@kernel
def connected_parts(regions: Regions) -> Regions:
    """Cut regions, int32 of shape (height, width), into 8-connected parts numbered from 0."""
    height, width = regions.shape
    parents = singletons(regions.size)
    for y in range(height):
        for x in range(width):
            here, region = y * width + x, regions[y, x]
            if y and regions[y - 1, x] == region:  # it touches the other three earlier neighbours
                parents[here] = parents[here - width]
                continue
            if x and regions[y, x - 1] == region:
                parents[here] = parents[here - 1]
            elif y and x and regions[y - 1, x - 1] == region:
                parents[here] = parents[here - width - 1]
            if y and x + 1 < width and regions[y - 1, x + 1] == region:
                join(parents, np.uint32(here), np.uint32(here - width + 1))
    return set_numbers(parents).reshape(regions.shape)


@kernel
def _covering(
    region_parts: Regions,
    counted: Bools,
    truth: Truth,
    order: NDArray[np.uint32],
    starts: NDArray[np.uint32],
) -> float:
    areas = np.zeros(len(truth), np.int32)
    shared = np.zeros(len(truth), np.int32)
    for pixel in range(len(truth)):
        areas[region_parts[pixel]] += truth[pixel] != UNKNOWN
    covered = total = 0.0
    for part in range(len(starts) - 1):
        pixels = order[starts[part] : starts[part + 1]]
        if truth[pixels[0]] != YES:
            continue
        for pixel in pixels:
            shared[region_parts[pixel]] += counted[pixel]
        best = 0.0
        for pixel in pixels:
            other = region_parts[pixel]
            if shared[other]:
                best = max(best, shared[other] / (len(pixels) + areas[other] - shared[other]))
                shared[other] = 0
        covered += best * len(pixels)
        total += len(pixels)
    return covered / total
