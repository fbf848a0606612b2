"""Rewriting GIF, BMP and PPM files, whose colours can be changed where they lie."""

import re

import numpy as np
from PIL import ImageFile

from ..depth import FULL_WHITE
from .original import Original, Recolour, encode

_GIF_EXTENSION, _GIF_FRAME = 0x21, 0x2C
_BMP_CHANNELS = {"BGR": 3, "BGRX": 4, "BGRA": 4}
_PPM_HEADER = re.compile(rb"P6(?:\s+(?:#.*\n\s*)*(\d+)){3}\s")


def rewrite_gif(original: Original, recolour: Recolour) -> bytes:
    """Return the file with the colour tables of all frames recoloured."""
    file = bytearray(original.data)

    def pass_table(flags: int, start: int) -> int:
        stop = start + (6 << (flags & 7) if flags & 0x80 else 0)
        if stop > start:
            file[start:stop] = original.recoloured_palette(original.data[start:stop], recolour)
        return stop

    at = pass_table(file[10], 13)
    while at < len(file) and file[at] != ord(";"):
        if file[at] not in (_GIF_EXTENSION, _GIF_FRAME):
            at += 1  # padding, which decoders pass over
            continue
        at = pass_table(file[at + 9], at + 10) + 1 if file[at] == _GIF_FRAME else at + 2
        while at < len(file) and file[at]:
            at += file[at] + 1
        at += 1
    return bytes(file)


def rewrite_bmp(original: Original, recolour: Recolour) -> bytes:
    """Return the file with its palette or its pixels recoloured."""
    image, file = original.image, bytearray(original.data)
    assert isinstance(image, ImageFile.ImageFile)
    _, _, offset, layout = image.tile[0]
    assert isinstance(layout, tuple)
    if image.mode == "P":
        header = int.from_bytes(file[14:18], "little")
        size, count = 3 if header == 12 else 4, len(image.getpalette() or ()) // 3
        stored = np.ndarray((1, count, size), np.uint8, file, 14 + header)
    elif size := _BMP_CHANNELS.get(layout[0], 0):
        shape, strides = (image.height, image.width, size), (layout[1], size, 1)
        stored = np.ndarray(shape, np.uint8, file, offset, strides)
    else:
        return encode(original.recoloured_pixels(recolour), "BMP", dpi=image.info["dpi"])
    recolour(stored[..., 2::-1], original.space, FULL_WHITE)
    return bytes(file)


def rewrite_ppm(original: Original, recolour: Recolour) -> bytes:
    """Return the file with its pixels recoloured. One that is written as text becomes binary."""
    header, image = _PPM_HEADER.match(original.data), original.image
    if not header or int(header[1]) < 255:
        return encode(original.recoloured_pixels(recolour), "PPM")
    file, highest = bytearray(original.data), int(header[1])
    kind = np.dtype(np.uint8 if highest == 255 else np.uint16)
    stored = np.ndarray((image.height, image.width, 3), kind.newbyteorder(">"), file, header.end())
    samples = stored.astype(kind)
    recolour(samples, original.space, min(highest, original.white))
    stored[:] = samples
    return bytes(file)


def ppm_notes(original: Original) -> list[str]:
    """Name what will be lost."""
    words = re.sub(rb"#.*", b"", original.data[:1000]).split()
    is_deep_text = words[0] == b"P3" and len(words) > 3 and int(words[3]) > 255
    return ["It is reduced to 8 bits."] if is_deep_text else []
