"""Names for the arrays that the science passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""An upright sRGB picture, shape (height, width, 3)."""

Regions = NDArray[np.int32]
"""Each pixel's region, numbered from 0 without gaps, shape (height, width)."""

Truth = NDArray[np.int8]
"""``YES``, ``NO`` or ``UNKNOWN`` for one class, per pixel or per region."""

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

SizeWH = tuple[int, int]
"""Width, then height."""
