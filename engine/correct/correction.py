"""A colour correction, and applying it to pixels.

sRGB stores light as ``v = 269 * light ** (1 / 2.4) - 14``, except in the deepest shadows. So a
gain in linear light is also a gain on the *lifted* value ``v + 14``, and needs no decoding. A
correction is a 3x3 matrix on lifted values. Its diagonal is a white balance; the rest undoes the
mixing of channels that a camera's own matrix adds to a cast.
"""

from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..photos.colour import RGB_TO_XYZ
from ..runtime.kernels import kernel

Level = TypeVar("Level", np.uint8, np.uint16)

GAMMA = 2.4
LIFT = 14.0

_TOE = 11  # the level below which the lift fades, so that black stays black
_CLIPPED = 250  # the level from which a channel may have been cut off
_MAX_GAIN = 8.0
_STRIP_PIXELS = 1 << 16


@dataclass(frozen=True, eq=False)
class Correction:
    """A colour correction: each pixel becomes ``v + change @ (v + lift)``, for v on 0-255.

    Attributes
    ----------
    change : ndarray of float, shape (3, 3)
        The correction's matrix minus the identity.
    lift
        The offset of the transfer curve, in levels: `LIFT` for sRGB, and 0 for a pure power, as in
        Adobe RGB or linear files.
    """

    change: Floats
    lift: float = LIFT

    @classmethod
    def for_light(cls, light_rgb: Floats) -> "Correction":
        """Return the von Kries white balance for an illuminant.

        Parameters
        ----------
        light_rgb : ndarray of float, shape (3,)
            The illuminant as linear RGB, at any scale. It becomes a grey of equal luminance.
        """
        light = np.maximum(light_rgb, light_rgb.max() / _MAX_GAIN)
        return cls(np.diag((RGB_TO_XYZ[1] @ light / light) ** (1 / GAMMA) - 1))

    @property
    def is_none(self) -> bool:
        """Whether it would move no value by half a level."""
        return bool(np.abs(self.change).sum(axis=1).max() * (255 + self.lift) < 0.5)

    def scaled(self, strength: float) -> "Correction":
        """Return a share of the correction: 0 is none, and 1 is all of it."""
        return replace(self, change=self.change * strength)

    def apply(self, pixels: NDArray[Level]) -> NDArray[Level]:
        """Apply the correction to a picture.

        Parameters
        ----------
        pixels : ndarray of uint8 or uint16, shape (height, width, 3)
            RGB, over the full range of its dtype.

        Returns
        -------
        ndarray
            A new array of the same shape and dtype. Clipped highlights stay white.
        """
        if pixels.dtype == np.uint16:
            levels = self.apply_to_levels(pixels / np.float32(257))
            return np.asarray(np.rint(257 * levels), pixels.dtype)
        change = np.rint(self.change * 2**13).clip(-(2**15), 2**15 - 1).astype(np.int16)
        corrected = np.empty(pixels.shape, pixels.dtype)
        slope = np.int16(round(64 * self.lift / _TOE))
        _apply(pixels.reshape(-1), change, slope, corrected.reshape(-1))
        return corrected

    def apply_in_place(self, pixels: NDArray[Level]) -> None:
        """Correct `pixels` a strip at a time, so that no second picture is needed."""
        rows = max(1, _STRIP_PIXELS // pixels.shape[1])
        for top in range(0, len(pixels), rows):
            pixels[top : top + rows] = self.apply(pixels[top : top + rows])

    def apply_to_levels(self, levels: Floats) -> Floats:
        """Correct fractional RGB levels on 0-255, shape (height, width, 3).

        A channel at the top of its range may have been cut off, so it is not lowered below the
        pixel's other channels. That keeps burnt-out highlights white. The floor falls away
        quickly, by three levels for each one below the top.
        """
        moved = (levels + cv2.transform(lifted(levels, self.lift), self.change)).clip(0, 255)
        brightest = np.maximum(np.maximum(moved[..., 0], moved[..., 1]), moved[..., 2])
        floor = cv2.merge([brightest] * 3) - 3 * np.maximum(_CLIPPED - levels, 0)
        return np.asarray(np.maximum(moved, np.minimum(levels, floor)))


NO_CORRECTION = Correction(np.zeros((3, 3)))


def lifted(levels: Floats, lift: float = LIFT) -> Floats:
    """Return levels on 0-255 as values that are proportional to a power of the light."""
    return np.asarray(levels + np.minimum(levels, _TOE) * (lift / _TOE))


# What follows is `apply_to_levels` in fixed point. Every step is narrowed to 8 or 16 bits, which
# lets the compiler take 32 pixels at a time. Lifted values carry 6 fractional bits and the
# change 13, so the high half of their product is in eighths of a level.

_Three = tuple[np.int16, np.int16, np.int16]


@kernel
def _apply(values: Ints, change: NDArray[np.int16], slope: np.int16, out: Ints) -> None:
    to_red = change[0, 0], change[0, 1], change[0, 2]
    to_green = change[1, 0], change[1, 1], change[1, 2]
    to_blue = change[2, 0], change[2, 1], change[2, 2]
    for i in range(len(values) // 3):
        red, green, blue = values[3 * i], values[3 * i + 1], values[3 * i + 2]
        colour = _lift(red, slope), _lift(green, slope), _lift(blue, slope)
        new_red = _move(red, colour, to_red)
        new_green = _move(green, colour, to_green)
        new_blue = _move(blue, colour, to_blue)
        brightest = max(new_red, new_green, new_blue)
        out[3 * i] = _guard(red, new_red, brightest)
        out[3 * i + 1] = _guard(green, new_green, brightest)
        out[3 * i + 2] = _guard(blue, new_blue, brightest)


@kernel
def _lift(level: np.uint8, slope: np.int16) -> np.int16:
    return np.int16(np.int16(level) * 64 + np.int16(min(level, np.uint8(_TOE))) * slope)


@kernel
def _move(level: np.uint8, colour: _Three, row: _Three) -> np.uint8:
    eighths = _high(colour[0], row[0]) + _high(colour[1], row[1]) + _high(colour[2], row[2])
    moved = np.int16(np.int16(level) + np.int16(np.int16(eighths + 5) >> 3))
    return np.uint8(min(max(moved, np.int16(0)), np.int16(255)))


@kernel
def _high(value: np.int16, factor: np.int16) -> np.int16:
    return np.int16(np.int32(np.int32(value) * np.int32(factor)) >> 16)


@kernel
def _guard(level: np.uint8, moved: np.uint8, brightest: np.uint8) -> np.uint8:
    below = _minus(np.uint8(_CLIPPED), level)
    return max(moved, min(level, _minus(_minus(_minus(brightest, below), below), below)))


@kernel
def _minus(level: np.uint8, step: np.uint8) -> np.uint8:
    return np.uint8(max(level, step) - step)
