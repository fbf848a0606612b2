"""The segments of a JPEG file (ITU-T T.81, annex B)."""

import re

START = b"\xff\xd8\xff"
START_OF_SCAN, END = 0xDA, 0xD9

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")


def jpeg_segments(data: bytes) -> list[tuple[int, slice]]:
    """Return the marker and the place of each segment of the first picture in `data`.

    The last is `END`; what follows it in `data` is no part of the picture. If the file has no such
    marker, that segment is empty.
    """
    segments, start = [], 2
    while (found := _MARKER.search(data, start)) and found[0][1] != END:
        start = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        segments.append((found[0][1], slice(found.start(), start)))
    return [*segments, (END, slice(*found.span()) if found else slice(len(data), len(data)))]
