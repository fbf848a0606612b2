"""How well a model's maps agree with masks, counted in pixels and in regions."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ...arrays import Bools, Floats, Ints, Pixels, Regions
from ...basis.matching import region_truth
from ...masks.legend import NO, YES
from ...photos.read import working_image
from ...segmenters.table import SegmenterSpec
from ...stats.intervals import TOO_FEW, estimate
from ...stats.rates import confusion_counts, iou_tallies, rate, rate_tallies
from .augment import LabelledPhoto
from .model import Prediction

REPORT_COLUMNS = (
    "class", "photos", "iou", "iou_low", "iou_high", "pixel_rate", "rate", "low", "high", "reason",
)  # fmt: skip
_PIXELS, _REGIONS = 0, 1


def kmeans_regions(pixels: Pixels) -> Regions:
    """Return the kmeans regions of a photo's working image, enlarged to the photo's size."""
    regions = SegmenterSpec.parse("kmeans").segment(working_image(pixels))
    method = cv2.INTER_NEAREST_EXACT
    return np.asarray(cv2.resize(regions, pixels.shape[1::-1], interpolation=method), np.int32)


def regions_taken(chances: Floats, regions: Regions) -> Bools:
    """Say which regions are taken for a class: those whose mean probability is above 0.5.

    Parameters
    ----------
    chances : float, on 0-1
    regions : int32, the shape of `chances`

    Returns
    -------
    bool, shape (regions,)
    """
    return np.bincount(regions.ravel(), chances.ravel()) > np.bincount(regions.ravel()) / 2


def count_answers(prediction: Prediction, photo: LabelledPhoto) -> Ints:
    """Count the right and wrong answers of a photo's prediction, at a probability of 0.5.

    Returns
    -------
    int, shape (classes, 2, 4)
        `COUNTS` in pixels, and then in kmeans regions. What is unknown is not counted.
    """
    region_of = kmeans_regions(photo.pixels).ravel()
    area = np.bincount(region_of)
    counts = []
    for chances, truth in zip(prediction.maps().values(), photo.truth, strict=True):
        yes, no, said = truth.ravel() == YES, truth.ravel() == NO, chances.ravel() > 0.5
        pixels = [np.count_nonzero(side & answer) for side in (yes, no) for answer in (said, ~said)]
        kind = region_truth(np.bincount(region_of, yes), np.bincount(region_of, no), area, 0.5)
        taken = regions_taken(chances, region_of)
        in_regions = confusion_counts(taken, kind == YES, kind == NO, np.zeros_like(area), 1)
        counts.append([pixels, in_regions[0]])
    return np.array(counts)


def report_rows(classes: Sequence[str], counts: Ints, groups: Ints) -> list[dict[str, Any]]:
    """Pool the counts of the test photos into a row of `REPORT_COLUMNS` for each class.

    Parameters
    ----------
    counts : int, shape (photos, classes, 2, 4)
        From `count_answers`.
    groups : int, shape (photos,)
        Each photo's group of near-copies.

    Returns
    -------
    list of dict
        ``photos`` counts those that show the class. ``rate`` is balanced accuracy on regions,
        and ``pixel_rate`` on pixels. ``reason`` says why a value is None.
    """
    rows = []
    for name, class_counts in zip(classes, np.moveaxis(counts, 1, 0), strict=True):
        showing, total = class_counts[:, _PIXELS, :2].any(axis=1), class_counts.sum(axis=0)
        scores: dict[str, float | Floats] = {}
        reason = None
        if not showing.any():
            reason = "no test photo shows the class"
        elif not total[_PIXELS, 2:].any():  # a model that marks everything would be perfect
            reason = "no test photo marks anything as not the class"
        else:
            pixels = estimate(iou_tallies(class_counts[:, _PIXELS]), groups)
            regions = estimate(rate_tallies(class_counts[:, _REGIONS]), groups)
            scores = {"pixel_rate": rate(total[_PIXELS])}
            scores["iou"], scores["iou_low"], scores["iou_high"] = pixels[:3]
            scores["rate"], scores["low"], scores["high"] = regions[:3]
            if np.isnan(pixels.low + regions.low):
                reason = TOO_FEW
            if np.isnan(scores["rate"]):
                reason = "no region to test on one side"
        row: dict[str, Any] = dict.fromkeys(REPORT_COLUMNS)
        row |= {key: float(value) for key, value in scores.items() if np.isfinite(value)}
        rows.append(row | {"class": name, "photos": int(showing.sum()), "reason": reason})
    return rows
