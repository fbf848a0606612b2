"""Colour spaces: sRGB, linear light, CIE Lab and Luv (D65, 2 degree observer)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Pixels
from ..runtime.aligned import SPARE, aligned
from ..runtime.kernels import kernel

RGB_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
WHITE_XYZ = np.array([0.95047, 1.0, 1.08883])

_RGB_TO_RELATIVE_XYZ = (RGB_TO_XYZ / WHITE_XYZ[:, None]).astype(np.float32)
_LEVELS_TO_XYZ = (RGB_TO_XYZ / 255).astype(np.float32)
_WHITE_U, _WHITE_V = WHITE_XYZ[:2] * (4, 9) / (WHITE_XYZ @ (1, 15, 3))
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(
    np.float32
)
_BLOCK = 256  # pixels that stay in the first-level cache from one loop to the next
BLUISH_GAINS = (0.75, 1.0, 1.45)
"""The standard bluish cast: about that of open shade under a camera set for sunlight."""


def srgb_to_linear(pixels: Pixels) -> NDArray[np.float32]:
    """Decode sRGB values to linear light (IEC 61966-2-1).

    Parameters
    ----------
    pixels : ndarray of uint8, any shape
        sRGB values, 0 to 255.

    Returns
    -------
    ndarray of float32, same shape
        Linear light, 0 to 1.
    """
    return _LINEAR.take(pixels)


def linear_to_srgb(linear: Floats) -> Pixels:
    """Encode linear light as sRGB values (IEC 61966-2-1).

    Parameters
    ----------
    linear : ndarray of float, any shape
        Linear light. It is clipped to 0 to 1.

    Returns
    -------
    ndarray of uint8, same shape
        sRGB values, 0 to 255.
    """
    light = np.clip(linear, 0, 1)
    encoded = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return np.asarray(np.rint(255 * encoded), np.uint8)


def srgb_to_lab(pixels: Pixels) -> NDArray[np.float32]:
    """Convert sRGB to CIE 1976 Lab.

    Parameters
    ----------
    pixels : ndarray of uint8, shape (..., 3)
        sRGB, 0 to 255.

    Returns
    -------
    ndarray of float32, shape (..., 3)
        L from 0 to 100, and a and b from about -110 to 100.
    """
    return np.stack(tuple(lab_planes(pixels)), axis=-1)


def lab_planes(pixels: Pixels) -> NDArray[np.float32]:
    """Convert 8-bit sRGB, shape (..., 3), to planes of L, a and b, shape (3, ...)."""
    if pixels.dtype != np.uint8:
        raise TypeError(f"pixels must be uint8, not {pixels.dtype}")
    room = np.empty(pixels.size + SPARE, np.float32)  # from NumPy, which uses huge pages
    return _lab(pixels.reshape(-1, 3), room).reshape(3, *pixels.shape[:-1])


@kernel
def _lab(colours: Pixels, room: NDArray[np.float32]) -> NDArray[np.float32]:
    planes = aligned(room).reshape(3, len(colours))
    m = _RGB_TO_RELATIVE_XYZ
    for start in range(0, len(colours), _BLOCK):
        block = range(np.uint64(start), np.uint64(min(start + _BLOCK, len(colours))))
        for i in block:
            for channel in range(3):
                planes[channel, i] = _LINEAR[colours[i, channel]]
        for i in block:
            red, green, blue = planes[0, i], planes[1, i], planes[2, i]
            x = _compress(m[0, 0] * red + m[0, 1] * green + m[0, 2] * blue)
            y = _compress(m[1, 0] * red + m[1, 1] * green + m[1, 2] * blue)
            z = _compress(m[2, 0] * red + m[2, 1] * green + m[2, 2] * blue)
            planes[0, i] = np.float32(116) * y - np.float32(16)
            planes[1, i] = np.float32(500) * (x - y)
            planes[2, i] = np.float32(200) * (y - z)
    return planes


def luv_planes(pixels: Pixels) -> NDArray[np.float32]:
    """Convert 8-bit RGB, shape (..., 3), to planes of L, u and v, without undoing the gamma.

    That is how mean shift segmentation has always measured colour. It is not CIE Luv of the light.
    """
    return _luv(pixels.reshape(-1, 3)).reshape(3, *pixels.shape[:-1])


@kernel
def _luv(colours: Pixels) -> NDArray[np.float32]:
    planes = np.empty((3, len(colours)), np.float32)
    m = _LEVELS_TO_XYZ
    for i in range(len(colours)):
        for channel in range(3):
            planes[channel, i] = colours[i, channel]
    for i in range(len(colours)):
        red, green, blue = planes[0, i], planes[1, i], planes[2, i]
        x = m[0, 0] * red + m[0, 1] * green + m[0, 2] * blue
        y = m[1, 0] * red + m[1, 1] * green + m[1, 2] * blue
        z = m[2, 0] * red + m[2, 1] * green + m[2, 2] * blue
        light = np.float32(116) * _compress(y) - np.float32(16)
        scale = 1 / max(x + 15 * y + 3 * z, 1e-9)
        planes[0, i] = light
        planes[1, i] = 13 * light * (4 * x * scale - _WHITE_U)
        planes[2, i] = 13 * light * (9 * y * scale - _WHITE_V)
    return planes


@kernel
def _compress(t: np.float32) -> np.float32:
    """Lab's cube root, as a guess and one step of Halley's method: `cbrt` does not vectorise."""
    half = np.sqrt(t)
    root = np.float32(0.7393) * np.sqrt(half) + np.float32(0.3136) * half - np.float32(0.0506)
    cube = root * root * root
    root *= (cube + t + t) / (cube + cube + t)
    dark = np.float32(7.787) * t + np.float32(16 / 116)
    compressed: np.float32 = root if t > np.float32(0.008856) else dark
    return compressed


def bluish_gains(strength: float = 1.0) -> Floats:
    """Return the gains of a cast: 1 is the standard one, 0 is none, and below 0 is warm."""
    return np.power(BLUISH_GAINS, strength)


def cast(pixels: Pixels, gains_rgb: ArrayLike) -> Pixels:
    """Give a photo a colour cast, by von Kries scaling.

    Parameters
    ----------
    pixels : ndarray of uint8, shape (height, width, 3)
        sRGB, 0 to 255.
    gains_rgb : array_like, shape (3,)
        The factor on each channel's linear light. Results above white are clipped.

    Returns
    -------
    ndarray of uint8, shape (height, width, 3)
    """
    import cv2

    levels = srgb_to_linear(np.arange(256, dtype=np.uint8))
    table = linear_to_srgb(np.outer(levels, np.asarray(gains_rgb, float)))
    return np.asarray(cv2.LUT(pixels, table[None]), np.uint8)
