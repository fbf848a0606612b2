"""The correction that a method chooses for a photo, and its description."""

from dataclasses import dataclass

import numpy as np

from .correction import GAMMA, NO_CORRECTION, Correction

_HUES = ("warm", "yellow-green", "green", "cyan", "bluish", "violet", "magenta", "reddish")


@dataclass(frozen=True)
class Advice:
    """A correction, and one sentence on what was seen and done."""

    sentence: str
    correction: Correction = NO_CORRECTION

    def at_strength(self, strength: float) -> str:
        """Return the sentence for when `strength` times the correction is applied."""
        if strength == 1 or self.correction.is_none:
            return self.sentence
        if self.correction.scaled(strength).is_none:
            return f"At {strength:.0%} strength nothing changes, so the photo is left as it is."
        return f"{self.sentence.removesuffix('.')} at {strength:.0%} strength."


def cast_name(correction: Correction) -> str:
    """Name the cast that `correction` removes, such as ``a strong bluish cast``."""
    degrees, size = cast_hue_and_size(correction)
    hue = _HUES[round(degrees / 45) % len(_HUES)]
    return f"a {'slight ' if size < 0.3 else 'strong ' if size > 0.9 else ''}{hue} cast"


def cast_hue_and_size(correction: Correction) -> tuple[float, float]:
    """Describe the colour that `correction` turns grey.

    Returns
    -------
    hue : float
        In degrees, on 0-360: 0 is warm, 90 green, 180 bluish and 270 magenta.
    size : float
        For a warm or bluish cast, the logarithm of the ratio of its red and blue light.
    """
    grey = np.linalg.lstsq(np.eye(3) + correction.change, np.ones(3))[0]
    red, green, blue = GAMMA * np.log(grey.clip(0.01))
    warmth, tint = red - blue, 2 * green - red - blue
    return float(np.degrees(np.arctan2(tint, warmth)) % 360), float(np.hypot(warmth, tint))
