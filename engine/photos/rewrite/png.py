"""Rewriting a PNG, still or animated: only the chunks of its pixels or its palette change."""

import itertools

import cv2
import numpy as np

from ..containers import PNG_SIGNATURE, png_chunk, png_chunks
from .metadata import with_new_thumbnails
from .original import CREDENTIALS_NOTE, Original, Recolour

_PALETTE = 3  # a colour type
_CREDENTIALS = b"caBX"
_APPLES_OFFSETS = b"iDOT"

_Chunks = list[tuple[bytes, bytes]]


def notes(original: Original) -> list[str]:
    """Name what will be lost."""
    return [CREDENTIALS_NOTE] if _CREDENTIALS in dict(png_chunks(original.data)) else []


def rewrite(original: Original, recolour: Recolour) -> bytes:
    """Return the file with every frame recoloured."""
    data = original.data
    places = list(png_chunks(data))
    chunks = [
        (kind, data[at]) for kind, at in places if kind not in (_CREDENTIALS, _APPLES_OFFSETS)
    ]
    if chunks[0][1][9] != _PALETTE:
        chunks = _recoloured_frames(original, chunks, recolour)
    parts, numbers = [PNG_SIGNATURE], itertools.count()
    for kind, content in chunks:
        if kind == b"PLTE":
            content = original.recoloured_palette(content, recolour)
        elif kind == b"eXIf":
            content = with_new_thumbnails(content, recolour)
        elif kind in (b"fcTL", b"fdAT"):
            content = next(numbers).to_bytes(4) + content[4:]
        parts.append(png_chunk(kind, content))
    return b"".join([*parts, data[places[-1][1].stop + 4 :]])


def _recoloured_frames(original: Original, chunks: _Chunks, recolour: Recolour) -> _Chunks:
    """Decode each frame as a PNG of its own, with OpenCV, which keeps 16 bits."""
    header = new_header = chunks[0][1]
    size = header[:8]
    transparent = [chunk for chunk in chunks if chunk[0] == b"tRNS"]
    result: _Chunks = []
    for kind, group in itertools.groupby(chunks[1:], key=lambda chunk: chunk[0]):
        contents = [content for _, content in group]
        if kind not in (b"IDAT", b"fdAT"):
            size = contents[-1][4:12] if kind == b"fcTL" else size
            result += [(kind, content) for content in contents]
            continue
        number = bytes(4 if kind == b"fdAT" else 0)
        pixels = [(b"IDAT", content[len(number) :]) for content in contents]
        frame = [(b"IHDR", size + header[8:]), *transparent, *pixels, (b"IEND", b"")]
        encoded = PNG_SIGNATURE + b"".join(itertools.starmap(png_chunk, frame))
        stored = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_UNCHANGED)
        if stored is None:
            raise ValueError("it cannot be decoded at its full depth")
        recolour(stored[..., 2::-1], original.space, original.white)
        encoded = cv2.imencode(".png", stored)[1].tobytes()
        new_header = header[:8] + encoded[24:29]
        result += [
            (kind, number + encoded[at]) for name, at in png_chunks(encoded) if name == b"IDAT"
        ]
    if transparent:  # the transparent colour has become an alpha channel
        result = [chunk for chunk in result if chunk[0] not in (b"tRNS", b"sBIT")]
    return [(b"IHDR", new_header), *result]
