"""Applying a correction in a file's colour space and range, so that its gamut is kept."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Floats, Pixels
from ..photos.cicp import SRGB_CURVE, Cicp
from ..photos.depth import FULL_WHITE, rescale, strips
from ..photos.profiles import ColourSpace
from .correction import GAMMA, LIFT, Correction
from .error import sample

_PROBES = (np.indices((4, 4, 4)) * 40 + 60).T.reshape(1, -1, 3).astype(np.uint8)
_NUDGE = 0.04  # large enough to show through 8-bit rounding
_STEPS = 3


@dataclass(eq=False)
class FileCorrection:
    """Applies a correction that was chosen in sRGB to the pictures of one file.

    It is converted once for each colour space, so that all frames get the same change.
    """

    correction: Correction
    _converted: dict[ColourSpace, Correction] = field(default_factory=dict)

    def __call__(self, colours: NDArray[Any], space: ColourSpace, white: int = FULL_WHITE) -> None:
        """Correct `colours` in place.

        Parameters
        ----------
        colours : ndarray of uint8 or uint16, shape (height, width, 3)
            RGB, as the file stores it.
        space
            Their colour space.
        white
            The value that stands for white, if they are uint16. No result exceeds it.
        """
        cicp = space.cicp
        if cicp and (cicp.transfer != SRGB_CURVE or not cicp.full_range):
            self._apply_to_light(colours, cicp, white)
        elif colours.dtype == np.uint8:
            self._in_space(space, sample(colours)).apply_in_place(colours)
        else:
            correction = self._in_space(space, rescale(sample(colours), white, 255))
            for rows in strips(*colours.shape[:2]):
                corrected = correction.apply(rescale(colours[rows], white, FULL_WHITE))
                colours[rows] = rescale(corrected, FULL_WHITE, white)

    def _in_space(self, space: ColourSpace, examples: NDArray[Any]) -> Correction:
        if space not in self._converted:
            self._converted[space] = in_colour_space(self.correction, space, examples)
        return self._converted[space]

    def _apply_to_light(self, colours: NDArray[Any], cicp: Cicp, white: int) -> None:
        """Re-encode with a pure power, on which a gain in light is a gain, whatever the curve."""
        same_primaries = ColourSpace(cicp=Cicp(cicp.primaries))
        correction = replace(self._in_space(same_primaries, _PROBES), lift=0)
        to_power, from_power = _power_tables(cicp, 256**colours.itemsize)
        white = white if colours.dtype == np.uint16 else FULL_WHITE
        for rows in strips(*colours.shape[:2]):
            corrected = correction.apply(to_power[rescale(colours[rows], white, FULL_WHITE)])
            colours[rows] = rescale(from_power[corrected], FULL_WHITE, white)


def in_colour_space(correction: Correction, space: ColourSpace, examples: Pixels) -> Correction:
    """Convert a correction from sRGB to another colour space.

    It is fitted by Gauss-Newton, so the conversion to sRGB need not have an inverse.

    Parameters
    ----------
    correction
        What is to happen to the photo's sRGB rendering.
    space
        The photo's colour space.
    examples : ndarray, shape (..., 3)
        Some of the photo's colours in that space, on 0-255.
    """

    def to_srgb(colours: Pixels) -> Pixels:
        return space.to_srgb(Image.fromarray(colours))

    if np.array_equal(to_srgb(_PROBES), _PROBES):
        return correction
    colours = np.hstack([examples.reshape(1, -1, 3).astype(np.uint8), _PROBES])
    rendered = to_srgb(colours)
    wanted = correction.apply(rendered)
    in_gamut = ((rendered > 0) & (rendered < 255)).all(axis=2)

    def residuals(change: Floats, lift: float) -> Floats:
        got = to_srgb(Correction(change, lift).apply(colours))
        return np.ravel((got - wanted.astype(float))[in_gamut])

    def fitted(lift: float) -> Correction:
        change = np.zeros((3, 3))
        for _ in range(_STEPS):
            current = residuals(change, lift)
            steps = _NUDGE * np.eye(9).reshape(9, 3, 3)
            slopes = np.transpose([residuals(change + step, lift) - current for step in steps])
            change -= np.linalg.lstsq(slopes / _NUDGE, current)[0].reshape(3, 3)
        return Correction(change, lift)

    return min(map(fitted, (LIFT, 0)), key=lambda fit: np.sum(residuals(fit.change, fit.lift) ** 2))


@lru_cache(maxsize=4)
def _power_tables(cicp: Cicp, levels: int) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Return look-up tables from sample values to a 16-bit power of their light, and back."""
    light = cicp.light_table(levels).astype(float)
    power = FULL_WHITE * (light / light[-1]) ** (1 / GAMMA)
    rising = np.flatnonzero(np.diff(power) > 0)  # a narrow range is flat at both ends
    codes = np.append(rising, rising[-1] + 1)
    back = np.interp(np.arange(FULL_WHITE + 1), power[codes], codes)
    return np.rint(power).astype(np.uint16), np.rint(back).astype(np.uint16)
