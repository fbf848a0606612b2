"""What is in a photo, according to the built-in classifier and detectors."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..models.detectors.builtin import detect
from ..models.maps.files import builtin_model
from ..models.maps.model import PRESENT_SHARE
from ..names import PURE_BLUE_SKY
from ..photos.read import WORKING_SIZE_WH, working_image

CLASSES = ("sky", "vegetation", "skin")


@dataclass(frozen=True, eq=False)
class Subjects:
    """The classes and conditions found in a photo, as scores on 0-1.

    Attributes
    ----------
    maps : float32, shape (3, 48, 64)
        The probability of each of `CLASSES` at each working pixel.
    pure_blue_sky, bluish_cast
        The scores of the two detectors.
    """

    maps: Floats
    pure_blue_sky: float
    bluish_cast: float

    @property
    def names(self) -> list[str]:
        """The classes that the photo shows."""
        shares = (self.maps > 0.5).mean(axis=(1, 2))
        names = [
            name for name, share in zip(CLASSES, shares, strict=True) if share >= PRESENT_SHARE
        ]
        return [*names, PURE_BLUE_SKY] if self.pure_blue_sky > 0.5 else names


def subjects_of(pixels: Pixels) -> Subjects:
    """Run the built-in classifier and detectors on a photo.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.
    """
    prediction = builtin_model().predict(pixels)
    patches = dict(zip(prediction.classes, prediction.patches.astype(np.float32), strict=True))
    maps = np.stack([cv2.resize(patches[name], WORKING_SIZE_WH) for name in CLASSES])
    detection = detect(working_image(pixels))
    return Subjects(maps, detection.pure_blue_sky, detection.bluish_cast)
