"""The correction methods by name. A new illuminant estimate is one file and one line here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats, Pixels
from ..errors import InputError
from ..photos.read import working_image
from .advice import Advice, cast_name
from .auto.advise import advise_auto
from .classic import CLIPPED, Scene, grey_edge, grey_world, max_rgb, retinex, shades_of_grey
from .correction import Correction

_NOISE = 3  # levels by which JPEG disturbs a flat colour
_FAINTEST_LIGHT = 1e-4


@dataclass(frozen=True)
class Method:
    """A colour correction method.

    Attributes
    ----------
    summary
        One sentence for users.
    choose
        Takes uint8 sRGB, shape (height, width, 3), and returns the correction for it.
    """

    summary: str
    choose: Callable[[Pixels], Advice]

    def advise(self, pixels: Pixels) -> Advice:
        """Choose a correction. A grey or one-colour picture gets none.

        Parameters
        ----------
        pixels : ndarray of uint8, shape (height, width, 3)
            The photo in sRGB, with a long side of at most ``STORED_SIDE``.
        """
        sample = pixels[:: len(pixels) // 64 + 1, :: pixels.shape[1] // 64 + 1].reshape(-1, 3)
        least, most = sample.min(axis=1), sample.max(axis=1)
        if (most - least).max() <= 1:
            return Advice("The picture has no colour, so it is left as it is.")
        painted = sample[(least < CLIPPED) & (most > 0)]
        if not len(painted) or np.ptp(np.percentile(painted, (1, 99), 0), axis=0).max() <= _NOISE:
            return Advice("The picture has only one colour, so it is left as it is.")
        return self.choose(pixels)


def _classic(estimate: Callable[[Scene], Floats], reference: str) -> Method:
    return Method(f"Makes {reference} grey.", partial(_advise_classic, estimate, reference))


def _advise_classic(estimate: Callable[[Scene], Floats], reference: str, pixels: Pixels) -> Advice:
    light = estimate(Scene.of(working_image(pixels)))
    if light.max() < _FAINTEST_LIGHT:
        return Advice(f"Too little is unclipped to measure {reference}, so it is left as it is.")
    correction = Correction.for_light(light)
    if correction.is_none:
        return Advice(f"Found {reference} grey already, and left the photo as it is.")
    return Advice(f"Saw {cast_name(correction)} in {reference}, and removed it.", correction)


METHODS = {
    "auto": Method("Looks at what is in the photo, and leaves a good one alone.", advise_auto),
    "grey-world": _classic(grey_world, "the average colour"),
    "max-rgb": _classic(max_rgb, "the brightest unclipped values"),
    "shades-of-grey": _classic(shades_of_grey, "the brighter colours"),
    "grey-edge": _classic(grey_edge, "the edges"),
    "retinex": _classic(retinex, "the locally brightest surfaces"),
}


def find_method(name: str) -> Method:
    """Return a method by its name, in any letter case, punctuation or spelling of grey."""
    for known, method in METHODS.items():
        if _letters(known) == _letters(name):
            return method
    raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")


def _letters(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower()).replace("gray", "grey")
