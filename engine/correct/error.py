"""How far a corrected photo is from the right one."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels
from ..photos.colour import BLUISH_GAINS, srgb_to_lab
from ..photos.pictures import Value
from .correction import NO_CORRECTION
from .table import Method

UNCORRECTED = "uncorrected"
"""The name under which doing nothing is measured, beside the methods."""

CASTS = {
    "untouched": (1.0, 1.0, 1.0),
    "bluish": BLUISH_GAINS,
    "warm": (1.3, 1.0, 0.7),
    "green": (0.88, 1.12, 0.88),
}
"""The simulated casts, as gains on red, green and blue in linear light."""

_SAMPLE_SIDE = 48


def method_errors(wrong: Pixels, right: Pixels, methods: Mapping[str, Method]) -> dict[str, float]:
    """Measure correction methods on one photo.

    Parameters
    ----------
    wrong, right : ndarray of uint8, shape (height, width, 3)
        A photo with a cast and its reference, in sRGB. Their sizes may differ.
    methods
        Some or all of `METHODS`.

    Returns
    -------
    dict
        The `colour_error` after each method, and under `UNCORRECTED` the error before.
    """
    corrections = {name: method.advise(wrong).correction for name, method in methods.items()}
    corrections[UNCORRECTED] = NO_CORRECTION
    wrong, right = sample(wrong), sample(right)
    return {name: colour_error(fix.apply(wrong), right) for name, fix in corrections.items()}


def colour_error(pixels: Pixels, right: Pixels) -> float:
    """Return the mean CIEDE2000 colour difference (Sharma, Wu and Dalal 2005, equation 22).

    Parameters
    ----------
    pixels, right : ndarray of uint8, shape (height, width, 3)
        The photo and its reference, in sRGB.

    Returns
    -------
    float
        0 for equal pictures. A difference of about 1 is just visible.
    """
    from skimage.color import deltaE_ciede2000

    return float(np.mean(deltaE_ciede2000(srgb_to_lab(pixels), srgb_to_lab(right))))


def sample(pixels: NDArray[Value]) -> NDArray[Value]:
    """Return 48x48 evenly spaced pixels, not averaged, of a picture."""
    rows, columns = (
        ((np.arange(_SAMPLE_SIDE) + 0.5) * side / _SAMPLE_SIDE).astype(int)
        for side in pixels.shape[:2]
    )
    return np.asarray(pixels[np.ix_(rows, columns)])
