"""Opening picture files within limits, and turning them upright. Photos and masks share this."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from ..errors import InputError

MAX_FILE_BYTES = 700_000_000
MAX_PIXELS = 110_000_000
MAX_JPEG_PIXELS = 210_000_000  # a JPEG is reduced while it is decoded

Value = TypeVar("Value", bound=np.generic)

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF")

Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")  # odd metadata; real faults are raised


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's content, unless it is missing, unreadable or longer than `limit`."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: the file is over the limit of {limit // 10**6} MB")
        if not path.is_file():
            raise InputError(f"{path}: not a file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def open_picture(data: bytes, name: str) -> Iterator[ImageFile.ImageFile]:
    """Lend the picture in `data`, not yet decoded. Any failure to decode it is an `InputError`."""
    formats: tuple[str, ...] = _FORMATS
    if data[4:8] == b"ftyp":
        from pi_heif import register_heif_opener

        register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        formats += ("HEIF",)
    try:
        image = Image.open(io.BytesIO(data), formats=formats)
        limit = MAX_JPEG_PIXELS if is_jpeg(image) else MAX_PIXELS
        if image.width * image.height > limit:
            raise InputError(
                f"{name}: {image.width}x{image.height} is over the limit of "
                f"{limit // 10**6} megapixels"
            )
        if is_jpeg(image):
            image.decodermaxblock = len(data)  # one call, during which other threads run
        yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        cause = "damaged, or not a JPEG, PNG, TIFF, WebP, BMP, GIF, AVIF or HEIC picture"
        raise InputError(f"{name}: {cause if data else 'the file is empty'}") from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise InputError(f"{name}: the picture is truncated or damaged ({error})") from error


def is_jpeg(image: Image.Image) -> bool:
    """Say whether the file is a JPEG. Many cameras write theirs as MPO, with a second frame."""
    return image.format in ("JPEG", "MPO")


def exif_orientation(image: Image.Image) -> int:
    """Return the EXIF orientation, 1 to 8. It is 1 where it is missing or makes no sense."""
    try:
        orientation: Any = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError):
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


def upright(array: NDArray[Value], orientation: int) -> NDArray[Value]:
    """Turn and mirror an array of shape (height, width, ...) as an EXIF orientation asks."""
    if orientation >= 5:
        array = array.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        array = array[:, ::-1]
    if orientation in (3, 4, 7, 8):
        array = array[::-1]
    return np.ascontiguousarray(array)
