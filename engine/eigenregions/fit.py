"""Fit: how well regions reproduce a photo's own mask of one class."""

import cv2
import numpy as np

from engine.arrays import Regions, Truth
from engine.masks.legend import UNKNOWN, YES


def connected_parts(regions: Regions) -> Regions:
    """Cut regions into their 8-connected parts."""
    from skimage.measure import label  # slow to import, and most pages never get here

    parts: Regions = label(regions, background=-1, connectivity=2)
    return parts - 1


class MaskParts:
    """The 8-connected parts of a class in one mask, to be compared with any number of regions."""

    def __init__(self, truth: Truth) -> None:
        is_class = truth == YES
        count, parts = cv2.connectedComponents(is_class.view(np.uint8), connectivity=8)
        self._count = count - 1
        self._known = truth != UNKNOWN
        self._is_class = is_class
        self._parts = parts
        self._part_of_pixel = parts[is_class].astype(np.int64) - 1
        self._areas = np.bincount(self._part_of_pixel)

    def as_regions(self) -> Regions:
        """Return the parts as a segmentation, with all else as region 0."""
        return self._parts.astype(np.int32)

    def fit(self, region_parts: Regions) -> float:
        """Return `fit` for regions that `connected_parts` has cut already."""
        pairs, shared = np.unique_counts(
            region_parts[self._is_class] * np.int64(self._count) + self._part_of_pixel
        )
        region, part = np.divmod(pairs, self._count)
        region_areas = np.bincount(region_parts[self._known])
        best = np.zeros(self._count)
        np.maximum.at(best, part, shared / (self._areas[part] + region_areas[region] - shared))
        return float(best @ self._areas / self._areas.sum())


def fit(regions: Regions, truth: Truth) -> float:
    """Return the segmentation covering of one class (Arbelaez et al. 2011), from 0 to 1.

    The mask and the regions are cut into connected parts. Each part of the mask gets its best
    IoU, over known pixels, with one part of a region, and these are averaged by area. So
    splitting, leaking and missing all cost. The class must be in the mask.
    """
    return MaskParts(truth).fit(connected_parts(regions))
