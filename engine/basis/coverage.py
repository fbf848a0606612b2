"""Coverage: where a region lies in the frame (Fredembach, Estrada and Süsstrunk 2009, Eq. 1-2)."""

from functools import lru_cache

import numpy as np

from ..arrays import Bools, Floats, Ints, Regions, SizeWH
from ..errors import InputError

GRID_WH = (8, 6)
MAX_CELLS = 768
_STRIP_PIXELS = 1 << 18


def coverage(inside: Bools, grid_wh: SizeWH = GRID_WH) -> Floats:
    """Return a region's block mean on a grid that divides the frame (2009, Eq. 2).

    Parameters
    ----------
    inside : ndarray of bool, shape (height, width)
        The region's pixels (Eq. 1).
    grid_wh : (int, int)
        The cells across and down.

    Returns
    -------
    coverage : ndarray of float64, shape (cells,)
        The share of each cell that is inside, from 0 to 1, row by row.

    Raises
    ------
    InputError
        If `inside` is not boolean, or the grid does not divide it. `area_coverage` takes any size.
    """
    if inside.dtype != bool:
        raise InputError(f"A mask must be boolean, not {inside.dtype}.")
    cells = grid_wh[0] * grid_wh[1]
    counts = np.bincount(_cell_of_pixel(inside.shape, grid_wh)[inside.ravel()], minlength=cells)
    return counts / (inside.size // cells)


def area_coverage(inside: Bools | Floats, grid_wh: SizeWH = GRID_WH) -> Floats:
    """Return `coverage` for a frame of any size: a pixel is shared between cells by area.

    Parameters
    ----------
    inside : ndarray of bool or of floats from 0 to 1, shape (height, width)
    grid_wh : (int, int)
        The cells across and down.

    Returns
    -------
    coverage : ndarray of float64, shape (cells,)
        From 0 to 1, row by row.
    """
    height, width = inside.shape
    across, down = _overlap_lengths(width, grid_wh[0]), _overlap_lengths(height, grid_wh[1])
    rows = max(1, _STRIP_PIXELS // width)
    strips = [inside[top : top + rows] @ across.T for top in range(0, height, rows)]
    shares: Floats = (down @ np.concatenate(strips)).ravel() / inside.size
    return shares.clip(0, 1)


def cell_counts(regions: Regions, grid_wh: SizeWH = GRID_WH) -> Ints:
    """Count each region's pixels in each cell of a grid that divides the frame.

    Parameters
    ----------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0.
    grid_wh : (int, int)
        The cells across and down.

    Returns
    -------
    counts : ndarray of int64, shape (regions, cells)
        Divided by the pixels of a cell, a row is that region's `coverage`.
    """
    cell_of_pixel = _cell_of_pixel(regions.shape, grid_wh)
    if regions.dtype.kind not in "iu" or regions.min() < 0:
        raise InputError("Regions must be whole numbers, from 0 up.")
    cells = grid_wh[0] * grid_wh[1]
    pairs = regions.ravel().astype(np.intp) * cells + cell_of_pixel
    return np.bincount(pairs, minlength=(int(regions.max()) + 1) * cells).reshape(-1, cells)


@lru_cache(maxsize=8)
def _cell_of_pixel(shape: tuple[int, ...], grid_wh: SizeWH) -> Ints:
    width, height = grid_wh
    if len(shape) != 2 or not all(shape):
        raise InputError(f"A mask must have the shape (height, width), not {shape}.")
    if min(grid_wh) < 1 or shape[1] % width or shape[0] % height:
        raise InputError(f"The grid {width}x{height} must divide the size {shape[1]}x{shape[0]}.")
    rows, columns = np.indices(shape)
    cell: Ints = rows * height // shape[0] * width + columns * width // shape[1]
    return cell.ravel()


def _overlap_lengths(pixels: int, cells: int) -> Floats:
    """Return each cell's overlap with each pixel, exactly, in units of 1 / `cells` pixels."""
    pixel_starts, cell_starts = np.arange(pixels) * cells, np.arange(cells)[:, None] * pixels
    ends = np.minimum(pixel_starts + cells, cell_starts + pixels)
    lengths: Floats = (ends - np.maximum(pixel_starts, cell_starts)).clip(0).astype(np.float64)
    return lengths
