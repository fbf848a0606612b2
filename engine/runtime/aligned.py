"""Arrays that start on a cache line."""

import numpy as np
from numpy.typing import NDArray

from .kernels import kernel

SPARE = 16
"""The items that `aligned` leaves out."""


@kernel
def aligned(room: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return all but `SPARE` items of a 1-D array, starting on a 64-byte cache line.

    Neither NumPy nor Numba aligns to 64 bytes, and a vector that spans two lines takes twice as
    long to load.
    """
    start = -np.int64(room.ctypes.data) % 64 // room.itemsize
    return room[start : start + len(room) - SPARE]
