"""What a correction method is shown of a photo with transparent parts."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels
from ..photos.read import working_image


def laid_on_black(pixels: Pixels, alpha: NDArray[np.uint8] | None) -> Pixels:
    """Swap the white behind a cut-out for black.

    Pure white would be taken for a sign that there is no cast. Black says nothing of the light.

    Parameters
    ----------
    pixels : ndarray of uint8, shape (height, width, 3)
        The photo in sRGB, laid on white.
    alpha : ndarray of uint8, or None
        Its opacity on 0-255, at any size. None leaves `pixels` as they are.
    """
    if alpha is None:
        return pixels
    behind = 255 - working_image(alpha, (pixels.shape[1], pixels.shape[0]))
    return np.asarray(cv2.subtract(pixels, np.dstack([behind] * 3)), np.uint8)
