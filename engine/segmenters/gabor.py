"""A bank of Gabor filters: how strong texture is at each pixel, by scale and orientation."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

FREQUENCIES = (0.2, 0.4)
"""Cycles per pixel."""
ORIENTATIONS = 6
_MARGIN = 8


def gabor_magnitudes(lightness: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return one plane for each frequency and orientation, in the units of `lightness`."""
    from scipy import fft

    height, width = lightness.shape
    padded = np.pad(lightness - lightness.mean(), _MARGIN, mode="symmetric")
    bands = fft.ifft2(fft.fft2(padded) * _bank(*padded.shape), overwrite_x=True)
    inner = bands[:, _MARGIN : _MARGIN + height, _MARGIN : _MARGIN + width]
    return np.asarray(np.abs(inner), np.float32)


@lru_cache(maxsize=4)
def _bank(height: int, width: int) -> NDArray[np.float32]:
    """The filters' spectra: Gaussians that meet their neighbours at about half their peak."""
    down, across = np.meshgrid(np.fft.fftfreq(height), np.fft.fftfreq(width), indexing="ij")
    bank = []
    for frequency in FREQUENCIES:
        for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS:
            gap = np.hypot(across - frequency * np.cos(angle), down - frequency * np.sin(angle))
            bank.append(2 * np.exp(-0.5 * (gap / (frequency / 4)) ** 2))
    return np.array(bank, np.float32)
