"""Photo files without their metadata, for exports and backups.

Only what a decoder needs is kept. Position, time, camera, comments, profiles, thumbnails, further
pictures and video all go, as does anything that this module does not know.
"""

import re

import numpy as np

from .read import Photo, decode_photo
from .write import encode_png

_JPEG, _PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff\x01\xd0-\xd8]")  # those with a length, and the end
_JFIF = b"\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
_END, _SCAN, _APP0, _APP14 = 0xD9, 0xDA, 0xE0, 0xEE
_PNG_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")


def stripped(photo: Photo) -> bytes | None:
    """Return a photo's JPEG or PNG file without metadata, and without encoding it again.

    Return None for another format, and where the pixels depend on the metadata: on an orientation
    or a colour profile.
    """
    bare = _bare(photo.data)
    if bare is None or photo.orientation != 1:
        return None
    return bare if np.array_equal(decode_photo(bare, "photo").pixels, photo.pixels) else None


def without_metadata(stored: bytes) -> bytes:
    """Return a file without metadata that `decode_photo` reads as it does the stored picture.

    Other stored files, such as masks, are returned as they are.
    """
    if _bare(stored) in (None, stored):
        return stored
    photo = decode_photo(stored, "A stored photo")
    return stripped(photo) or encode_png(photo.pixels)


def _bare(data: bytes) -> bytes | None:
    if data.startswith(_JPEG):
        return _bare_jpeg(data)
    return _bare_png(data) if data.startswith(_PNG) else None


def _bare_jpeg(data: bytes) -> bytes:
    """Keep the tables and scans of the first picture, and what says how its colours are coded."""
    parts, marker = [_JPEG], _JPEG_MARKER.search(data, 2)
    while marker and (code := marker[0][1]) != _END:
        start = marker.start()
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        marker = _JPEG_MARKER.search(data, end)
        if code == _SCAN:  # its coded data run on to the next marker
            parts.append(data[start : marker.start() if marker else None])
        elif code < _APP0:
            parts.append(data[start:end])
        elif code == _APP0 and data[start + 4 : end].startswith(b"JFIF"):
            parts.append(_JFIF)
        elif code == _APP14 and data[start + 2 : end].startswith(b"\x00\x0eAdobe"):
            parts.append(data[start:end])
    return b"".join([*parts, bytes([0xFF, _END])])


def _bare_png(data: bytes) -> bytes:
    parts, start, kind = [_PNG], len(_PNG), b""
    while start < len(data) and kind != b"IEND":
        end = start + 12 + int.from_bytes(data[start : start + 4])
        if (kind := data[start + 4 : start + 8]) in _PNG_CHUNKS:
            parts.append(data[start:end])
        start = end
    return b"".join(parts)
