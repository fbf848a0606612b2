"""Coverage: where a region lies in the frame (2009, Eq. 1-2)."""

from functools import cache

import numpy as np

from ..arrays import Bools, Floats, Ints, Regions, SizeWH

GRID_WH = (8, 6)


def cell_counts(regions: Regions, grid_wh: SizeWH = GRID_WH) -> Ints:
    """Count each region's pixels in each cell of the grid, row by row: shape (regions, cells).

    Divided by the pixels of a cell, a row is that region's coverage. The grid must divide the
    picture's size.
    """
    cells = grid_wh[0] * grid_wh[1]
    pairs = regions.ravel() * cells + _cell_of_pixel(regions.shape, grid_wh)
    return np.bincount(pairs, minlength=(int(regions.max()) + 1) * cells).reshape(-1, cells)


def coverage(inside: Bools, grid_wh: SizeWH = GRID_WH) -> Floats:
    """Return the share of each cell that is `inside`, row by row: shape (cells,)."""
    cells = grid_wh[0] * grid_wh[1]
    counts = np.bincount(_cell_of_pixel(inside.shape, grid_wh)[inside.ravel()], minlength=cells)
    return counts / (inside.size // cells)


@cache
def _cell_of_pixel(shape: tuple[int, ...], grid_wh: SizeWH) -> Ints:
    rows, columns = np.indices(shape)
    width, height = grid_wh
    cell: Ints = rows * height // shape[0] * width + columns * width // shape[1]
    return cell.ravel()
