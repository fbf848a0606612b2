"""Class files as people and spreadsheets save them: legends, renamings, and what may contain what.

A row is read by what its cells hold, so columns may come in any order. A header only says which
columns to read.
"""

import csv
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from engine.errors import InputError
from engine.formats.cells import Row, is_key, parse_row
from engine.masks.legend import UNKNOWN_NAME, class_name
from engine.photos.pictures import read_bytes

MAX_LEGEND_BYTES = 2_000_000
MAX_LEGEND_VALUES = 200_000

Names = tuple[str, ...]

_ARROW = re.compile(r"\s*(?:-+>|=>|\N{RIGHTWARDS ARROW})\s*")
_MAY_CONTAIN = re.compile(r"(.+?)\W+may[ _]contain\W+(\w.*)", re.IGNORECASE)
_COMMENT = re.compile(r"(#(?![0-9a-f]{6}([0-9a-f]{2})?\b)|//|\"?sep=)", re.IGNORECASE)

# What a header may call each column, without spaces or punctuation. Earlier spellings win.
_COLUMNS = {
    "value": "value pixelvalue maskvalue pixel pngindex values range id idx index classid labelid "
    "categoryid classindex labelvalue code number no grey gray greyvalue grayvalue key",
    "red": "r red",
    "green": "g green",
    "blue": "b blue",
    "colour": "colour color rgb hex colorrgb colourrgb rgbvalues hexcode",
    "to": "to new newname newclass target renameto mapsto becomes",
    "class": "class classname classes",
    "from": "from old oldname oldclass source original",
    "name": "name labelname names categoryname",
    "label": "label labels category",
    "may contain": "maycontain cancontain contains",
}


@dataclass
class Classes:
    """What a class file says.

    Attributes
    ----------
    values, colours
        A mask's value, or its colour as ``0xRRGGBB``, -> its classes.
    range_starts
        A value inside a range -> the range's first value, as which it is stored.
    renaming
        A class as the data set calls it -> as the user does.
    may_contain
        Class -> the classes that may lie unmarked inside it.
    """

    values: dict[int, Names] = field(default_factory=dict)
    colours: dict[int, Names] = field(default_factory=dict)
    range_starts: dict[int, int] = field(default_factory=dict)
    renaming: dict[str, str] = field(default_factory=dict)
    may_contain: dict[str, Names] = field(default_factory=dict)

    @property
    def names(self) -> frozenset[str]:
        """The classes of the values and colours. Empty unless this is a legend."""
        return frozenset().union(*self.values.values(), *self.colours.values())


def read_classes(path: Path) -> Classes:
    """Read a class file, or raise `InputError` with the line and the cause."""
    data = read_bytes(path, MAX_LEGEND_BYTES)
    text = from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path}: not a text file. Save it as CSV, in UTF-8.")
    classes = Classes()
    place = str(path)
    try:
        if path.suffix.lower() == ".json":
            rows = list(enumerate(_json_rows(json.loads(str(text))), 1))
        else:
            rows = _text_rows(str(text), classes)
        for number, cells, inner in _without_header(rows):
            place = f"{path}, line {number}"
            _add(classes, parse_row(cells), inner)
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"{place}: {error}") from error
    if classes == Classes():
        raise InputError(f"{path}: no classes in it. Write a row such as `1,sky` for each value.")
    return classes


def _text_rows(text: str, classes: Classes) -> list[tuple[int, list[str]]]:
    """Cut the lines into cells. Sentences, which need no columns, go straight into `classes`."""
    lines = {}
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.replace("\N{NO-BREAK SPACE}", " ").strip(" \ufeff\u200b\x1a")
        if not re.search(r"\w", line) or _COMMENT.match(line):
            continue
        if (sentence := _MAY_CONTAIN.fullmatch(line)) and not re.search("[,;\t]", sentence[1]):
            _declare(classes, class_name(sentence[1].strip('"')), sentence[2])
        elif len(sides := _ARROW.split(line)) == 2 and not _has_key([*_listed(sides[0]), sides[1]]):
            for old in _listed(sides[0]):
                _add(classes, parse_row([old, sides[1].strip('",;\t')]), "")
        else:
            lines[number] = _ARROW.sub("=", line)
    splits = [{n: _split(line, mark) for n, line in lines.items()} for mark in "\t;|=:,"]
    rows = max(splits, key=lambda split: sum(len(cells) > 1 for cells in split.values()))
    spaced = {number: _split_on_spaces(line) for number, line in lines.items()}
    if sum(map(_has_key, spaced.values())) > 2 * sum(map(_has_key, rows.values())):
        rows = spaced
    for number, cells in rows.items():
        if len(cells) == 1:  # typed with another separator than the rest
            typed = [*(split[number] for split in splits), spaced[number]]
            rows[number] = next((other for other in typed if other[1:] and is_key(other[0])), cells)
    return list(rows.items())


