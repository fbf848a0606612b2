"""Photos with classes tinted and regions outlined. Maps of any size are stretched to the photo."""

from collections.abc import Collection
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.ImageColor import getrgb

from ..arrays import Bools, Ints, Pixels
from ..masks.legend import OTHER_NAME, UNKNOWN_NAME
from ..masks.mask import Mask
from .colours import class_colour

_OPACITY = 0.45


def scaled(pixels: Pixels, long_side: int) -> Pixels:
    """Return the photo with its long side at `long_side`. Scale first, so that lines stay thin."""
    scale = long_side / max(pixels.shape[:2])
    size_wh = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size_wh, interpolation=method), np.uint8)


def tinted(pixels: Pixels, where: Bools, colour: str) -> Pixels:
    """Return the photo washed with `colour` (``#rrggbb``) inside `where`, with a solid rim."""
    inside = _stretched(where, pixels)
    result = pixels.copy()
    result[inside] = (1 - _OPACITY) * pixels[inside] + _OPACITY * np.array(getrgb(colour))
    result[inside & (_edges(inside) | _edges(inside[::-1, ::-1])[::-1, ::-1])] = getrgb(colour)
    return result


def outlined(pixels: Pixels, regions: Ints, colour: str = "#ffffff") -> Pixels:
    """Return the photo with a line wherever two regions meet."""
    result = pixels.copy()
    result[_edges(_stretched(regions, pixels))] = getrgb(colour)
    return result


def mask_overlay(
    pixels: Pixels, mask: Mask, classes: Collection[str] | None = None, among: Collection[str] = ()
) -> Pixels:
    """Return the photo with each class of `mask`, or only `classes`, tinted in its own colour.

    The photo's own colours are muted first: a blue tint would not show on a blue sky. A label
    map, which names no class, has its regions outlined instead. `among` is the set of classes
    that colours are chosen for, by default those of the mask.
    """
    if classes is None and is_bare(mask):
        return outlined(pixels, mask.values)
    grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    pixels = np.asarray(cv2.addWeighted(pixels, 0.25, grey, 0.75, 0), np.uint8)
    shown = fitted(mask, pixels)
    among = among or classes or [name for name, share in mask.shares().items() if share]
    for names, values in shown.present.items():
        for name in names:
            if name not in (OTHER_NAME, UNKNOWN_NAME) and (classes is None or name in classes):
                pixels = tinted(pixels, np.isin(shown.values, values), class_colour(name, among))
    return pixels


def is_bare(mask: Mask) -> bool:
    """Say whether `mask` only numbers regions, and names no class."""
    return not mask.looked_for and all(name.startswith("region ") for name in mask.legend.classes)


def fitted(mask: Mask, pixels: Pixels) -> Mask:
    """Return `mask` at the size of a photo, by nearest neighbours: quick, and fit for showing."""
    return Mask(_stretched(mask.values, pixels), mask.legend, mask.looked_for)


def _stretched(plane: NDArray[Any], pixels: Pixels) -> NDArray[Any]:
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(plane.shape, pixels.shape[:2], strict=True)
    )
    return np.asarray(plane[rows][:, columns])


def _edges(plane: NDArray[Any]) -> Bools:
    """Mark the pixels that differ from the one above or to the left."""
    edges = np.zeros(plane.shape, bool)
    edges[1:] = plane[1:] != plane[:-1]
    edges[:, 1:] |= plane[:, 1:] != plane[:, :-1]
    return edges
