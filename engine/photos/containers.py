"""The parts of PNG files (chunks) and of AVIF and HEIC files (boxes), without decoding them."""

import struct
import zlib
from collections.abc import Iterator

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def png_chunks(data: bytes) -> Iterator[tuple[bytes, slice]]:
    """Yield the type of each chunk, and where its content lies in `data`."""
    start, kind = len(PNG_SIGNATURE), b""
    while kind != b"IEND" and start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        yield kind, slice(start + 8, start + 8 + length)
        start += length + 12


def png_chunk(kind: bytes, content: bytes) -> bytes:
    """Return a whole chunk, with its length and checksum."""
    checksum = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([len(content).to_bytes(4), kind, content, checksum.to_bytes(4)])


def boxes(data: bytes, inside: slice | None = None) -> Iterator[tuple[bytes, slice]]:
    """Yield the type of each box (ISO 14496-12), and where its content lies in `data`."""
    start, stop, _ = (inside or slice(None)).indices(len(data))
    while start + 8 <= stop:
        size, kind = struct.unpack_from(">I4s", data, start)
        header = 8
        if size == 1:
            size, header = int.from_bytes(data[start + 8 : start + 16]), 16
        size = size or stop - start
        if size < header:
            return
        yield kind, slice(start + header, min(start + size, stop))
        start += size


def item_boxes(data: bytes) -> dict[bytes, slice]:
    """Return the boxes of a HEIF file's ``meta`` box, which describe its pictures."""
    meta = dict(boxes(data)).get(b"meta")
    return dict(boxes(data, slice(meta.start + 4, meta.stop))) if meta else {}


def item_properties(data: bytes) -> list[tuple[bytes, slice]]:
    """Return the property boxes of all pictures of a HEIF file (ISO 23008-12)."""
    groups = dict(boxes(data, item_boxes(data).get(b"iprp", slice(0))))
    return list(boxes(data, groups.get(b"ipco", slice(0))))


def primary_properties(data: bytes) -> list[tuple[bytes, slice]]:
    """Return the property boxes of the main picture, without those of its gain map or alpha."""
    items, properties = item_boxes(data), item_properties(data)
    primary = int.from_bytes(data[items.get(b"pitm", slice(0))][4:])
    table = data[dict(boxes(data, items.get(b"iprp", slice(0)))).get(b"ipma", slice(0))]
    if not table:
        return []
    id_size, index_size = (4 if table[0] else 2), 1 + (table[3] & 1)
    start = 8
    while start + id_size < len(table):
        first = start + id_size + 1
        stop = first + table[first - 1] * index_size
        if int.from_bytes(table[start : start + id_size]) == primary:
            flag = 1 << (8 * index_size - 1)  # marks a property as essential
            places = range(first, stop, index_size)
            numbers = [int.from_bytes(table[at : at + index_size]) & ~flag for at in places]
            return [properties[number - 1] for number in numbers if 0 < number <= len(properties)]
        start = stop
    return []
