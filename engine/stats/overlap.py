"""Scoring a predicted mask against a human one, at full size."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Bools, Truth
from ..masks.legend import NO, UNKNOWN, YES

BOUNDARY_TOLERANCE = 0.0075
"""Boundaries match within this share of the frame's diagonal."""

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class PredictionScore:
    """Areas as counts of the pixels that both masks know, and the F score of their boundaries."""

    hit: int
    missed: int
    false: int
    pixels: int
    """Of the whole frame."""
    boundary_f: float


def score_prediction(predicted: Truth, truth: Truth) -> PredictionScore:
    """Compare two masks of one class and one shape. Where either is unknown, nothing counts."""
    known = (predicted != UNKNOWN) & (truth != UNKNOWN)
    says, is_class = known & (predicted == YES), known & (truth == YES)
    hit = int(np.count_nonzero(says & is_class))
    outlines = (
        _boundary(says, known & (predicted == NO)),
        _boundary(is_class, known & (truth == NO)),
    )
    missed, false = (int(np.count_nonzero(area)) - hit for area in (is_class, says))
    if any(outline.any() for outline in outlines):
        boundary_f = _boundary_f(*outlines)
    else:  # each says the same of the whole frame
        boundary_f = float(missed + false == 0)
    return PredictionScore(hit, missed, false, truth.size, boundary_f)


def _boundary(inside: Bools, outside: Bools) -> Bools:
    """Mark the pixels `inside` that touch `outside`. The frame and unknown areas make none."""
    boundary: Bools = inside & (cv2.dilate(outside.view(np.uint8), _CROSS) > 0)
    return boundary


def _boundary_f(predicted: Bools, true: Bools) -> float:
    if not (predicted.any() and true.any()):
        return 0.0
    tolerance = max(1.0, BOUNDARY_TOLERANCE * float(np.hypot(*true.shape)))
    precision, recall = (
        float(np.mean(_distances_to(other)[own] <= tolerance))
        for own, other in ((predicted, true), (true, predicted))
    )
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _distances_to(marked: Bools) -> cv2.typing.MatLike:
    return cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
