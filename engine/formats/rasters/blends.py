"""Undoing what anti-aliasing and JPEG compression do to a mask, without hiding a stray class."""

import cv2
import numpy as np

from ...arrays import Bools, Floats
from .files import Values, distinct

_LEAST_GAP = 16  # between two values of a legend, for a blend or noise to be told from either
_MOST_CLASSES = 256
_REACH = np.ones((7, 7), np.uint8)
_THIN, _WIDE = 3, 64  # pixels that a blend reaches, as drawn and after enlarging
_RINGING = 40  # levels by which resampling overshoots
_PATCH = np.ones((3, 3), np.uint8)


def flat(values: Values, among: Bools) -> Bools:
    """Find the pixels of `among` that equal all their neighbours. A blend has none."""
    spread = cv2.morphologyEx(values.astype(np.float32), cv2.MORPH_GRADIENT, _PATCH)
    return np.asarray(among & (spread == 0))


def unblended(values: Values, known: list[int], in_colour: bool, lossy: bool) -> Values | None:
    """Give each blended pixel the closest of the `known` values around it.

    Returns None unless the other values look like blends: several of them, along thin lines or
    in bands between two classes, as enlarging leaves them.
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
    patches = flat(values, stray)
    if patches.any():  # the crests of ringing are flat too, but narrow, and close to a class
        wide = cv2.erode(patches.view(np.uint8), _REACH, borderValue=(0,)).any()
        if wide or _distances(np.unique(values[patches]), points, in_colour).max() > _RINGING:
            return None
    labels, pixels_away = _two_nearest(values, stray)
    thin = not patches.any() and pixels_away[0].max() <= _THIN
    reach = 2 * _THIN if thin else _WIDE
    between = pixels_away[1] <= reach
    if not thin and (between.mean() < 0.9 or pixels_away[0].max() > _WIDE / 2):
        return None
    levels = _levels(values[stray], in_colour)
    first, second = (((_levels(each, in_colour) - levels) ** 2).sum(axis=1) for each in labels)
    mended = values.copy()
    mended[stray] = np.where(between & (second < first), labels[1], labels[0])
    return mended


def _two_nearest(values: Values, stray: Bools) -> tuple[Values, Floats]:
    """Return the two other values nearest each stray pixel, and how far: shapes (2, strays)."""
    labels = np.zeros((3, np.count_nonzero(stray)), np.int32)
    away = np.full(labels.shape, np.inf, np.float32)
    for label in distinct(values[~stray]):
        labels[2] = label
        away[2] = cv2.distanceTransform((values != label).view(np.uint8), cv2.DIST_C, 3)[stray]
        order = away.argsort(axis=0)
        labels, away = np.take_along_axis(labels, order, 0), np.take_along_axis(away, order, 0)
    return labels[:2], away[:2]


def _distances(values: Values, points: Floats, in_colour: bool) -> Floats:
    """Return how many levels each value is from the closest of `points`."""
    levels = _levels(values, in_colour)
    distances: Floats = np.min([np.abs(levels - point).max(axis=1) for point in points], axis=0)
    return distances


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
    values: Values, labels: Values, sure: Bools, in_colour: bool
) -> tuple[Values, Bools]:
    """Keep the `sure` labels, and choose each other one among the sure labels within reach."""
    unsure = ~sure
    levels = _levels(values[unsure], in_colour)
    chosen, least = labels[unsure], np.full(len(levels), np.inf)
    for label in distinct(labels[sure]) if sure.any() else []:
        near = cv2.dilate((sure & (labels == label)).astype(np.uint8), _REACH)[unsure] > 0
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
