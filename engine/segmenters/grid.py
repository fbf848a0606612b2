"""Fixed tiles: the control that looks at nothing."""

import numpy as np

from ..arrays import Pixels, Regions
from .segmenter import Parameter, Segmenter


def grid(working: Pixels, *, columns: int, rows: int) -> Regions:
    """Cut the frame into nearly equal tiles, whatever the image shows.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    columns, rows : int
        The tiles across and down. There are fewer if the image has fewer pixels.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    height, width = working.shape[:2]
    columns, rows = min(columns, width), min(rows, height)
    column = np.arange(width) * columns // width
    row = np.arange(height) * rows // height
    return np.asarray(row[:, None] * columns + column, np.int32)


GRID = Segmenter(
    "grid",
    "Fixed tiles that ignore the photo: the control that any segmenter should beat.",
    grid,
    (
        Parameter("columns", int, 4, (1, 64), (1, 12), "Tiles across."),
        Parameter("rows", int, 3, (1, 64), (1, 9), "Tiles down."),
    ),
)
