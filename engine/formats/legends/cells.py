"""The cells of a class file: values, ranges, colours and names, as people write them."""

import re
import unicodedata
from dataclasses import dataclass

_NUMBER = re.compile(r"'?([+-]?\d{1,9})(?:[.,]0{1,2}|[.,]0{4,})?")
_EXPONENT = re.compile(r"[+-]?\d(?:[.,]\d+)?e\+?0?\d")
_RANGE = re.compile(r"(\d{1,9})\s*(?:-|\.\.+|to)\s*(\d{1,9})")
_HEX = re.compile(r"(?:#|0x)([0-9a-f]{6})(?:[0-9a-f]{2})?")
_TRIPLE = re.compile(r"(?:rgb)?[(\[]?\s*(\d{1,3})[\s,;:|-]+(\d{1,3})[\s,;:|-]+(\d{1,3})\s*[)\]]?")
_NUMERIC = re.compile(r"[+-]?\d[\d.,/' -]*%?")
_DASHES = str.maketrans("\u2212\u2013\u2014", "---")


@dataclass(frozen=True)
class Row:
    """What one row holds: the values and the colour that it names, if any, and its other cells."""

    values: range | None
    colour: int | None
    words: list[str]


def is_key(cell: str) -> bool:
    """Say whether a cell is meant as a number, a range or a colour, rather than as a name."""
    plain = _plain(cell)
    return any(form.fullmatch(plain) for form in (_NUMBER, _RANGE, _HEX, _TRIPLE, _NUMERIC))


def as_name(cell: str) -> str:
    """Mark a cell as a name, though it may look like a number."""
    return f'"{cell}"' if is_key(cell) else cell


def has_key(cells: list[str]) -> bool:
    """Say whether a row has several cells, and a number, a range or a colour among them."""
    return len(cells) > 1 and any(map(is_key, cells))


def parse_row(cells: list[str]) -> Row:
    """Sort a row's cells by what they hold. Raise `ValueError` where that is ambiguous."""
    ranges, colours, words = [], [], []
    for cell in filter(None, cells):
        plain = _plain(cell)
        if match := _NUMBER.fullmatch(plain):
            ranges.append(range(int(match[1]), int(match[1]) + 1))
        elif (match := _RANGE.fullmatch(plain)) and int(match[1]) <= int(match[2]):
            ranges.append(range(int(match[1]), int(match[2]) + 1))
        elif match := _HEX.fullmatch(plain):
            colours.append(int(match[1], 16))
        elif match := _TRIPLE.fullmatch(plain):
            colours.append(_colour([int(level) for level in match.groups()]))
        elif is_key(cell):
            raise ValueError(f"'{cell}' is not a whole number, a range such as 0-127, or a colour")
        else:
            words.append(re.sub(r"""^'(?=[=+\-@])|^['"“‘](.*)['"”’]$""", r"\1", cell))  # noqa: RUF001
    if len(ranges) in (3, 4) and not colours:
        colours.append(_colour([level.start for level in ranges[-3:]]))
        del ranges[-3:]
    if len(ranges) > 1 or len(colours) > 1:
        raise ValueError(
            "expected one value, or the three numbers of a colour. "
            "With the header `value,class`, other columns are passed over."
        )
    if not words or not words[0].strip():
        raise ValueError("the class has no name")
    if ranges and not -256 <= ranges[0].start < ranges[0].stop <= 2**24:
        raise ValueError(f"values must lie between -256 and {2**24 - 1}")
    return Row(ranges[0] if ranges else None, colours[0] if colours else None, words)


def _plain(cell: str) -> str:
    plain = unicodedata.normalize("NFKC", cell).translate(_DASHES).lower().strip()
    return f"{float(plain.replace(',', '.')):f}" if _EXPONENT.fullmatch(plain) else plain


def _colour(levels: list[int]) -> int:
    if not all(0 <= level <= 255 for level in levels):
        raise ValueError(f"{levels} is not a colour: red, green and blue go from 0 to 255")
    return int.from_bytes(levels)
