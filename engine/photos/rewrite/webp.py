"""Rewriting a WebP, still or animated: only the chunks of its colours change."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import WebPImagePlugin

from .metadata import with_new_thumbnails
from .original import CREDENTIALS_NOTE, QUALITY, Original, Recolour, encode

_LOSSY, _LOSSLESS, _CREDENTIALS = b"VP8 ", b"VP8L", b"C2PA"
_FILE_HEADER, _FRAME_HEADER = 12, 16  # in bytes


def notes(original: Original) -> list[str]:
    """Name what will be lost."""
    kinds = dict(_chunks(original.data[_FILE_HEADER:]))
    return [CREDENTIALS_NOTE] if _CREDENTIALS in kinds else []


def rewrite(original: Original, recolour: Recolour) -> bytes:
    """Return the file with every frame recoloured. What was lossless stays so."""
    data = original.data
    stop = 8 + int.from_bytes(data[4:8], "little")
    return _file(_recoloured(data[_FILE_HEADER:stop], original, recolour)) + data[stop:]


def _recoloured(chunks: bytes, original: Original, recolour: Recolour, depth: int = 0) -> bytes:
    parts = []
    for kind, content in _chunks(chunks):
        if kind == b"ANMF" and not depth:
            frame = _recoloured(content[_FRAME_HEADER:], original, recolour, 1)
            content = content[:_FRAME_HEADER] + frame
        elif kind in (_LOSSY, _LOSSLESS):
            alone = io.BytesIO(_file(_chunk(kind, content)))
            pixels = np.array(WebPImagePlugin.WebPImageFile(alone))
            recolour(pixels[..., :3], original.space, original.white)
            new = encode(pixels, "WEBP", lossless=kind == _LOSSLESS, exact=True, quality=QUALITY)
            content = dict(_chunks(new[_FILE_HEADER:]))[kind]
        elif kind == b"EXIF":
            content = with_new_thumbnails(content, recolour)
        if kind != _CREDENTIALS:
            parts.append(_chunk(kind, content))
    return b"".join(parts)


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = 0
    while start + 8 <= len(data):
        length = int.from_bytes(data[start + 4 : start + 8], "little")
        yield data[start : start + 4], data[start + 8 : start + 8 + length]
        start += 8 + length + length % 2


def _chunk(kind: bytes, content: bytes) -> bytes:
    return kind + len(content).to_bytes(4, "little") + content + bytes(len(content) % 2)


def _file(chunks: bytes) -> bytes:
    return _chunk(b"RIFF", b"WEBP" + chunks)
