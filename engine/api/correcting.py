"""`correct`: removing the colour cast of one image."""

import os
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Pixels
from ..correct.table import find_method
from ..correct.transparency import laid_on_black
from ..errors import InputError
from ..photos.pictures import exif_orientation
from ..photos.profiles import eight_bit
from ..photos.read import read_photo, upright_alpha
from ..workflows.apply.correcting import MAX_STRENGTH
from .arguments import (
    ImageLike,
    as_image_array,
    as_path,
    as_pixels,
    as_stored_pixels,
    as_text,
    shown,
)


def correct(image: ImageLike, method: str = "auto", *, strength: float = 1.0) -> NDArray[Any]:
    """Remove an image's colour cast.

    Parameters
    ----------
    image : array, Pillow image or path
        As `segment` takes it. It is not changed. The white of a uint16 array is 65535.
    method : str
        ``"auto"``, which leaves a good photo alone; ``"content"``, which adds pretrained features
        and downloads their weights once; ``"by-class"``; or a classic method such as
        ``"grey-world"``. An unknown name lists them all.
    strength : float
        How much of the correction to apply, from 0 to 1.5.

    Returns
    -------
    corrected : ndarray
        For an array, a new one of the same shape and dtype, with the same alpha. For a file or a
        Pillow image, upright sRGB as uint8, shape (height, width, 3).

    Examples
    --------
    >>> images, _ = er.make_scenes(1)
    >>> corrected = er.correct(images[0], "grey-world", strength=0.5)
    >>> corrected.shape, corrected.dtype.name
    ((240, 320, 3), 'uint8')
    """
    if not isinstance(strength, Real) or not 0 <= strength <= MAX_STRENGTH:
        raise InputError(f"The strength must be from 0 to {MAX_STRENGTH}, not {shown(strength)}.")
    chosen = find_method(as_text(method, "method"))
    correction = chosen.advise(_judged(image)).correction.scaled(float(strength))
    if isinstance(image, str | os.PathLike | Image.Image):
        corrected = as_pixels(image)
    else:
        corrected = as_image_array(image).copy()
    if correction.is_none:
        return corrected
    colours = corrected[..., :3]
    if corrected.dtype.kind == "f":
        colours[:] = correction.apply_to_levels(colours.astype(np.float32) * 255) / 255
    else:
        correction.apply_in_place(colours)
    return corrected


def _judged(image: ImageLike) -> Pixels:
    """Return the reduced copy from which a method chooses the correction."""
    if isinstance(image, str | os.PathLike):
        photo = read_photo(as_path(image, "image"))
        return laid_on_black(photo.pixels, photo.alpha)
    pixels, alpha = as_stored_pixels(image)[0], None
    if isinstance(image, Image.Image):
        alpha = upright_alpha(eight_bit(image), exif_orientation(image))
    elif (array := as_image_array(image)).shape[2:] == (4,):
        alpha = as_pixels(array[..., 3])[..., 0]
    return laid_on_black(pixels, alpha)
