"""What a plan needs to know of a picture, read from its header without decoding it."""

import struct
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from ...arrays import SizeWH
from ...errors import InputError
from ...photos.pictures import exif_orientation, open_picture, read_bytes
from ..placing import turned_size

_HEAD_BYTES = 80_000  # more than the largest EXIF segment of a JPEG
_JPEG_SCAN = b"\xff\xda\0"
_PNG = b"\x89PNG"
_ORIENTATION_MARKS = (b"Exif\0", b"eXIf", b"Raw profile type exif", b"tiff:Orientation")


@dataclass(frozen=True)
class Header:
    """A picture's upright size, and its EXIF orientation."""

    size_wh: SizeWH
    orientation: int


def read_head(path: Path, count: int = _HEAD_BYTES) -> bytes:
    """Return the first bytes of a file, or none if it cannot be read."""
    try:
        if not path.is_file():  # a pipe would never answer
            return b""
        with path.open("rb") as file:
            return file.read(count)
    except OSError:
        return b""


def read_header(path: Path) -> Header:
    """Return the header of the picture at `path`, or raise `InputError`."""
    head = read_head(path)
    if head.startswith(_PNG) and len(head) > 24 and not _has_marks(head):
        width, height = struct.unpack_from(">II", head, 16)
        return Header((width, height), 1)
    if head.startswith(b"\xff\xd8"):
        try:
            return header_of(head, str(path))
        except InputError:
            pass  # the metadata go on past the head
    return header_of(read_bytes(path), str(path))


def header_of(data: bytes, name: str) -> Header:
    """Return the header of a picture file's content."""
    with open_picture(data, name) as image:
        orientation = image.info.get("original_orientation") or exif_orientation(image)
        turn = 1 if turns_itself(image) else orientation
        return Header(turned_size(image.size, turn), orientation)


def turned_header(path: Path) -> Header | None:
    """Return the header of a photo that has an orientation. None for any other file."""
    head = read_head(path, 4096)
    if head.startswith((b"\xff\xd8", _PNG)) and not _has_marks(head):
        return None
    try:
        header = read_header(path)
    except InputError:
        return None
    return header if header.orientation != 1 else None


def turns_itself(image: Image.Image) -> bool:
    """Say whether Pillow gives the size and pixels of this kind of file upright."""
    return image.format in ("TIFF", "HEIF")


def _has_marks(head: bytes) -> bool:
    """Say whether a JPEG or PNG may state an orientation before its pixels begin."""
    metadata, reached, _ = head.partition(b"IDAT" if head.startswith(_PNG) else _JPEG_SCAN)
    return not reached or any(mark in metadata for mark in _ORIENTATION_MARKS)
