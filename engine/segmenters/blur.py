"""The Gaussian blur that segmenters share."""

import numpy as np
from numpy.typing import NDArray


def blur(picture: NDArray[np.float32], sigma: float) -> NDArray[np.float32]:
    """Blur each channel with a Gaussian that is cut off at 4 `sigma`, mirroring the edges.

    Parameters
    ----------
    picture : ndarray of float32, shape (height, width) or (height, width, channels)
    sigma : float
        In pixels.

    Returns
    -------
    blurred : ndarray of float32, of the same shape
    """
    import cv2

    size = 2 * int(4 * sigma + 0.5) + 1
    blurred = cv2.GaussianBlur(picture, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
    return np.asarray(blurred, np.float32).reshape(picture.shape)
