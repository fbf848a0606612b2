"""The one reader of photos: any common file in, upright sRGB pixels out."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Pixels, SizeWH
from .depth import (
    FULL_WHITE,
    is_16_bit,
    measure_white,
    read_heif_samples,
    read_samples,
    scale_to_8_bits,
)
from .pictures import exif_orientation, is_jpeg, open_picture, read_bytes, upright
from .profiles import SRGB, ColourSpace, eight_bit
from .write import encode_png

STORED_SIDE = 480
WORKING_SIZE_WH = (64, 48)


@dataclass(frozen=True, eq=False)
class Photo:
    """A decoded photo.

    Attributes
    ----------
    pixels
        Upright sRGB, with a long side of at most ``STORED_SIDE``.
    size_wh
        The size of the upright original.
    orientation
        The file's EXIF orientation, 1 to 8, which `pixels` and `size_wh` already obey.
    data
        The file's content.
    white
        The sample value that was read as white, if the file has 16 bits.
    alpha
        The opacity of each of `pixels` on 0-255, if the file has any. They are laid on white.
    """

    pixels: Pixels = field(repr=False)
    size_wh: SizeWH
    orientation: int
    data: bytes = field(repr=False)
    white: int = FULL_WHITE
    alpha: NDArray[np.uint8] | None = field(default=None, repr=False)

    @property
    def digest(self) -> str:
        """The SHA-256 of the file."""
        return hashlib.sha256(self.data).hexdigest()

    @property
    def stored(self) -> bytes:
        """A small file that decodes to exactly `pixels`: the original if it is one, else a PNG."""
        quick = self.white == FULL_WHITE and self.data.startswith((b"\xff\xd8", b"\x89PNG"))
        small = max(self.size_wh) <= 2 * STORED_SIDE and len(self.data) <= self.pixels.nbytes
        return self.data if quick and small else encode_png(self.pixels)


def read_photo(path: Path, *, white: int | None = None) -> Photo:
    """Read the photo at `path`, as `decode_photo` does. By default `white` is measured."""
    return decode_photo(read_bytes(path), str(path), white=white)


def decode_photo(data: bytes, name: str, *, white: int | None = FULL_WHITE) -> Photo:
    """Decode a photo's file to upright sRGB, reduced to at most ``STORED_SIDE``.

    Parameters
    ----------
    data
        The file's content.
    name
        What an error calls the file.
    white
        The sample value that stands for white in a 16-bit file, such as 4095 for 12-bit data.
        None takes the file's own range, from `measure_white`. Other files ignore it.

    Raises
    ------
    InputError
        If the file cannot be read. The message gives `name` and the cause.
    """
    return _decode(data, name, STORED_SIDE, white)


def full_pixels(data: bytes, name: str, *, white: int | None = FULL_WHITE) -> Pixels:
    """Decode as `decode_photo` does, at full size: uint8 sRGB, shape (height, width, 3)."""
    return _decode(data, name, None, white).pixels


def working_image(pixels: Pixels, size_wh: SizeWH = WORKING_SIZE_WH) -> Pixels:
    """Resize a photo to the working size by area averaging, whatever its aspect ratio.

    Parameters
    ----------
    pixels : ndarray of uint8, shape (height, width, channels)
        The photo.
    size_wh
        The width and height of the result, in pixels.

    Returns
    -------
    ndarray of uint8, shape (size_wh[1], size_wh[0], channels)
    """
    height, width = pixels.shape[:2]
    # OpenCV averages only when neither side grows.
    for step_wh in (min(width, size_wh[0]), min(height, size_wh[1])), size_wh:
        pixels = np.asarray(cv2.resize(pixels, step_wh, interpolation=cv2.INTER_AREA), np.uint8)
    return pixels


def upright_alpha(image: Image.Image, orientation: int) -> NDArray[np.uint8] | None:
    """Return the opacity of an `eight_bit` picture, turned by an EXIF orientation, or None."""
    return upright(np.asarray(image.getchannel("A")), orientation) if image.mode == "RGBA" else None


def _decode(data: bytes, name: str, long_side: int | None, white: int | None) -> Photo:
    with open_picture(data, name) as image:
        white = (white or measure_white(data, name)) if is_16_bit(image, data) else None
        orientation = image.info.get("original_orientation") or exif_orientation(image)
        width, height = image.size
        scale = min(1, long_side / max(width, height)) if long_side else 1
        size_wh = max(1, round(width * scale)), max(1, round(height * scale))
        if is_jpeg(image):
            image.draft(None, size_wh)
        levels, space = _load(image, data, white)
        still_to_turn = exif_orientation(image)  # the TIFF and HEIC decoders turn by themselves
        levels = _reduced(levels, size_wh)
        pixels = upright(space.to_srgb(levels), still_to_turn)
        alpha = upright_alpha(levels, still_to_turn)
    original_wh = (height, width) if still_to_turn >= 5 else (width, height)
    return Photo(pixels, original_wh, orientation, data, white or FULL_WHITE, alpha)


def _load(image: Image.Image, data: bytes, white: int | None) -> tuple[Image.Image, ColourSpace]:
    """Decode to 8 bits, and return the colour space that is still to be converted from."""
    space = ColourSpace.of(image, data)
    if white and (white < FULL_WHITE or space.cicp):
        samples: NDArray[np.uint16] | None = read_samples(image, data)
    else:
        samples = read_heif_samples(image, data) if space.cicp else None
    if samples is None or image.format == "TIFF":
        image.load()  # which also marks a TIFF as turned
    if samples is None:
        return eight_bit(image), space
    return scale_to_8_bits(samples, white or FULL_WHITE, space.cicp), SRGB if space.cicp else space


def _reduced(image: Image.Image, size_wh: SizeWH) -> Image.Image:
    if image.size == size_wh:
        return image
    if image.mode in ("RGBA", "LAB"):  # Pillow weighs by alpha, and knows that a and b are signed
        return image.resize(size_wh, Image.Resampling.BOX)
    factor = max(image.size) // (2 * max(size_wh))
    if factor > 1:
        image = image.reduce(factor)
    averaged = working_image(np.asarray(image), size_wh)
    return Image.frombytes(image.mode, size_wh, averaged.tobytes())
