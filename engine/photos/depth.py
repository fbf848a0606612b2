"""Samples of more than 8 bits, and the value among them that stands for white."""

import io
import re

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, TiffImagePlugin

from .pictures import exif_orientation, open_picture, upright

FULL_WHITE = 65535
WHITE_LEVELS = (255, 1023, 4095, 16383, FULL_WHITE)
"""The highest values of 8, 10, 12, 14 and 16 bits: what sensors store in 16-bit files."""

_DEEP_PPM = re.compile(rb"P6(\s+(#.*\n\s*)*\d+){2}\s+65535\s")
_PNG_DEPTH_OFFSET = 24


def measure_white(data: bytes, name: str) -> int | None:
    """Find the range that the samples of a 16-bit photo use.

    Parameters
    ----------
    data
        The file's content.
    name
        What an error calls the file.

    Returns
    -------
    int or None
        The lowest of `WHITE_LEVELS` that no colour sample exceeds, or None if the file does not
        hold 16-bit samples. The white level of a data set is the highest of its files'.
    """
    with open_picture(data, name) as image:
        if not is_16_bit(image, data):
            return None
        colours = read_samples(image, data)[..., :3]
    highest = colours.max()
    if highest <= WHITE_LEVELS[-2] and not (colours % 257).any():
        return FULL_WHITE if highest else WHITE_LEVELS[0]  # 8 bits, widened to the full range
    return next((white for white in WHITE_LEVELS if highest <= white), FULL_WHITE)


def is_16_bit(image: Image.Image, data: bytes) -> bool:
    """Say whether a picture, opened from `data`, holds grey or RGB samples of 16 bits."""
    if image.format == "PNG":
        return data[_PNG_DEPTH_OFFSET] == 16
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.mode.startswith("RGB"):
        return 16 in image.tag_v2[ExifTags.Base.BitsPerSample]
    return image.format != "HEIF" and (image.mode.startswith("I") or bool(_DEEP_PPM.match(data)))


def read_samples(image: Image.Image, data: bytes) -> NDArray[np.uint16]:
    """Decode a picture for which `is_16_bit` holds. Pillow keeps only 8 bits of each colour.

    Returns
    -------
    ndarray of uint16, shape (height, width, channels)
        Grey, RGB or RGBA, turned as Pillow turns the picture: a TIFF upright, others as stored.
    """
    if image.mode.startswith("I"):
        return np.asarray(image).clip(0, FULL_WHITE).astype(np.uint16)[..., None]
    if image.format == "TIFF" and image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2:
        import tifffile  # OpenCV garbles separate planes

        planes = tifffile.imread(io.BytesIO(data), key=0)
        return upright(np.moveaxis(planes, 0, -1), exif_orientation(image))
    stored = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None:
        raise ValueError("it cannot be decoded at its full depth")
    order = cv2.COLOR_BGR2RGB if stored.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
    return np.asarray(cv2.cvtColor(stored, order, dst=stored), np.uint16)


def scale_to_8_bits(samples: NDArray[np.uint16], white: int) -> Image.Image:
    """Return `read_samples` as an 8-bit picture in which `white` is 255. Alpha keeps its range."""
    levels = cv2.convertScaleAbs(samples, alpha=255 / white)
    if samples.shape[2] == 4:
        levels[..., 3] = samples[..., 3] >> 8
    return Image.fromarray(levels[..., 0] if levels.shape[2:] == (1,) else levels)
