"""Which regions are a class."""

from typing import Literal

import numpy as np

from ..arrays import Bools, Ints, Regions, Truth
from ..masks.legend import NO, UNKNOWN, YES
from ..runtime.kernels import kernel

Matching = Literal["majority", "any", "union"]
"""``majority``: over half of a region's known pixels are the class. ``any``: one is, as in the
paper. ``union``: as ``majority``, with a photo's matched regions joined into one sample."""


def overlaps(regions: Regions, truth: Truth) -> tuple[Ints, Ints]:
    """Count each region's pixels that are the class, and those known not to be.

    For a stack of truths, shape (classes, height, width), each count has a column per class.
    """
    if truth.shape[-2:] != regions.shape:
        raise ValueError(f"regions of {regions.shape} on a mask of {truth.shape}")
    counts = np.zeros((int(regions.max()) + 1, truth.size // regions.size, 3), np.int64)
    _tally(regions.astype(np.int32, copy=False).ravel(), truth.reshape(-1, regions.size), counts)
    counts = counts.reshape(-1, *truth.shape[:-2], 3)
    return counts[..., YES - UNKNOWN], counts[..., NO - UNKNOWN]


@kernel
def _tally(regions: Regions, truths: Truth, counts: Ints) -> None:
    for pixel in range(len(regions)):
        for c in range(len(truths)):
            counts[regions[pixel], c, truths[c, pixel] - UNKNOWN] += 1


def matched(yes: Ints, no: Ints, matching: Matching = "majority") -> Bools:
    """Say which regions match the class, from their `overlaps`."""
    return yes > 0 if matching == "any" else yes > no


def matched_iou(yes: Ints, no: Ints, matches: Bools) -> float:
    """Return the IoU, over known pixels, of a photo's matched regions together with its mask."""
    return float(yes[matches].sum() / (yes.sum() + no[matches].sum()))


def region_truth(yes: Ints, no: Ints, area: Ints, purity: float = 0.5) -> Truth:
    """Label regions for a classifier.

    A region is ``YES`` where more than `purity` of all its pixels are the class, ``NO`` where
    more than `purity` are known not to be, and otherwise ``UNKNOWN``.
    """
    return np.select([yes > purity * area, no > purity * area], [YES, NO], UNKNOWN).astype(np.int8)