def _split(line: str, mark: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _split_on_spaces(line: str) -> list[str]:
    """Split ``3 traffic light`` or ``sky 0 0 255``. Words that follow each other are one name."""
    cells: list[str] = []
    for word in re.sub(r"(?<=\d), ", ",", line).split():
        if cells and not is_key(word) and not is_key(cells[-1]):
            cells[-1] += f" {word}"
        elif word != "-":
            cells.append(word)
    return cells if len(cells) > 1 else [line.strip()]


def _json_rows(document: Any) -> Iterator[list[str]]:
    if isinstance(document, dict):
        inner = [document.get(key) for key in ("id2label", "classes", "labels", "categories")]
        document = next((part for part in inner if isinstance(part, dict | list)), document)
    if isinstance(document, dict):
        yield from ([key, str(value)] for key, value in document.items())
    elif isinstance(document, list) and all(isinstance(item, dict) for item in document):
        header = list(document[0]) if document else []
        yield header
        yield from ([str(item.get(key, "")) for key in header] for item in document)
    elif isinstance(document, list):
        yield from ([str(item)] for item in document)


def _has_key(cells: list[str]) -> bool:
    return len(cells) > 1 and any(map(is_key, cells))


def _header(cells: list[str]) -> dict[str, int]:
    """Return the position of each column that `cells` name, if they are a header."""
    plain = [re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", c).lower()) for c in cells]
    columns = {
        role: positions[0]
        for role, spellings in _COLUMNS.items()
        if (positions := [plain.index(word) for word in spellings.split() if word in plain])
    }
    alone = len(columns) == 1 and sum(map(bool, cells)) == 1 and not {*columns} & {"red", "green"}
    return columns if (len(columns) > 1 or alone) and not _has_key(cells) else {}


def _without_header(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str], str]]:
    """Yield each row's number, the cells that matter, and what its class may contain."""
    headed = [at for at, (_, cells) in enumerate(rows[:20]) if len(_header(cells)) > 1]
    keyed = [at for at, (_, cells) in enumerate(rows) if _has_key(cells)]
    header = rows[headed[0]][1] if headed else []
    rows = rows[headed[0] + 1 :] if headed else rows[keyed[0] :] if keyed else rows
    rows = [(number, cells) for number, cells in rows if not header or cells != header]
    if not headed and all(not any(cells[1:]) for _, cells in rows):
        names = [(n, cells[0]) for n, cells in rows if n > 1 or not _header(cells)]
        first = -1 if names and names[0][1] == "__ignore__" else 0  # as LabelMe counts
        yield from ((n, [str(value), name], "") for value, (n, name) in enumerate(names, first))
        return
    columns = _header(header)
    inner_at = columns.pop("may contain", None)
    renames = not any(_has_key(cells) for _, cells in rows)
    for position, (number, cells) in enumerate(rows):
        if cells[0].lower().rstrip(":") in ("total", "sum") or _is_remark(cells):
            continue
        padded = cells + [""] * len(header)
        inner = "" if inner_at is None else padded[inner_at]
        chosen = [padded[at] for at in columns.values()]
        if renames and (len(chosen) > 1 or inner_at is not None):
            yield number, [cell for cell in chosen if cell][1::-1], inner
        elif any(cells[len(header) :]) or (_has_key(cells) and not _is_whole(chosen)):
            listed = len(cells) == 4 and "," in cells[1] and not header  # CVAT's labelmap.txt
            yield number, [str(position), *cells[:2]] if listed else cells, inner
        else:
            yield number, chosen if _has_key(chosen) else cells, inner


def _is_remark(cells: list[str]) -> bool:
    return not any(cells[1:]) and not is_key(cells[0])


def _is_whole(cells: list[str]) -> bool:
    return _has_key(cells) and any(cell and not is_key(cell) for cell in cells)


def _listed(text: str) -> list[str]:
    return [name for part in re.split(r'[,;+|\t"]', text) if (name := class_name(part))]


def _declare(classes: Classes, outer: str, inner: str) -> None:
    if _listed(inner):
        known = classes.may_contain.get(outer, ())
        classes.may_contain[outer] = tuple(sorted({*known, *_listed(inner)}))


def _add(classes: Classes, row: Row, inner: str) -> None:
    if row.values is None and row.colour is None:
        if len(row.words) > 2:
            raise ValueError("expected a value and its class, or an old name and a new one")
        new = class_name(row.words[-1])
        if len(row.words) == 2:
            _set(classes.renaming, class_name(row.words[0]), new)
        _declare(classes, new, inner)
        return
    names = tuple(sorted({class_name(name) for name in row.words[0].split(" + ")}))
    if row.colour is not None:
        _set(classes.colours, row.colour, names)
    if row.values is not None and len(classes.values) + len(row.values) > MAX_LEGEND_VALUES:
        raise ValueError(f"the legend is over the limit of {MAX_LEGEND_VALUES} values")
    for value in row.values or ():
        _set(classes.values, value, names)
        if row.values and value != row.values.start:
            classes.range_starts[value] = row.values.start
    for name in set(names) - {UNKNOWN_NAME}:
        _declare(classes, name, inner)


def _set(table: dict[Any, Any], key: object, meaning: str | Names) -> None:
    earlier = table.setdefault(key, meaning)
    if earlier != meaning:
        first, second = (m if isinstance(m, str) else " + ".join(m) for m in (earlier, meaning))
        raise ValueError(f"{key} is given two meanings, '{first}' and '{second}'")
