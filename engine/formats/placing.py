"""Laying a mask on its photo, which may be larger, and may be turned by its EXIF orientation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, SizeWH
from ..errors import InputError
from ..masks.mask import Mask
from ..photos.pictures import upright


class Frame(Protocol):
    """What must be known of a photo to place a mask on it."""

    @property
    def size_wh(self) -> SizeWH:
        """The size of the upright original."""

    @property
    def orientation(self) -> int:
        """The file's EXIF orientation."""


def same_shape(size_wh: SizeWH, other_wh: SizeWH) -> bool:
    """Say whether one size is a scaled copy of the other, to within a pixel or 1%."""
    small, large = sorted([size_wh, other_wh])
    across, down = small[0] * large[1], small[1] * large[0]
    return abs(across - down) <= max(*large, 0.01 * across)


def placed(mask: Mask, photo: Frame, name: str, pixels: Callable[[], Pixels] | None) -> Mask:
    """Return `mask` upright, whether it was drawn on the upright photo or on the file's pixels.

    Its shape tells the two apart after a quarter turn. Where it cannot, the mask counts as upright
    unless its outlines clearly follow the edges of `pixels` only when it is turned.
    """
    height, width = mask.values.shape
    fits = same_shape((width, height), photo.size_wh)
    turned_wh = (height, width) if photo.orientation >= 5 else (width, height)
    if photo.orientation != 1 and same_shape(turned_wh, photo.size_wh):
        turned = upright(mask.values, photo.orientation)
        if not fits or (pixels and _only_turned_follows_edges(mask.values, turned, pixels())):
            return replace(mask, values=turned)
    if not fits:
        raise InputError(
            f"{name}: the mask is {width}x{height}, which is not the shape of its photo, "
            f"{photo.size_wh[0]}x{photo.size_wh[1]}"
        )
    return mask


def _only_turned_follows_edges(
    values: NDArray[np.int32], turned: NDArray[np.int32], pixels: Pixels
) -> bool:
    scale = min(1, 128 / max(pixels.shape))
    size_wh = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    small = cv2.resize(pixels, size_wh, interpolation=cv2.INTER_AREA)
    edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) + 1.0

    def sharpness(labels: NDArray[np.int32]) -> float:
        """Compare the edges on the outlines with those just beside them."""
        grid = cv2.resize(labels, size_wh, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
        on, near = (
            cv2.morphologyEx(grid, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8)) > 0
            for side in (3, 9)
        )
        beside = near & ~on
        return float(edges[on].mean() / edges[beside].mean()) if beside.any() else 1.0

    return sharpness(turned) > max(1.5, 1.3 * sharpness(values))
