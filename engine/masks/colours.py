"""Narrowing a class by colour, as the papers narrow sky to blue sky."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Pixels, Truth
from ..errors import InputError
from ..photos.colour import lab_planes
from .legend import UNKNOWN, YES

NAMED_COLOURS = {"blue": "b<-10", "green": "a<-10", "yellow": "b>10", "red": "a>10"}


@dataclass(frozen=True)
class ColourRule:
    """A bound on the median of one Lab channel, over a photo's pixels of a class."""

    channel: int
    below: bool
    bound: float

    @classmethod
    def parse(cls, text: str) -> "ColourRule":
        """Read a name of `NAMED_COLOURS`, or a bound such as ``b<-10`` or ``L>50``."""
        rule = "".join(text.lower().split())
        found = re.fullmatch(r"([lab])\*?([<>])(-?\d+\.?\d*)", NAMED_COLOURS.get(rule, rule))
        if not found:
            raise InputError(
                f"{text!r} is no colour. Use {', '.join(NAMED_COLOURS)}, or a bound on L, a or b "
                "such as b<-10."
            )
        return cls("lab".index(found[1]), found[2] == "<", float(found[3]))

    def narrow(self, truth: Truth, working: Pixels) -> Truth:
        """Make a photo's class unknown if it is not of this colour there.

        Parameters
        ----------
        truth : (height, width) ndarray of int8
            ``YES``, ``NO`` or ``UNKNOWN``.
        working : (height, width, 3) ndarray of uint8
            The photo, in sRGB.

        Returns
        -------
        (height, width) ndarray of int8
            `truth` itself, or a copy with ``UNKNOWN`` for every ``YES``.
        """
        is_class = truth == YES
        if not is_class.any():
            return truth
        median = np.median(lab_planes(working)[self.channel][is_class])
        holds = median < self.bound if self.below else median > self.bound
        return truth if holds else np.where(is_class, np.int8(UNKNOWN), truth)
