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
from ...stats.bootstrap import enough_groups, interval, resampled_sums
from ...stats.rates import confusion_counts, iou, rate
from .augment import LabelledPhoto
from .model import MapModel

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
    """Say which regions are taken for a class: those whose mean probability is above 0.5."""
    return np.bincount(regions.ravel(), chances.ravel()) > np.bincount(regions.ravel()) / 2


def count_answers(model: MapModel, photo: LabelledPhoto) -> Ints:
    """Count right and wrong answers, shape (classes, 2, 4): in pixels, then in kmeans regions."""
    region_of = kmeans_regions(photo.pixels).ravel()
    area = np.bincount(region_of)
    counts = []
    for chances, truth in zip(
        model.predict(photo.pixels).maps().values(), photo.truth, strict=True
    ):
        yes, no, said = truth.ravel() == YES, truth.ravel() == NO, chances.ravel() > 0.5
        pixels = [np.count_nonzero(side & answer) for side in (yes, no) for answer in (said, ~said)]
        kind = region_truth(np.bincount(region_of, yes), np.bincount(region_of, no), area, 0.5)
        taken = regions_taken(chances, region_of)
        in_regions = confusion_counts(taken, kind == YES, kind == NO, np.zeros_like(area), 1)
        counts.append([pixels, in_regions[0]])
    return np.array(counts)


def report_rows(classes: Sequence[str], counts: Ints, groups: Ints) -> list[dict[str, Any]]:
    """Return a row of ``REPORT_COLUMNS`` for each class, pooled over the photos' `counts`.

    ``photos`` counts those that show the class. Intervals are 95%, by resampling `groups`.
    """
    rows = []
    for name, own in zip(classes, np.moveaxis(counts, 1, 0), strict=True):
        showing, total = own[:, _PIXELS, :2].any(axis=1), own.sum(axis=0)
        figures: dict[str, float | Floats] = {}
        reason = None
        if not showing.any():
            reason = "no test photo shows the class"
        else:
            figures = {"iou": iou(total[_PIXELS]), "pixel_rate": rate(total[_PIXELS])}
            figures["rate"] = rate(total[_REGIONS])
            if not enough_groups(groups[showing]):
                reason = "too few test photos for an interval"
            else:
                drawn = resampled_sums(own, groups, seed=0)
                figures["iou_low"], figures["iou_high"] = interval(iou(drawn[:, _PIXELS]))
                figures["low"], figures["high"] = interval(rate(drawn[:, _REGIONS]))
            if np.isnan(figures["rate"]):
                reason = "no region to test on one side"
        row: dict[str, Any] = dict.fromkeys(REPORT_COLUMNS)
        row |= {key: float(value) for key, value in figures.items() if np.isfinite(value)}
        rows.append(row | {"class": name, "photos": int(showing.sum()), "reason": reason})
    return rows
