"""Samples of more than 8 bits, and the value among them that stands for white."""

import io
import re

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, TiffImagePlugin

from .cicp import Cicp, read_cicp
from .containers import item_properties
from .pictures import exif_orientation, open_picture, upright
from .profiles import SRGB, ColourSpace

FULL_WHITE = 65535
WHITE_LEVELS = (255, 1023, 4095, 16383, FULL_WHITE)
"""The highest values of 8, 10, 12, 14 and 16 bits: what sensors store in 16-bit files."""

_DEEP_PPM = re.compile(rb"P6(\s+(#.*\n\s*)*\d+){2}\s+65535\s")
_PNG_DEPTH_OFFSET = 24
_AV1_HIGH_DEPTH, _AV1_TWELVE_BITS = 0x40, 0x20
_STRIP_PIXELS = 1 << 18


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
        hold 16-bit samples. The white level of a data set is the highest of its files'. A file that
        states its colour space has the full range, however dark it is.
    """
    with open_picture(data, name) as image:
        if not is_16_bit(image, data):
            return None
        if ColourSpace.of(image, data) != SRGB or read_cicp(data) or "srgb" in image.info:
            return FULL_WHITE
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
    return _decode_with_opencv(data)


def heif_depth(image: Image.Image, data: bytes) -> int:
    """Return the bits of each sample of an AVIF or HEIC picture, and 8 for any other."""
    if image.format != "AVIF":
        return int(image.info["bit_depth"]) if image.format == "HEIF" else 8
    flags = next((data[at][2] for kind, at in item_properties(data) if kind == b"av1C"), 0)
    return 12 if flags & _AV1_TWELVE_BITS else 10 if flags & _AV1_HIGH_DEPTH else 8


def read_heif_samples(image: Image.Image, data: bytes) -> NDArray[np.uint16] | None:
    """Decode an AVIF or HEIC picture of over 8 bits as `read_samples` does, on 0-65535.

    Returns None for other pictures, and for AVIF where OpenCV was built without it.
    """
    depth = heif_depth(image, data)
    if depth == 8 or (image.format == "AVIF" and not cv2.haveImageWriter(".avif")):
        return None
    if image.format == "HEIF":
        from pi_heif import open_heif

        return np.atleast_3d(np.array(open_heif(io.BytesIO(data), convert_hdr_to_8bit=False)))
    samples = _decode_with_opencv(data)
    return np.asarray(samples << (16 - depth) | samples >> (2 * depth - 16), np.uint16)


def scale_to_8_bits(
    samples: NDArray[np.uint16], white: int, cicp: Cicp | None = None
) -> Image.Image:
    """Return `read_samples` as an 8-bit picture in which `white` is 255. Alpha keeps its range.

    With `cicp` it is converted to sRGB on the way, since 8 bits are too few for linear or HDR data.
    """
    levels = np.atleast_3d(cv2.convertScaleAbs(samples, alpha=255 / white))
    if samples.shape[2] == 4:
        levels[..., 3] = samples[..., 3] >> 8
    if cicp:
        for rows in strips(*samples.shape[:2]):
            colours = rescale(samples[rows, :, :3], white, FULL_WHITE)
            rgb = np.broadcast_to(colours, (*colours.shape[:2], 3))
            levels[rows, :, :3] = cicp.to_srgb(rgb)[..., : colours.shape[2]]
    return Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)


def rescale(samples: NDArray[np.uint16], white: int, new_white: int) -> NDArray[np.uint16]:
    """Return samples of any shape scaled, and clipped, so that `white` becomes `new_white`."""
    if white == new_white:
        return samples
    return np.asarray(
        np.rint(samples * np.float32(new_white / white)).clip(0, new_white), np.uint16
    )


def strips(height: int, width: int) -> list[slice]:
    """Cut a picture's rows into strips, so that work on it needs no second copy in memory."""
    rows = max(1, _STRIP_PIXELS // width)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def _decode_with_opencv(data: bytes) -> NDArray[np.uint16]:
    stored = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None:
        raise ValueError("it cannot be decoded at its full depth")
    if stored.ndim == 3:
        order = cv2.COLOR_BGR2RGB if stored.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
        cv2.cvtColor(stored, order, dst=stored)
    return np.atleast_3d(np.asarray(stored, np.uint16))
