"""Choosing a working size that suits a class, and a grid that suits a working size."""

import math

import numpy as np

from ..arrays import Bools, SizeWH
from .coverage import GRID_WH

THIN = 1.0
"""A class that is under this many working pixels thick is mostly lost at the working size."""
_WANTED_THICKNESS = 2.0


def thickness(inside: Bools, size_wh: SizeWH) -> float:
    """Return how thick a mask is at a working size: twice its area over its outline's length.

    Parameters
    ----------
    inside : (height, width) ndarray of bool
        The mask, at its full size.
    size_wh : (int, int)
        The working size, in pixels.

    Returns
    -------
    float
        In working pixels: a long strip's width, or half a square's side. NaN without an outline.
    """
    across, down = size_wh[0] / inside.shape[1], size_wh[1] / inside.shape[0]
    outline = across * np.count_nonzero(inside[1:] != inside[:-1])
    outline += down * np.count_nonzero(inside[:, 1:] != inside[:, :-1])
    return float(2 * np.count_nonzero(inside) * across * down / outline) if outline else math.nan


def suited_size(thick: float, size_wh: SizeWH, grid_wh: SizeWH, longest: int) -> SizeWH | None:
    """Return the size at which a class that is `thick` at `size_wh` is two pixels thick.

    The size keeps its aspect, is a multiple of the grid, and has no side over `longest`. None if
    the class is not thin, or no larger size is allowed.
    """
    if not thick < THIN:
        return None
    scale = min(_WANTED_THICKNESS / thick, longest / max(size_wh))
    width, height = (
        cells * min(math.ceil(scale * side / cells), longest // cells)
        for side, cells in zip(size_wh, grid_wh, strict=True)
    )
    return (width, height) if width > size_wh[0] and height > size_wh[1] else None


def fit_grid(size_wh: SizeWH, grid_wh: SizeWH = GRID_WH) -> tuple[SizeWH, SizeWH]:
    """Return a working size and the grid nearest to `grid_wh` that divides it.

    Each side takes from half to twice the cells of `grid_wh`. A side with no such divisor, as a
    prime has none, is rounded to the nearest length that has one.
    """
    (width, columns), (height, rows) = map(_fit_side, size_wh, grid_wh)
    return (width, height), (columns, rows)


def _fit_side(side: int, wanted: int) -> tuple[int, int]:
    counts = range(math.ceil(wanted / 2), 2 * wanted + 1)
    options = [(cells * max(1, round(side / cells)), cells) for cells in counts]
    return min(options, key=lambda fit: (abs(fit[0] - side), abs(math.log(fit[1] / wanted))))
