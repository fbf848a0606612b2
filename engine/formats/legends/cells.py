"""The cells of a class file: values, ranges, colours and names, as people write them."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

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


def value_first(rows: list[list[str]]) -> list[list[str]]:
    """Put the value before the colour, in rows of four numbers that no header explains.

    Raises
    ------
    ValueError
        If both orders make a legend, and they differ.
    """
    as_given, moved = [], []
    for cells in rows:
        at = [n for n, cell in enumerate(cells) if _NUMBER.fullmatch(_plain(cell))]
        rotated = [cells[at[3]], *cells[: at[3]], *cells[at[3] + 1 :]] if len(at) == 4 else cells
        # A name between the value and the colour shows which is which.
        gaps = [any(cells[a + 1 : b]) for a, b in pairwise(at)]
        as_given.append(rotated if gaps == [False, False, True] else cells)
        moved.append(cells if gaps == [True, False, False] else rotated)
    if as_given == moved:
        return as_given
    first, last = _consistent(as_given), _consistent(moved)
    if first and last and first != last:
        raise ValueError(
            "its four numbers could be a value and a colour, or a colour and a value. "
            "Add a header, such as `value,r,g,b,class` or `r,g,b,value,class`."
        )
    return moved if last else as_given


def _consistent(rows: list[list[str]]) -> list[Row]:
    """Parse the rows. Return none if one is faulty, or a value or colour has two classes."""
    try:
        parsed = [parse_row(cells) for cells in rows]
    except ValueError:
        return []
    meanings = {
        (key, row.words[0].casefold())
        for row in parsed
        for key in (row.values, row.colour)
        if key is not None
    }
    return parsed if len(meanings) == len(dict(meanings)) else []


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
