"""The pictures of a suspect mask."""

import cv2
import numpy as np

from ...arrays import Bools, Pixels
from ...masks.mask import Mask
from ..explore.photos import FALSE_ALARM, Panel
from ..overlays import mask_overlay, outlined


def suspect_panels(pixels: Pixels, mask: Mask, place: Bools) -> list[Panel]:
    """Return the photo, dimmed outside the doubtful `place`, and the mask over the photo."""
    note, colour = ("the doubt is outlined", FALSE_ALARM) if place.any() else ("", "transparent")
    shown = pixels
    if place.any():
        inside = cv2.resize(
            place.view(np.uint8), pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST
        )
        dimmed = np.where(inside[..., None], pixels, pixels // 2).astype(np.uint8)
        shown = outlined(dimmed, inside.astype(np.int32), colour)
    return [
        Panel("Photo", note, shown, colour),
        Panel("Mask", "", mask_overlay(pixels, mask)),
    ]
