"""Class files: legends, renamings, and what may contain what."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, Names, class_name
from ...photos.pictures import read_bytes
from ..choices import AmbiguityError, Choices
from ..dataset import label
from ..documents import read_yaml
from .cells import Row, as_name, has_key, is_key, parse_row
from .columns import Line, data_rows, plain_list, split_lines

MAX_LEGEND_BYTES = 2_000_000
MAX_LEGEND_VALUES = 200_000

_JSON_TABLES = ("id2label", "label2id", "classes", "labels", "categories", "names", "class_names")
_ARROW = re.compile(r"\s*(?:-+>|=>|\N{RIGHTWARDS ARROW})\s*")
_MAY_CONTAIN = re.compile(r"(.+?)\W+may[ _]contain\W+(\w.*)", re.IGNORECASE)
_LITERAL = re.compile(r"""\[\s*['"][^\[\]]*\]""")  # a list as Python prints it, which is YAML too
_QUOTED_CELL = re.compile(r'(?<![^,;\t\r\n])"(?:[^"]|"")*+"(?![^,;\t\r\n])')
_COMMENT = re.compile(r"(#(?![0-9a-f]{6}([0-9a-f]{2})?\b)|//|\"?sep=)", re.IGNORECASE)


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
    counted
        Whether the file lists only names, so that `values` merely count them from 0.
    source
        The file.
    """

    values: dict[int, Names] = field(default_factory=dict)
    colours: dict[int, Names] = field(default_factory=dict)
    range_starts: dict[int, int] = field(default_factory=dict)
    renaming: dict[str, str] = field(default_factory=dict)
    may_contain: dict[str, Names] = field(default_factory=dict)
    counted: bool = field(default=False, compare=False)
    source: Path | None = field(default=None, compare=False)

    @property
    def names(self) -> frozenset[str]:
        """The classes of the values and colours. Empty unless this is a legend."""
        return frozenset().union(*self.values.values(), *self.colours.values())

    def numbered(self, count_from: int | None) -> "Classes":
        """Return the legend of mask files, with the values of a plain list settled.

        A list counts from 0 if it starts or ends with the background, or starts with ``unknown``.

        Raises
        ------
        AmbiguityError
            If it does neither, and `count_from` is None.
        """
        if not self.counted:
            return self
        names = list(self.values.values())
        first = " + ".join(names[0])
        if (
            count_from is None
            and first not in (OTHER_NAME, UNKNOWN_NAME)
            and names[-1] != (OTHER_NAME,)
        ):
            doubt = "has neither values nor a background."
            if (OTHER_NAME,) in names:
                doubt = "does not start with the background. If it has a title, put # before that."
            raise AmbiguityError(
                f"{self.source}: this list {doubt} Which value is '{first}'?",
                {
                    f"0 is {first}": Choices(count_from=0),
                    f"1 is {first}, and 0 is the background": Choices(count_from=1),
                },
            )
        background: dict[int, Names] = {0: (OTHER_NAME,)}
        values = background | dict(enumerate(names, count_from or 0))
        return replace(self, values=values, counted=False)


def read_text(path: Path) -> str:
    """Return the text of a class file."""
    data = read_bytes(path, MAX_LEGEND_BYTES)
    readings = from_bytes(data, threshold=100, cp_isolation=["utf_8", "utf_16", "cp1252"])
    # Not `best()`: in a few short names, it takes sound UTF-8 for Windows-1252.
    text = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if text is None or "\0" in str(text):
        raise InputError(f"{path}: not a text file. Save it as CSV, in UTF-8.")
    return str(text)


def read_classes(path: Path) -> Classes:
    """Read a class file, or raise `InputError` with the line and the cause."""
    text = read_text(path)
    classes = Classes(source=path)
    place = str(path)
    try:
        if path.suffix.lower() == ".json":
            rows = list(enumerate(_json_rows(json.loads(text, object_pairs_hook=_unique)), 1))
        elif path.suffix.lower() in (".yaml", ".yml") or _LITERAL.fullmatch(text.strip()):
            rows = list(enumerate(_json_rows(read_yaml(path)), 1))
        else:
            rows = _text_rows(text, classes)
        if names := plain_list(rows):
            by_labelme = [cells[0] for _, cells in names[:2]] == ["__ignore__", "_background_"]
            classes.counted = not by_labelme
            table = [
                (n, [str(value), *cells], "") for value, (n, cells) in enumerate(names, -by_labelme)
            ]
        else:
            table = [] if names == [] else list(data_rows(rows))
        is_legend = any(has_key(cells) for _, cells, _ in table)
        for number, cells, inner in table:
            place = f"{path}, line {number}"
            if is_legend and not has_key(cells):
                raise ValueError(f"{cells} is not a value or a colour with its class")
            _add(classes, parse_row(cells), inner)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: the JSON is truncated or damaged ({error})") from error
    except (ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"{place}: {error}") from error
    if classes == Classes():
        raise InputError(f"{path}: no classes in it. Write a row such as `1,sky` for each value.")
    return classes


def _text_rows(text: str, classes: Classes) -> list[Line]:
    """Cut the lines into cells. Sentences, which need no columns, go straight into `classes`."""
    lines = {}
    text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.replace("\N{NO-BREAK SPACE}", " ").strip(" \ufeff\u200b\x1a")
        line = re.sub(r" +# .*", "", line) if re.match(r'[^"#]+ # ', line) else line
        if not re.search(r"\w", line) or _COMMENT.match(line):
            continue
        if (sentence := _MAY_CONTAIN.fullmatch(line)) and not re.search("[,;\t]", sentence[1]):
            _declare(classes, class_name(sentence[1].strip('"')), sentence[2])
        elif len(sides := _ARROW.split(line)) == 2 and not has_key([*_listed(sides[0]), sides[1]]):
            for old in _listed(sides[0]):
                _add(classes, parse_row([old, sides[1].strip('",;\t')]), "")
        else:
            lines[number] = _ARROW.sub("=", line)
    return split_lines(lines)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise ValueError(f"'{key}' is given two meanings")
    return fields


def _json_rows(document: Any) -> Iterator[list[str]]:
    """Yield the rows of a mapping, a list of records or of rows, or a list of names."""
    if isinstance(document, dict):
        palette = document.get("palette") or document.get("colors")
        inner = [document.get(key) for key in _JSON_TABLES]
        document = next((part for part in inner if isinstance(part, dict | list)), document)
        if isinstance(document, list) and isinstance(palette, list):  # as MMSegmentation has it
            document = [[n, *pair] for n, pair in enumerate(zip(document, palette, strict=True))]
    if isinstance(document, dict) and all(isinstance(item, dict) for item in document.values()):
        document = [{"value" if is_key(k) else "class": k, **v} for k, v in document.items()]
    if isinstance(document, dict):
        for key, value in document.items():
            yield [key, as_name(value) if is_key(key) and isinstance(value, str) else _cell(value)]
    elif isinstance(document, list) and all(isinstance(item, dict) for item in document):
        header = list(dict.fromkeys(key for item in document for key in item))
        yield header
        yield from (
            ["" if item.get(key) is None else str(item[key]) for key in header] for item in document
        )
    elif isinstance(document, list):
        for item in document:
            yield list(map(_cell, item)) if isinstance(item, list) else [_cell(item)]


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool | dict):
        raise ValueError(f"{json.dumps(value)[:40]} is not a name, a value or a colour")
    if isinstance(value, list) and not is_key(str(value)):
        raise ValueError(f"{json.dumps(value)[:40]} is not a colour. Give each value a row.")
    return str(value)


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
        if not all(re.search(r"[^\W\d]", word) for word in row.words):
            raise ValueError(f"{row.words} is not a value or a colour with its class")
        if len(row.words) == 2:
            _set(classes.renaming, class_name(row.words[0]), new)
        _declare(classes, new, inner)
        return
    names = tuple(sorted({label(name) for name in row.words[0].split(" + ")}))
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
