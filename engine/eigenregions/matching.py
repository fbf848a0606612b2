"""Which regions are a class."""

from typing import Literal

import numpy as np

from engine.arrays import Bools, Ints, Regions, Truth
from engine.masks.legend import NO, UNKNOWN, YES

Matching = Literal["majority", "any", "union"]
"""``majority``: over half of a region's known pixels are the class. ``any``: one is, as in the
paper. ``union``: as ``majority``, with a photo's matched regions joined into one sample."""


def overlaps(regions: Regions, truth: Truth) -> tuple[Ints, Ints]:
    """Count each region's pixels that are the class, and those known not to be."""
    pairs = regions.ravel() * 3 + (truth.ravel() - UNKNOWN)
    counts = np.bincount(pairs, minlength=(int(regions.max()) + 1) * 3).reshape(-1, 3)
    return counts[:, YES - UNKNOWN], counts[:, NO - UNKNOWN]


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
