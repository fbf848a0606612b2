"""TIFF directories as raw entries, so that tags keep their types and their bytes."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

SHORT, LONG, UNDEFINED, LONG8 = 3, 4, 7, 16

_CODES = {1: "B", SHORT: "H", LONG: "I", UNDEFINED: "B", 13: "I", LONG8: "Q", 18: "Q"}
_SIZES = {SHORT: 2, 8: 2, LONG: 4, 9: 4, 11: 4, 13: 4, 5: 8, 10: 8, 12: 8, LONG8: 8, 17: 8, 18: 8}


@dataclass(eq=False)
class Directory:
    """The tags of one picture in a TIFF or BigTIFF file.

    Attributes
    ----------
    order
        The byte order, for `struct`.
    word
        The bytes of an offset: 4, or 8 in BigTIFF.
    entries
        For each tag: its type, its count, and its value or the offset of its value.
    next_offset
        Where the next directory is, or 0.
    """

    data: bytes
    order: str
    word: int
    entries: dict[int, tuple[int, int, bytes]]
    next_offset: int

    def place(self, tag: int) -> slice:
        """Return where a value that is too long for its entry lies in the file."""
        kind, count, field = self.entries[tag]
        (start,) = struct.unpack(self.order + self.offset_code, field)
        return slice(start, start + count * _SIZES.get(kind, 1))

    def numbers(self, tag: int, default: int = 0) -> tuple[int, ...]:
        """Return the values of a tag that holds whole numbers."""
        if tag not in self.entries:
            return (default,)
        kind, count, field = self.entries[tag]
        value = field if count * _SIZES.get(kind, 1) <= self.word else self.data[self.place(tag)]
        return struct.unpack_from(f"{self.order}{count}{_CODES[kind]}", value)

    @property
    def offset_code(self) -> str:
        """The `struct` code of an offset."""
        return "I" if self.word == 4 else "Q"

    def put(self, file: bytearray, tag: int, kind: int, numbers: Sequence[int]) -> None:
        """Set a tag. A long value is appended to `file`."""
        value = struct.pack(f"{self.order}{len(numbers)}{_CODES[kind]}", *numbers)
        if len(value) > self.word:
            value = struct.pack(self.order + self.offset_code, append(file, value))
        self.entries[tag] = kind, len(numbers), value.ljust(self.word, b"\0")

    def make_first(self, file: bytearray) -> None:
        """Append the directory to `file`, and make it the first. Its values stay where they are."""
        order, code = self.order, self.offset_code
        parts = [struct.pack(order + ("H" if self.word == 4 else "Q"), len(self.entries))]
        for tag, (kind, count, field) in sorted(self.entries.items()):
            parts.append(struct.pack(f"{order}HH{code}", tag, kind, count) + field)
        start = append(file, b"".join([*parts, struct.pack(order + code, self.next_offset)]))
        struct.pack_into(order + code, file, self.word, start)


def read_directory(data: bytes, start: int | None = None) -> Directory:
    """Read the directory at `start` in a TIFF file or an EXIF block; by default, the first."""
    order = "<" if data.startswith(b"II") else ">"
    word, code, count_code = (8, "Q", "Q") if b"+" in data[2:4] else (4, "I", "H")
    if start is None:
        start = int(struct.unpack_from(order + code, data, word)[0])
    (count,) = struct.unpack_from(order + count_code, data, start)
    start += struct.calcsize(count_code)
    entry = struct.Struct(f"{order}HH{code}{word}s")
    stop = start + count * entry.size
    entries = {row[0]: row[1:] for row in entry.iter_unpack(data[start:stop])}
    return Directory(
        data,
        order,
        word,
        entries,
        int.from_bytes(data[stop : stop + word], "little" if order == "<" else "big"),
    )


def append(file: bytearray, content: bytes) -> int:
    """Add `content` to `file` at an even offset, and return that offset."""
    file += bytes(len(file) % 2)
    file += content
    return len(file) - len(content)
