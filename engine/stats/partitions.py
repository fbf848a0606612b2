"""Scoring regions that have no classes against those of several annotators."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints, Regions
from .outlines import OutlineGrid

REGION_MEASURES = ("covering", "pri", "vi", "boundary_recall", "asa")
RECALL_TOLERANCE = 2.0
"""An annotator's boundary is recalled within this many pixels (Achanta et al. 2012)."""


def score_regions(regions: Regions, annotators: Sequence[tuple[Regions, Bools]]) -> Floats:
    """Compare one photo's regions with each annotator's.

    Parameters
    ----------
    regions
        Shape (height, width), numbered from 0.
    annotators
        For each, their regions and the pixels that they labelled, of that shape. At least one
        pixel must be labelled; the rest enter no score.

    Returns
    -------
    The mean over the annotators of each of `REGION_MEASURES`:

    covering
        Each annotated region's best IoU with one of `regions`, weighted by area (Arbelaez et al.
        2011, Eq. 8). From 0 to 1.
    pri
        The share of pairs of pixels on which both agree whether they lie together (Eq. 6).
    vi
        The variation of information, in bits (Eq. 5). Lower is better.
    boundary_recall
        The share of the annotator's boundary that has one of ours within `RECALL_TOLERANCE`.
    asa
        Achievable segmentation accuracy: the share of pixels that are right if each region takes
        its commonest annotated one (Liu et al. 2011).

    Many small regions reach a high boundary recall and ASA, so read those beside their number.
    """
    grid = OutlineGrid(regions.shape, RECALL_TOLERANCE)
    scores = []
    for annotated, known in annotators:
        covering, rand, variation, accuracy = _from_overlaps(regions[known], annotated[known])
        outlines = grid.region_outline(annotated, known), grid.region_outline(regions, known)
        length, found = grid.matches(*outlines)[:, 0]
        scores.append((covering, rand, variation, found / length if length else 1.0, accuracy))
    means: Floats = np.mean(scores, axis=0)
    return means


def _from_overlaps(ours: Ints, theirs: Ints) -> tuple[Any, ...]:
    """Return covering, the Rand index, the variation of information and ASA."""
    total, count = len(ours), int(theirs.max()) + 1
    pairs, shared = np.unique(ours.astype(np.int64) * count + theirs, return_counts=True)
    our_region, their_region = np.divmod(pairs, count)
    our_areas, their_areas = np.bincount(our_region, shared), np.bincount(their_region, shared)
    our_area, their_area = our_areas[our_region], their_areas[their_region]

    best_iou, largest_part = np.zeros(count), np.zeros(len(our_areas))
    np.maximum.at(best_iou, their_region, shared / (our_area + their_area - shared))
    np.maximum.at(largest_part, our_region, shared.astype(np.float64))
    disputed_pairs = shared @ (our_area + their_area - 2 * shared)
    return (
        best_iou @ their_areas / total,
        1 - disputed_pairs / max(total * (total - 1), 1),
        shared @ np.log2(our_area / shared * their_area / shared) / total,
        largest_part.sum() / total,
    )
