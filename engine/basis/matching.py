"""Which regions are a class."""

from typing import Literal

import numpy as np

from ..arrays import Bools, Ints, Regions, Truth
from ..errors import InputError
from ..masks.legend import NO, UNKNOWN, YES
from ..runtime.kernels import kernel

Matching = Literal["majority", "any", "union"]
"""``majority``: over half of a region's known pixels are the class. ``any``: one is, as in the
paper. ``union``: as ``majority``, with a photo's matched regions joined into one sample."""


def overlaps(regions: Regions, truth: Truth) -> tuple[Ints, Ints]:
    """Count each region's pixels that are the class, and those known not to be.

    Parameters
    ----------
    regions : ndarray of ints, shape (height, width)
        Numbered from 0.
    truth : ndarray of int8, shape (height, width) or (classes, height, width)
        ``YES``, ``NO`` or ``UNKNOWN``.

    Returns
    -------
    yes, no : ndarray of int64, shape (regions,) or (regions, classes)
    """
    if truth.shape[-2:] != regions.shape:
        raise InputError(f"The regions are {regions.shape}, the mask {truth.shape}.")
    if regions.min() < 0 or truth.min(initial=NO) < UNKNOWN or truth.max(initial=NO) > YES:
        raise InputError("Regions are numbered from 0, and a truth holds only 1, 0 and -1.")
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
    """Say which regions match the class.

    Parameters
    ----------
    yes, no : ndarray of ints, shape (regions,) or (regions, classes)
        From `overlaps`.
    matching : {"majority", "any", "union"}

    Returns
    -------
    matches : ndarray of bool, of the same shape
    """
    return yes > 0 if matching == "any" else yes > no


def matched_iou(yes: Ints, no: Ints, matches: Bools) -> float:
    """Return the IoU of a photo's matched regions, taken together, with its mask.

    Parameters
    ----------
    yes, no, matches : ndarray, shape (regions,)
        From `overlaps` and `matched`.

    Returns
    -------
    iou : float
        From 0 to 1, over known pixels.
    """
    return float(yes[matches].sum() / (yes.sum() + no[matches].sum()))


def region_truth(yes: Ints, no: Ints, area: Ints, purity: float = 0.5) -> Truth:
    """Label regions for a classifier.

    Parameters
    ----------
    yes, no, area : ndarray of ints, shape (regions,)
        The `overlaps`, and all the pixels of each region.
    purity : float
        From 0.5 to 1.

    Returns
    -------
    truth : ndarray of int8, shape (regions,)
        ``YES`` where more than `purity` of the pixels are the class, ``NO`` where more than
        `purity` are known not to be, and otherwise ``UNKNOWN``.
    """
    return np.select([yes > purity * area, no > purity * area], [YES, NO], UNKNOWN).astype(np.int8)
