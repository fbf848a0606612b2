"""Classification rates, from counts of right and wrong answers."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from .bootstrap import enough_groups, interval, resampled_sums

COUNTS = ("true_positives", "false_negatives", "false_positives", "true_negatives")
"""The last axis of every array of counts."""


def confusion_counts(
    predicted: Bools, yes: Bools | Ints, no: Bools | Ints, photo_of: Ints, photos: int
) -> Ints:
    """Count right and wrong answers in each photo: shape (photos, 4), ordered as ``COUNTS``.

    Parameters
    ----------
    predicted
        Whether each region is taken for the class.
    yes, no
        Whether each region is, and is not, the class; or its pixels of each kind, to count pixels.
    photo_of
        Each region's photo, from 0.
    """
    weights = (yes * predicted, yes * ~predicted, no * predicted, no * ~predicted)
    return np.column_stack([np.bincount(photo_of, w, photos) for w in weights]).astype(np.int64)


def rate(counts: Floats | Ints) -> Floats:
    """Return the mean of the true-positive and true-negative rates; NaN if a side is empty."""
    hits, misses, false_alarms, rejections = np.moveaxis(counts, -1, 0)
    with np.errstate(invalid="ignore"):
        rates: Floats = (hits / (hits + misses) + rejections / (rejections + false_alarms)) / 2
    return rates


def iou(counts: Floats | Ints) -> Floats:
    """Return intersection over union; NaN if the class is neither there nor predicted."""
    with np.errstate(invalid="ignore"):
        ious: Floats = counts[..., 0] / counts[..., :3].sum(axis=-1)
    return ious


def rate_intervals(counts: Ints, groups: Ints, *, seed: int) -> list[tuple[float, float]]:
    """Return the 95% interval of `rate` for each of k classifiers; NaN for too few groups.

    `counts` has shape (photos, k, 4), and `groups` gives each photo's group of near-copies.
    """
    if not enough_groups(groups):
        return [(np.nan, np.nan)] * counts.shape[1]
    return [interval(drawn) for drawn in rate(resampled_sums(counts, groups, seed=seed)).T]
