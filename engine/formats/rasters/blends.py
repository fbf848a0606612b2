"""Undoing what anti-aliasing and JPEG compression do to a mask, without hiding a stray class."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...arrays import Bools, Floats
from .files import Values, distinct

_LEAST_GAP = 16  # between two values of a legend, for a blend or noise to be told from either
_MOST_CLASSES = 256
_REACH = np.ones((7, 7), np.uint8)
_WIDER_REACHES = (15, 31, 63)  # for masks that were enlarged after they were drawn
_RINGING = 8  # levels by which resampling overshoots, far from an edge
_PATCH = np.ones((3, 3), np.uint8)


def flat(values: Values, among: Bools) -> Bools:
    """Find the pixels of `among` that equal all their neighbours. A blend has none."""
    spread = cv2.morphologyEx(values.astype(np.float32), cv2.MORPH_GRADIENT, _PATCH)
    return np.asarray(among & (spread == 0))


def unblended(values: Values, known: list[int], in_colour: bool, lossy: bool) -> Values | None:
    """Give each blended pixel the closest of the `known` values around it.

    Returns None unless the other values look like blends: several of them, along thin lines.
    """
    if len(known) > _MOST_CLASSES:
        return None
    points = _levels(np.array(known, np.int32), in_colour)
    gaps = np.abs(points[:, None] - points).max(axis=2) + np.diag([np.inf] * len(known))
    if lossy:
        return _denoised(values, known, in_colour, float(min(gaps.min(), 255)))
    present = distinct(values)
    used = np.isin(known, present)
    stray = ~np.isin(values, known)
    blends = len(present) - used.sum() >= 3 and used.sum() >= 2
    if not blends or gaps[used][:, used].min() < _LEAST_GAP:
        return None
    patches = values[flat(values, stray)]
    if not patches.size:
        mended, reached = _from_neighbours(values, values, ~stray, in_colour)
        if reached.all():
            return mended
    elif _distances(np.unique(patches), points, in_colour).max() > _RINGING:
        return None
    return _of_enlarged(values, stray, in_colour)


def _distances(values: Values, points: Floats, in_colour: bool) -> Floats:
    """Return how many levels each value is from the closest of `points`."""
    levels = _levels(values, in_colour)
    distances: Floats = np.min([np.abs(levels - point).max(axis=1) for point in points], axis=0)
    return distances


def _of_enlarged(values: Values, stray: Bools, in_colour: bool) -> Values | None:
    """Mend wide blends, provided that nearly all of them lie between two classes."""
    areas = [(values == label).astype(np.uint8) for label in distinct(values[~stray])]
    for side in _WIDER_REACHES:
        reach = np.ones((side, side), np.uint8)
        around = np.sum([cv2.dilate(area, reach)[stray] for area in areas], axis=0)
        if around.all() and (around > 1).mean() > 0.9:
            return _from_neighbours(values, values, ~stray, in_colour, reach)[0]
    return None


def _denoised(values: Values, known: list[int], in_colour: bool, gap: float) -> Values | None:
    if gap < _LEAST_GAP:
        return None
    present = np.array(distinct(values), np.int32)
    levels = _levels(present, in_colour)
    closest, least = np.zeros_like(present), np.full(len(present), np.inf)
    for value, point in zip(known, _levels(np.array(known, np.int32), in_colour), strict=True):
        distance = np.abs(levels - point).max(axis=1)
        closest[distance < least] = value
        least = np.minimum(least, distance)
    at = np.searchsorted(present, values)
    nearest, close = closest[at], (least <= min(gap / 3, 40))[at]
    if cv2.erode((~close).astype(np.uint8), _REACH).mean() > 0.002:
        return None
    sure = flat(nearest, close)
    mended, reached = _from_neighbours(values, nearest, sure, in_colour)
    return np.where(reached, mended, nearest)


def _from_neighbours(
    values: Values, labels: Values, sure: Bools, in_colour: bool, reach: NDArray[np.uint8] = _REACH
) -> tuple[Values, Bools]:
    """Keep the `sure` labels, and choose each other one among the sure labels within reach."""
    unsure = ~sure
    levels = _levels(values[unsure], in_colour)
    chosen, least = labels[unsure], np.full(len(levels), np.inf)
    for label in distinct(labels[sure]) if sure.any() else []:
        near = cv2.dilate((sure & (labels == label)).astype(np.uint8), reach)[unsure] > 0
        point = _levels(np.array([label], np.int32), in_colour)
        distance = np.where(near, ((levels - point) ** 2).sum(axis=1), np.inf)
        chosen[distance < least] = label
        least = np.minimum(least, distance)
    mended, reached = labels.copy(), sure.copy()
    mended[unsure], reached[unsure] = chosen, np.isfinite(least)
    return mended, reached


def _levels(values: Values, in_colour: bool) -> Floats:
    channels = [values >> 16, values >> 8 & 255, values & 255] if in_colour else [values]
    return np.stack(channels, axis=1).astype(np.float32)
