"""What `content` knows of each pixel: the pretrained features of its patch."""

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...features.dinov2 import Dinov2Options, dinov2_features
from ...photos.read import WORKING_SIZE_WH, working_image
from ..classic import Scene, shades_of_grey
from ..correction import Correction

OPTIONS = Dinov2Options(patches=130, layers=(6, 12))


def balanced_features(pixels: Pixels) -> Floats:
    """Describe a copy that is balanced by shades of grey, so that a cast changes little.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.

    Returns
    -------
    float32, shape (rows, columns, 768)
        The DINOv2 features of each patch.
    """
    light = shades_of_grey(Scene.of(working_image(pixels))) + 1e-4
    return dinov2_features(Correction.for_light(light).apply(pixels), OPTIONS).patches


def patch_cues(features: Floats, projection: Floats) -> Floats:
    """Project features on their principal components, and spread them over the working image.

    Parameters
    ----------
    features : float32, shape (rows, columns, 768)
        From `balanced_features`.
    projection : float32, shape (768, components)

    Returns
    -------
    float32, shape (48 * 64, components)
    """
    spread = cv2.resize(features @ projection, WORKING_SIZE_WH)
    return np.asarray(spread.reshape(-1, projection.shape[1]), np.float32)
