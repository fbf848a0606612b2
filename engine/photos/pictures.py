"""Opening picture files within limits, and turning them upright. Photos and masks share this."""

import io
import stat
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin

from ..errors import InputError

MAX_FILE_BYTES = 700_000_000
MAX_PIXELS = 110_000_000
MAX_JPEG_PIXELS = 210_000_000  # a JPEG is reduced while it is decoded

Value = TypeVar("Value", bound=np.generic)

_RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq"),
    *(".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2"),
    *(".rwl", ".sr2", ".srf", ".srw", ".x3f"),
)
UNREADABLE_KINDS = {
    **dict.fromkeys(_RAW_SUFFIXES, "camera raw"),
    **dict.fromkeys((".jp2", ".j2k", ".jpf", ".jpx"), "JPEG 2000"),
    **dict.fromkeys((".psd", ".psb"), "Photoshop"),
    ".jxl": "JPEG XL",
    ".jxr": "JPEG XR",
    ".xcf": "GIMP",
    ".exr": "OpenEXR",
    ".hdr": "Radiance",
    ".tga": "Targa",
    ".qoi": "QOI",
    ".dcm": "DICOM",
}
"""The suffixes of pictures that cannot be read, and what each format is called."""

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF")
_lifting_limit = threading.Lock()
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def unreadable_cause(name: str) -> str | None:
    """Return why a picture of this name cannot be read, or None if its suffix allows it."""
    kind = UNREADABLE_KINDS.get(Path(name).suffix.lower())
    return kind and f"{kind} files cannot be read; convert them to JPEG, PNG or TIFF"


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's content, unless it is missing, unreadable or longer than `limit`."""
    try:
        status = path.stat()
        if status.st_size > limit:
            raise InputError(f"{path}: the file is over the limit of {limit // 10**6} MB")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path}: not a file")
        with path.open("rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def open_picture(data: bytes, name: str) -> Iterator[ImageFile.ImageFile]:
    """Yield the picture in a file, not yet decoded, if it is within the limits of size.

    Parameters
    ----------
    data
        The file's content.
    name
        What an error calls the file.

    Raises
    ------
    InputError
        If the file cannot be opened, or if the block fails to decode it.
    """
    try:
        image = _identify(data, name)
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
    except Exception as error:  # each of Pillow's decoders fails in its own way
        if isinstance(error, MemoryError) or getattr(error, "code", 0) == cv2.Error.StsNoMem:
            raise InputError(f"{name}: there is not enough memory for this picture") from error
        raise InputError(f"{name}: the picture is truncated or damaged ({error})") from error


def _identify(data: bytes, name: str) -> ImageFile.ImageFile:
    """Open a picture by its plugin. `Image.open` would apply the host's limit of size, not ours."""
    for kind in _FORMATS:
        if kind not in Image.OPEN:
            import_module(f"PIL.{'WebP' if kind == 'WEBP' else kind.title()}ImagePlugin")
        factory, accepts = Image.OPEN[kind]
        if accepts and accepts(data[:16]) is True:
            with suppress(SyntaxError, IndexError, TypeError, struct.error):
                image = (
                    _open_jpeg(factory, data) if kind == "JPEG" else factory(io.BytesIO(data), "")
                )
                if kind == "TIFF" and (cause := unreadable_cause(_tiff_name(image, name))):
                    raise InputError(f"{name}: {cause}")
                return image
    if data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS:
        with suppress(SyntaxError):
            return _open_heic(data, name)
    damaged = "damaged, or not a JPEG, PNG, TIFF, WebP, BMP, GIF, AVIF or HEIC picture"
    raise InputError(
        f"{name}: {unreadable_cause(name) or damaged if data else 'the file is empty'}"
    )


def _open_jpeg(factory: Callable[..., ImageFile.ImageFile], data: bytes) -> ImageFile.ImageFile:
    """Since Pillow 13.1 the plugin applies the host's limit too: lift it to read a large header."""
    try:
        return factory(io.BytesIO(data), "")
    except Image.DecompressionBombError:
        with _lifting_limit:
            hosts_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            try:
                return factory(io.BytesIO(data), "")
            finally:
                Image.MAX_IMAGE_PIXELS = hosts_limit


def _tiff_name(image: Image.Image, name: str) -> str:
    """Many raw files are TIFFs whose first picture is a small preview, which must not be read."""
    assert isinstance(image, TiffImagePlugin.TiffImageFile)
    return "raw.dng" if ExifTags.Base.DNGVersion in image.tag_v2 else name


def _open_heic(data: bytes, name: str) -> ImageFile.ImageFile:
    try:
        from pi_heif.as_plugin import HeifImageFile
    except ImportError as error:
        raise InputError(
            f"{name}: HEIC files need a decoder; run `pip install pi-heif`, or convert them to JPEG"
        ) from error
    image: ImageFile.ImageFile = HeifImageFile(io.BytesIO(data))
    return image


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
    """Turn and mirror an array as an EXIF orientation asks.

    Parameters
    ----------
    array : ndarray, shape (height, width, ...)
        A photo or a mask, as its file stores it.
    orientation
        1 to 8. From 5 on, height and width change places.

    Returns
    -------
    ndarray
        A contiguous array of the same dtype.
    """
    if orientation >= 5:
        array = array.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        array = array[:, ::-1]
    if orientation in (3, 4, 7, 8):
        array = array[::-1]
    return np.ascontiguousarray(array)
