"""Carrying a correction from sRGB into a photo's own colour space, so that its gamut is kept."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels
from .correction import LIFT, Correction
from .error import sample

_PROBES = (np.indices((4, 4, 4)) * 40 + 60).T.reshape(1, -1, 3).astype(np.uint8)
_NUDGE = 0.04  # large enough to show through 8-bit rounding
_STEPS = 3


def in_own_space(
    correction: Correction, colours: NDArray[Any], to_srgb: Callable[[Pixels], Pixels]
) -> Correction:
    """Return what does to a photo's own `colours` what `correction` does to their sRGB rendering.

    It is fitted by Gauss-Newton on a sample of them, so `to_srgb` need not have an inverse.
    """
    if np.array_equal(to_srgb(_PROBES), _PROBES):
        return correction
    sampled = sample(colours) // (np.iinfo(colours.dtype).max // 255)
    own = np.hstack([sampled.reshape(1, -1, 3).astype(np.uint8), _PROBES])
    rendered = to_srgb(own)
    wanted = correction.apply(rendered)
    in_gamut = ((rendered > 0) & (rendered < 255)).all(axis=2)

    def misses(change: Floats, lift: float) -> Floats:
        got = to_srgb(Correction(change, lift).apply(own))
        return np.ravel((got - wanted.astype(float))[in_gamut])

    def fitted(lift: float) -> Correction:
        change = np.zeros((3, 3))
        for _ in range(_STEPS):
            missed = misses(change, lift)
            nudged = [misses(change + step, lift) for step in _NUDGE * np.eye(9).reshape(9, 3, 3)]
            slopes = (np.array(nudged) - missed).T / _NUDGE
            change -= np.linalg.lstsq(slopes, missed)[0].reshape(3, 3)
        return Correction(change, lift)

    return min(map(fitted, (LIFT, 0)), key=lambda fit: np.sum(misses(fit.change, fit.lift) ** 2))
