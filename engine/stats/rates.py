"""The evaluation of binary classifiers, from each photo's confusion counts."""

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from .intervals import estimate
from .tallies import Tallies

COUNTS = ("true_positives", "false_negatives", "false_positives", "true_negatives")
"""The last axis of every array of confusion counts."""
PIXEL_COUNTS = ("pixel_hits", "pixel_misses", "pixel_alarms", "pixel_rejections")
"""The names of the same four where they count pixels, beside counts of regions."""


def confusion_counts(
    predicted: Bools, yes: Bools | Ints, no: Bools | Ints, photo_of: Ints, photos: int
) -> Ints:
    """Count right and wrong predictions in each photo.

    Parameters
    ----------
    predicted : (samples,) ndarray of bool
        Whether each sample, such as a region, is predicted to be the class.
    yes, no : (samples,) ndarray of bool or int
        Whether each sample is, and is not, the class; or its pixels of each kind, to count pixels.
    photo_of : (samples,) ndarray of int
        Each sample's photo, from 0.
    photos : int
        The number of photos.

    Returns
    -------
    (photos, 4) ndarray of int64
        Ordered as ``COUNTS``.
    """
    weights = (yes * predicted, yes * ~predicted, no * predicted, no * ~predicted)
    return np.column_stack([np.bincount(photo_of, w, photos) for w in weights]).astype(np.int64)


def rate(counts: Floats | Ints) -> Floats:
    """Return the balanced accuracy, which the papers call the classification rate.

    Parameters
    ----------
    counts : (..., 4) ndarray
        Confusion counts, ordered as ``COUNTS``.

    Returns
    -------
    (...) ndarray of float64
        The mean of the true-positive and true-negative rates, 0-1; NaN if a side is empty.
    """
    return rate_tallies(counts[None]).value


def iou(counts: Floats | Ints) -> Floats:
    """Return intersection over union, shaped as `rate`; NaN if the union is empty."""
    return iou_tallies(counts[None]).value


def rate_tallies(counts: Floats | Ints) -> Tallies:
    """Tally the balanced accuracy, from confusion counts of shape (photos, ..., 4)."""
    right, wrong = counts[..., [0, 3]], counts[..., [1, 2]]
    return Tallies.mean_of_ratios(right, right + wrong, skip_empty=False)


def iou_tallies(counts: Floats | Ints) -> Tallies:
    """Tally the pooled IoU, from confusion counts of shape (photos, ..., 4)."""
    return Tallies.ratio(counts[..., 0], counts[..., :3].sum(axis=-1))


def evaluate_classifiers(counts: Ints, groups: Ints) -> pd.DataFrame:
    """Evaluate classifiers from their predictions on held-out photos.

    Parameters
    ----------
    counts : (photos, classifiers, 4) ndarray of int
        Confusion counts, ordered as ``COUNTS``.
    groups : (photos,) ndarray of int
        Each photo's group.

    Returns
    -------
    DataFrame
        A row for each classifier: the summed ``COUNTS``, ``positives`` and ``negatives``;
        ``accuracy``; the balanced accuracy ``rate`` with its 95% interval ``low``, ``high``; the
        true-positive rate ``found`` and the false-positive rate ``false_alarms``, each with
        ``_low`` and ``_high``; and the ``reason`` where the rate or its interval is missing.
    """
    table = pd.DataFrame(counts.sum(axis=0), columns=COUNTS)
    hits, misses, false_alarms, rejections = np.moveaxis(counts, -1, 0)
    positives, negatives = hits + misses, false_alarms + rejections
    table["positives"], table["negatives"] = positives.sum(axis=0), negatives.sum(axis=0)
    table["accuracy"] = Tallies.ratio(hits + rejections, positives + negatives).value
    table["rate"], table["low"], table["high"], table["reason"] = estimate(
        rate_tallies(counts), groups
    )
    sides = {"found": (hits, positives), "false_alarms": (false_alarms, negatives)}
    for name, parts in sides.items():
        share = estimate(Tallies.ratio(*parts), groups)
        table[name], table[f"{name}_low"], table[f"{name}_high"] = share[:3]
    table.loc[table["negatives"] == 0, "reason"] = "nothing here is known not to be the class"
    table.loc[table["positives"] == 0, "reason"] = "nothing here is the class"
    return table
