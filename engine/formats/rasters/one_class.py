"""The mask of one class: black and white, a soft matte, or numbered instances."""

from typing import Literal

import cv2
import numpy as np

from ...arrays import Bools
from ...errors import InputError
from ..choices import AmbiguityError, Choices, Encoding
from .blends import flat
from .files import Raster, Values, colours_of, distinct

Style = Literal["plain", "soft", "instances", "unclear"]


def style_of(raster: Raster) -> Style:
    """Say what the values of a one-class mask can be.

    Returns
    -------
    style
        ``plain``: 0 and at most one other value. ``soft``: it goes from black to white through
        greys that form no patches. ``instances``: patches of numbers that never reach white, and
        that border on 0 directly, as the rings of a faint matte do not. Else ``unclear``.
    """
    if raster.lossy or raster.kind == "probabilities":
        return "soft"
    if raster.kind in ("colours", "palette") and _many_colours(raster):
        return "unclear"
    levels = _levels(raster)
    present = distinct(levels)
    if len(present) == 1 or (len(present) == 2 and present[0] == 0):
        return "plain"
    white = _white(raster, present[-1])
    if present[0] < 0:
        return "unclear"
    if present[-1] >= 0.85 * white:
        between = (levels > 0.12 * white) & (levels < 0.85 * white)
        between = between if between.any() else (levels > 0) & (levels < present[-1])
        return "soft" if 2 * flat(levels, between).sum() < between.sum() else "unclear"
    beside_zero = cv2.dilate((levels == 0).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    bordering = np.count_nonzero(np.unique(levels[beside_zero]))
    in_patches = 4 * flat(levels, levels > 0).sum() >= np.count_nonzero(levels)
    visible = 64 < present[-1] <= 255  # greys such as 100 and 200 may well be classes
    numbered = present[-1] <= 2 * len(present) or (in_patches and not visible)
    return "instances" if numbered and 2 * bordering >= len(present) else "unclear"


def holds_patches(raster: Raster) -> bool:
    """Say whether a mask has flat patches of a number or several on 0, rather than faint noise."""
    levels = _levels(raster)
    marked = levels > 0
    in_patches = 2 * flat(levels, marked).sum() > marked.sum()
    return bool(in_patches and not marked.all() and style_of(raster) in ("plain", "instances"))


def style_question(name: object) -> AmbiguityError:
    """Return the error that asks what the values of one-class masks are."""
    return AmbiguityError(
        f"{name}: the mask of one class is black and white, but this one holds several values. "
        "If they are classes, name them with --classes. Otherwise, what are they?",
        {
            "every value but 0 is inside": Choices(encoding="instances"),
            "a soft mask, cut half way": Choices(encoding="soft"),
        },
    )


def inside(raster: Raster, name: str, encoding: Encoding | None = None) -> Bools:
    """Return where the class of a one-class mask is, as shape (height, width).

    Parameters
    ----------
    name
        What messages call the file.
    encoding
        ``soft`` or ``instances``. With anything else, `style_of` has to tell.
    """
    style = encoding if encoding in ("soft", "instances") else style_of(raster)
    if style == "unclear":
        raise style_question(name)
    levels = _levels(raster)
    if style != "soft":
        return np.not_equal(levels, 0)
    if raster.kind == "colours" and _many_colours(raster):
        raise InputError(
            f"{name}: the mask of one class is black and white, but this one holds several "
            "colours. Name them in a legend, with --classes."
        )
    return levels > _white(raster, int(levels.max())) // 2


def _levels(raster: Raster) -> Values:
    """Return each pixel's brightest channel. A palette that shows nothing gives its indices."""
    if raster.kind not in ("colours", "palette", "bits"):
        return raster.values
    colours = colours_of(raster)
    if not colours.any():
        return raster.values
    levels: Values = np.maximum(np.maximum(colours >> 16, colours >> 8 & 255), colours & 255)
    return levels


def _white(raster: Raster, top: int) -> int:
    if raster.kind == "colours":
        return max(top, 100)
    return 255 if top <= 255 else 65535


def _many_colours(raster: Raster) -> bool:
    colours = colours_of(raster)
    levels = cv2.split(colours.view(np.uint8).reshape(*colours.shape, 4))[:3]
    coarse = sum((level > 100).astype(np.int32) << bit for bit, level in enumerate(levels))
    return bool((np.bincount(np.ravel(coarse))[1:] > 0.02 * colours.size).sum() > 1)
