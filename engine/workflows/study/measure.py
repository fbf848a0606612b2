"""The per-photo part of a run: segment each photo, and score its regions against its masks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Bools, Truth
from ...basis.coverage import cell_counts, coverage
from ...basis.fit import MaskParts, connected_parts
from ...basis.matching import matched, matched_iou, overlaps
from ...masks.legend import NO, YES
from ...names import HUMAN
from ..photo_work import PhotoWork, Segmentation
from .regions import PhotoTable, RegionTable
from .settings import Settings


def measure_photos(
    settings: Settings, batch: Sequence[PhotoWork]
) -> tuple[PhotoTable, list[RegionTable]]:
    """Return the photos' table, and the regions of ``human`` and then of each segmenter.

    The regions' `photo` counts from the start of the batch.
    """
    measured = [_measure(settings, position, photo) for position, photo in enumerate(batch)]
    by_segmenter = zip(*(regions for _, regions in measured), strict=True)
    photos = PhotoTable.joined(row for row, _ in measured)
    return photos, [RegionTable.joined(tables) for tables in by_segmenter]


def in_sample(photo: PhotoWork, name: str, truth: Truth, min_share: float) -> bool:
    """Say whether a photo is in a class's sample. A class that is only partly marked is not."""
    pixels = np.count_nonzero(truth == YES)
    enough = pixels and pixels >= min_share * truth.size
    return bool(enough and name in photo.source.masks[name].looked_for)


def _measure(
    settings: Settings, position: int, photo: PhotoWork
) -> tuple[PhotoTable, list[RegionTable]]:
    truths = np.array([photo.truth(name) for name in settings.classes])
    sampled: Bools = np.array(
        [
            in_sample(photo, name, truth, settings.min_share)
            for name, truth in zip(settings.classes, truths, strict=True)
        ]
    )
    segmentations = [photo.segmentation(name) for name in (HUMAN, *settings.segmenters)]
    tables = [_region_table(settings, position, each, truths) for each in segmentations]
    known = (tables[0].yes + tables[0].no).sum(axis=1) > 0
    tables[0] = tables[0].take(known)  # unknown is no region

    shape = (len(truths), len(tables))
    fit, iou, matches = np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape, np.int32)
    parts = [connected_parts(each.regions) for each in segmentations[1:] if sampled.any()]
    for c in np.flatnonzero(sampled):
        mask_parts = MaskParts(truths[c])
        claims = (_claimed(photo, name, settings.classes[c]) for name in settings.segmenters)
        fit[c] = [mask_parts.fit(mask_parts.parts), *map(mask_parts.fit, parts, claims)]
        for s, table in enumerate(tables):
            yes, no = table.yes[:, c], table.no[:, c]
            found = matched(yes, no, settings.matching)
            iou[c, s], matches[c, s] = matched_iou(yes, no, found), np.count_nonzero(found)

    row: tuple[NDArray[Any], ...] = (
        np.array([coverage(truth == YES, settings.grid_wh) for truth in truths], np.float32),
        np.array([coverage(truth == NO, settings.grid_wh) for truth in truths], np.float32),
        sampled,
        fit,
        iou,
        matches,
        np.array([len(table.photo) for table in tables]),
        np.array([each.milliseconds for each in segmentations]),
    )
    return PhotoTable(*(array[None] for array in row)), tables


def _claimed(photo: PhotoWork, segmenter: str, name: str) -> Bools | None:
    """Mark what an imported map calls the class `name`, if it looked for that class."""
    record = photo.source.maps.get(segmenter)
    if record is None or name not in record.looked_for:
        return None
    return np.asarray(photo.working_mask(record).truth(name) == YES)


def _region_table(
    settings: Settings, position: int, segmentation: Segmentation, truths: Truth
) -> RegionTable:
    regions, count = segmentation.regions, len(segmentation.features)
    yes, no = np.array(overlaps(regions, truths), np.int32)
    return RegionTable(
        np.full(count, position, np.int32),
        np.arange(count, dtype=np.int32),
        segmentation.features,
        cell_counts(regions, settings.grid_wh).astype(np.min_scalar_type(settings.cell_pixels)),
        yes,
        no,
    )
