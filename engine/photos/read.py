"""The one reader of photos: any common file in, upright sRGB pixels out."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..arrays import Pixels, SizeWH
from .pictures import exif_orientation, is_jpeg, open_picture, read_bytes, upright
from .profiles import eight_bit, to_srgb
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
    """

    pixels: Pixels = field(repr=False)
    size_wh: SizeWH
    orientation: int
    data: bytes = field(repr=False)

    @property
    def digest(self) -> str:
        """The SHA-256 of the file."""
        return hashlib.sha256(self.data).hexdigest()

    @property
    def stored(self) -> bytes:
        """A small file that decodes to exactly `pixels`: the original if it is one, else a PNG."""
        quick = self.data.startswith((b"\xff\xd8", b"\x89PNG"))
        small = max(self.size_wh) <= 2 * STORED_SIDE and len(self.data) <= self.pixels.nbytes
        return self.data if quick and small else encode_png(self.pixels)


def read_photo(path: Path) -> Photo:
    """Read the photo at `path`, or raise `InputError` with the file's name and the cause."""
    return decode_photo(read_bytes(path), str(path))


def decode_photo(data: bytes, name: str) -> Photo:
    """Decode a photo's file. `name` is what an error calls it."""
    return Photo(*_decode(data, name, STORED_SIDE), data)


def full_pixels(data: bytes, name: str) -> Pixels:
    """Decode a photo's file to upright sRGB at its full size."""
    return _decode(data, name, None)[0]


def working_image(pixels: Pixels, size_wh: SizeWH = WORKING_SIZE_WH) -> Pixels:
    """Return the area average of `pixels` at `size_wh`, whatever their aspect."""
    height, width = pixels.shape[:2]
    # OpenCV averages only when neither side grows.
    for step_wh in (min(width, size_wh[0]), min(height, size_wh[1])), size_wh:
        pixels = np.asarray(cv2.resize(pixels, step_wh, interpolation=cv2.INTER_AREA), np.uint8)
    return pixels


def _decode(data: bytes, name: str, long_side: int | None) -> tuple[Pixels, SizeWH, int]:
    with open_picture(data, name) as image:
        orientation = image.info.get("original_orientation") or exif_orientation(image)
        width, height = image.size
        scale = min(1, long_side / max(width, height)) if long_side else 1
        size_wh = max(1, round(width * scale)), max(1, round(height * scale))
        if is_jpeg(image):
            image.draft(None, size_wh)
        image.load()
        still_to_turn = exif_orientation(image)  # the TIFF and HEIC decoders turn by themselves
        pixels = to_srgb(_reduced(eight_bit(image), size_wh), image)
    original_wh = (height, width) if still_to_turn >= 5 else (width, height)
    return upright(pixels, still_to_turn), original_wh, orientation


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
