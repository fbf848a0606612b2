"""`correct`: removing the colour cast of one image."""

import os
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..correct.table import find_method
from ..errors import InputError
from ..workflows.apply.correcting import MAX_STRENGTH
from .arguments import ImageLike, as_image_array, as_pixels, as_stored_pixels, as_text, shown


def correct(image: ImageLike, method: str = "auto", *, strength: float = 1.0) -> NDArray[Any]:
    """Remove an image's colour cast.

    Parameters
    ----------
    image : array, Pillow image or path
        As `segment` takes it. It is not changed.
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
    correction = chosen.advise(as_stored_pixels(image)[0]).correction.scaled(float(strength))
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
