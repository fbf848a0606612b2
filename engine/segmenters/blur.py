"""The Gaussian blur that segmenters share."""

import numpy as np
from numpy.typing import NDArray


def blur(picture: NDArray[np.float32], sigma: float) -> NDArray[np.float32]:
    """Blur a picture, each channel apart, out to 4 sigma and with mirrored edges."""
    import cv2

    size = 2 * int(4 * sigma + 0.5) + 1
    blurred = cv2.GaussianBlur(picture, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
    return np.asarray(blurred, np.float32).reshape(picture.shape)
