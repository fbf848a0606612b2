"""Shapes and one-class masks, which may overlap, gathered into one mask."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from ...arrays import Bools, SizeWH
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, Legend
from ...masks.mask import Mask
from ...photos.pictures import MAX_PIXELS
from ..placing import Canvas
from .files import distinct

MAX_OUTLINE_PIXELS = 2_000_000
MAX_OVERLAPS = 10_000

Points = np.ndarray[Any, np.dtype[np.float64]]
"""Shape (n, 2): x and y in pixels."""

Layer = tuple[str, Bools]
"""A class, and where it is."""


def gathered(
    layers: Iterable[Layer], size_wh: SizeWH, looked_for: Collection[str], *, cover: bool = False
) -> Mask:
    """Return the mask in which each pixel has the classes of all the layers that cover it.

    A layer of ``other`` or ``unknown`` wipes what lies under it: that is how a hole is drawn.
    With `cover`, every layer does.
    """
    values = np.zeros(size_wh[::-1], np.int32)
    numbers: dict[tuple[str, ...], int] = {(OTHER_NAME,): 0}
    for name, area in layers:
        rows, columns = np.flatnonzero(area.any(axis=1)), np.flatnonzero(area.any(axis=0))
        if not rows.size:
            continue
        bounds = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        window, where = values[bounds], area[bounds]
        under = window[where]
        known = list(numbers)
        becomes = np.zeros(len(known), np.int32)
        for value in distinct(under):
            kept = () if cover or name in (OTHER_NAME, UNKNOWN_NAME) else known[value]
            names = tuple(sorted({*kept} - {OTHER_NAME, UNKNOWN_NAME} | {name}))
            becomes[value] = numbers.setdefault(names, len(numbers))
        if len(numbers) > MAX_OVERLAPS:
            raise ValueError(f"classes overlap in more than {MAX_OVERLAPS} ways")
        window[where] = becomes[under]
    known = list(numbers)
    legend = Legend({value: known[value] for value in distinct(values)})
    return Mask(values, legend, frozenset(looked_for) - {OTHER_NAME, UNKNOWN_NAME})


def placed(mask: Mask, canvas: Canvas) -> Mask:
    """Return a drawn mask upright on its photo."""
    return replace(mask, values=canvas.place(mask.values))


def stated_size(width: Any, height: Any) -> SizeWH | None:
    """Return the size that an annotation states, if it states one."""
    return _checked_size(int(width), int(height)) if width and height else None


def drawing_size(stated_wh: SizeWH | None, canvas: Canvas) -> SizeWH:
    """Return the size that an annotation states, else that of its photo."""
    return stated_wh or _checked_size(*canvas.size_wh())


def _checked_size(width: int, height: int) -> SizeWH:
    if min(width, height) < 1 or width * height > MAX_PIXELS:
        raise ValueError(f"{width}x{height} is not within {MAX_PIXELS // 10**6} megapixels")
    return width, height


def box(left: float, top: float, right: float, bottom: float) -> Points:
    """Return the corners of a rectangle."""
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)


def ellipse(radius_x: float, radius_y: float) -> Points:
    """Return the outline of an ellipse about the origin."""
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    return np.stack([np.cos(angles) * radius_x, np.sin(angles) * radius_y], axis=1)


def rotated(points: Points, degrees: float) -> Points:
    """Turn points about the origin, clockwise on the screen."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))


def checked_points(points: Any, size_wh: SizeWH) -> Points:
    """Return an outline as shape (n, 2), unless it strays far from the frame or is too long."""
    xy = np.asarray(points, np.float64).reshape(-1, 2)
    if not (np.abs(xy) <= 10 * max(size_wh)).all():
        raise ValueError("a point lies far outside the photo")
    if np.abs(np.diff(xy, axis=0)).sum() > MAX_OUTLINE_PIXELS:
        raise ValueError(f"an outline is over the limit of {MAX_OUTLINE_PIXELS} pixels")
    return xy


def filled(polygons: Sequence[Any], size_wh: SizeWH) -> Bools:
    """Fill polygons, each a list of x and y in pixels, by COCO's rule."""
    width, height = size_wh
    outlines = [checked_points(polygon, size_wh).ravel().tolist() for polygon in polygons]
    with_area = [outline for outline in outlines if len(outline) >= 6]
    if not with_area:
        return np.zeros((height, width), bool)
    merged = coco_mask.merge(coco_mask.frPyObjects(with_area, height, width))
    return from_runs(merged["counts"].decode(), size_wh)


def from_runs(counts: str | Sequence[int], size_wh: SizeWH) -> Bools:
    """Decode COCO's run lengths, which go down the columns, given as numbers or as text.

    pycocotools' decoder is not used: it returns stray memory for runs that fall short.
    """
    runs = _text_runs(counts) if isinstance(counts, str) else np.asarray(counts, np.int64)
    pixels = size_wh[0] * size_wh[1]
    if runs.ndim != 1 or ((runs < 0) | (runs > pixels)).any() or runs.sum() != pixels:
        raise ValueError(f"the run lengths do not add up to {size_wh[0]}x{size_wh[1]}")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(size_wh).T


def _text_runs(text: str) -> np.ndarray[Any, np.dtype[np.int64]]:
    """Each character holds 5 bits of a signed number, lowest first, and a bit for "more".

    From the fourth on, a number is the difference from the run two places before.
    """
    codes = np.frombuffer(text.encode("ascii"), np.uint8).astype(np.int64) - 48
    ends = np.flatnonzero(codes & 32 == 0)
    starts = np.append(0, ends[:-1] + 1)
    lengths = ends - starts + 1
    if not ends.size or ends[-1] != len(codes) - 1 or lengths.max() > 7 or (codes >> 6).any():
        raise ValueError("the run lengths are damaged")
    places = np.arange(len(codes)) - np.repeat(starts, lengths)
    runs: np.ndarray[Any, np.dtype[np.int64]] = np.add.reduceat((codes & 31) << 5 * places, starts)
    runs -= (codes[ends] >> 4 & 1) << 5 * lengths
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return runs
