"""The correction methods by name. A new illuminant estimate is one file and one line here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats, Pixels
from ..errors import InputError
from ..features.dinov2 import WEIGHTS, load_dinov2
from ..photos.read import working_image
from ..runtime.progress import Progress, silent
from .advice import Advice, cast_name
from .by_class import advise_by_class
from .classic import CLIPPED, Scene, grey_edge, grey_world, max_rgb, retinex, shades_of_grey
from .correction import Correction
from .learned.advise import advise_learned
from .learned.model import AUTO, CONTENT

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
    pretrained
        Whether it needs the weights of the pretrained features.
    """

    summary: str
    choose: Callable[[Pixels], Advice]
    pretrained: bool = False

    @property
    def needs_download(self) -> bool:
        """Whether it needs weights that are not on this machine."""
        return self.pretrained and not WEIGHTS.is_here()

    def prepare(self, progress: Progress = silent) -> None:
        """Load any weights that it needs, or raise `WeightsUnavailableError`."""
        if self.pretrained:
            load_dinov2(progress)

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


CLASSIC_METHODS = {
    "grey-world": _classic(grey_world, "the average colour"),
    "max-rgb": _classic(max_rgb, "the brightest unclipped values"),
    "shades-of-grey": _classic(shades_of_grey, "the brighter colours"),
    "grey-edge": _classic(grey_edge, "the edges"),
    "retinex": _classic(retinex, "the locally brightest surfaces"),
}
METHODS = {
    AUTO: Method(
        "Weighs the colours, highlights and edges, and leaves a good photo alone.",
        partial(advise_learned, AUTO),
    ),
    CONTENT: Method(
        "Like auto, but it also knows from pretrained features which colours things should have.",
        partial(advise_learned, CONTENT),
        pretrained=True,
    ),
    "by-class": Method(
        "The 2003 paper's design: the photo's class chooses a classic method.",
        partial(advise_by_class, {name: method.choose for name, method in CLASSIC_METHODS.items()}),
    ),
    **CLASSIC_METHODS,
}


def find_method(name: str) -> Method:
    """Return a method by its name, in any letter case, punctuation or spelling of grey."""
    for known, method in METHODS.items():
        if _letters(known) == _letters(name):
            return method
    raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")


def _letters(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower()).replace("gray", "grey")
