"""Tables as people and spreadsheets save them: any separator, titles, a header or none.

A row is read by what its cells hold, so columns may come in any order. A header only says which
columns to read.
"""

import csv
import re
import unicodedata
from collections.abc import Iterator

from .cells import as_name, has_key, is_key, value_first

Line = tuple[int, list[str]]
"""A line's number, and its cells."""

_SEPARATORS = "\t;|=:,"  # of two that cut as many lines, the earlier is taken
_CVAT_LINE = re.compile(r"([^:]+):(\d+[^\w.:]+\d+[^\w.:]+\d+):[^:]*:[^:]*")
_TITLE = re.compile(r".*\b(classes|labels|categories|legend|list)\b.*|.*:", re.IGNORECASE)
_COLOUR_WORDS = {"black": "#000000", "white": "#ffffff"}

# What a header may call each column, without spaces or punctuation. Earlier spellings win.
_COLUMNS = {
    "value": "value pixelvalue maskvalue pixel pngindex values range greyvalue grayvalue grey gray "
    "labelvalue classid labelid categoryid classindex id code idx index number no key trainid",
    "red": "r red",
    "green": "g green",
    "blue": "b blue",
    "colour": "colour color rgb hex colorrgb colourrgb rgbvalues hexcode",
    "to": "to new newname newclass target renameto mapsto becomes",
    "class": "class classname classes readable",
    "from": "from old oldname oldclass source original",
    "name": "name labelname names categoryname",
    "label": "label labels category",
    "may contain": "maycontain cancontain contains",
}


def split_lines(lines: dict[int, str]) -> list[Line]:
    """Cut numbered lines into cells, by the separator that most of them have."""
    if any(map(_CVAT_LINE.fullmatch, lines.values())):
        return list(_cvat_lines(lines))
    splits = [{n: _split(line, mark) for n, line in lines.items()} for mark in _SEPARATORS]
    rows = max(splits, key=lambda split: sum(len(cells) > 1 for cells in split.values()))
    spaced = {number: _split_on_spaces(line) for number, line in lines.items()}
    keyed = sum(map(has_key, spaced.values()))
    if keyed > 2 * sum(map(has_key, rows.values())) and 2 * keyed >= len(lines):
        return list(spaced.items())
    for number, cells in rows.items():
        if len(cells) == 1:  # typed with another separator than the rest
            typed = [*(split[number] for split in splits), spaced[number]]
            rows[number] = next((other for other in typed if other[1:] and is_key(other[0])), cells)
    return list(rows.items())


def plain_list(rows: list[Line]) -> list[Line] | None:
    """Return the rows of a list that has only names, without its header. None for a table."""
    rows = [(number, cells) for number, cells in rows if cells]
    if any(any(cells[1:]) for _, cells in rows):
        return None
    names = [(number, re.sub(r"^[-*\N{BULLET}] +", "", cells[0])) for number, cells in rows]
    headings = [
        count
        for count, (_, name) in enumerate(names[:3], 1)
        if _header([name]).keys() & {"class", "name", "label"} or _TITLE.fullmatch(name)
        if count == 1 or name.lower() in ("class", "classes", "class name", "class_name")
    ]
    return [(number, [as_name(name)]) for number, name in names[max(headings, default=0) :]]


def data_rows(rows: list[Line]) -> Iterator[tuple[int, list[str], str]]:
    """Yield each row's number, the cells that matter, and what its class may contain."""
    rows = [(number, _with_colour_words(cells)) for number, cells in rows if cells]
    headed = [at for at, (_, cells) in enumerate(rows[:20]) if len(_header(cells)) > 1]
    keyed = [at for at, (_, cells) in enumerate(rows) if has_key(cells)]
    header = rows[headed[0]][1] if headed else []
    above = [cell for _, cells in rows[: keyed[0] if keyed else 0] for cell in cells]
    if any(re.search(r"(?<![a-z])bgr(?![a-z])", cell.lower()) for cell in above):
        raise ValueError("its colours are BGR. Give them three columns, called `b,g,r`.")
    if headed:
        rows = rows[headed[0] + 1 :]
    elif keyed:
        rows = rows[keyed[0] :]
    columns = _header(header)
    _check_header(header, columns)
    inner_at = columns.pop("may contain", None)
    rows = [(number, cells) for number, cells in rows if cells != header and not _is_remark(cells)]
    renames = not any(has_key(cells) for _, cells in rows)
    positions = _old_and_new(columns) if renames else list(columns.values())
    table, unexplained = [], {}
    for number, cells in rows:
        padded = cells + [""] * len(header)
        if "colour" in columns:
            padded[columns["colour"]] = re.sub(
                r"^(?=[0-9a-fA-F]{6}$)", "#", padded[columns["colour"]]
            )
        name_at = columns.get("class", columns.get("name"))
        if name_at is not None and len(columns) > 1 and all(is_key(padded[at]) for at in positions):
            padded[name_at] = as_name(padded[name_at])
        chosen = [padded[at] for at in positions]
        whole = renames or (has_key(chosen) and any(cell and not is_key(cell) for cell in chosen))
        fits = header and whole and not any(cells[len(header) :])
        table.append((number, chosen, "" if inner_at is None else padded[inner_at]))
        if not fits:
            unexplained[number] = cells
    ordered = dict(zip(unexplained, value_first(list(unexplained.values())), strict=True))
    yield from ((number, ordered.get(number, chosen), inner) for number, chosen, inner in table)


def _check_header(header: list[str], columns: dict[str, int]) -> None:
    plain = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    value = plain[columns["value"]] if "value" in columns else ""
    if "trainid" in plain and value.endswith("id") and value != "trainid":
        raise ValueError(
            f"the masks could hold '{header[columns['value']]}' or the train id. "
            "Call the right column `value`."
        )


def _cvat_lines(lines: dict[int, str]) -> Iterator[Line]:
    """Read ``sky:0,0,255::``. The values of grey masks count these lines."""
    listed = [(number, line) for number, line in lines.items() if line.count(":") > 1]
    for value, (number, line) in enumerate(listed):
        if match := _CVAT_LINE.fullmatch(line):
            yield number, [str(value), as_name(match[1].strip('"')), re.sub(r"\D+", ",", match[2])]
        else:
            raise ValueError(f"line {number} is not of the form `sky:0,0,255::`")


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
            cells.append(word.rstrip(".)") if word[:-1].isdigit() else word)
    return cells if len(cells) > 1 else [line.strip()]


def _with_colour_words(cells: list[str]) -> list[str]:
    if has_key(cells) or not any(cells[1:]):
        return cells
    return [_COLOUR_WORDS.get(cells[0].lower(), cells[0]), *cells[1:]]


def _header(cells: list[str]) -> dict[str, int]:
    """Return the position of each column that `cells` name."""
    plain = [re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", c).lower()) for c in cells]
    return {
        role: positions[0]
        for role, spellings in _COLUMNS.items()
        if (positions := [plain.index(word) for word in spellings.split() if word in plain])
        and not has_key(cells)
    }


def _old_and_new(columns: dict[str, int]) -> list[int]:
    """The old name comes before the new one, unless the header says otherwise."""
    old, new = columns.get("from"), columns.get("to")
    others = [at for at in sorted(columns.values()) if at not in (old, new)]
    return [at for at in (old, *others[: (old, new).count(None)], new) if at is not None]


def _is_remark(cells: list[str]) -> bool:
    is_total = cells[0].lower().rstrip(":") in ("total", "sum")
    return is_total or not (any(cells[1:]) or is_key(cells[0]))
