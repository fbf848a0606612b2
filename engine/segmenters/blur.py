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

    size = 2 * _radius(sigma) + 1
    blurred = cv2.GaussianBlur(picture, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
    return np.asarray(blurred, np.float32).reshape(picture.shape)


def blur_planes(planes: NDArray[np.float32], sigma: float) -> NDArray[np.float32]:
    """`blur` each of `planes`, shape (planes, height, width).

    They are blurred as one tall picture, with mirrored rows between them: for small planes, setting
    up OpenCV's filter costs more than running it.
    """
    _, height, width = planes.shape
    radius = _radius(sigma)
    rows = np.arange(-radius, height + radius) % (2 * height)
    padded = planes.take(np.minimum(rows, 2 * height - 1 - rows), axis=1)
    return blur(padded.reshape(-1, width), sigma).reshape(padded.shape)[:, radius : radius + height]


def _radius(sigma: float) -> int:
    return int(4 * sigma + 0.5)
