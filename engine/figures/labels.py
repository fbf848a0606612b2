"""Names and titles on a chart's axes, which stay whole and apart at any width.

A chart does not know its width until a browser draws it, so the choices are Vega expressions.
"""

import json
import re
from collections.abc import Sequence

import altair as alt

LETTER_WIDTH = 6.4
"""The mean width of a letter of a label, in pixels."""

_LINE_HEIGHT = 13
_PHONE_LETTERS, _LETTERS, _COLUMN_LETTERS, _SLANTED_LETTERS = 16, 26, 13, 22
_PIECES = re.compile(r"[^ ,:_/-]*[ ,:_/-]?")
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


def container_width(in_a_file: int) -> str:
    """Return an expression for the width that a chart has on its page."""
    return f"(0 * width + containerSize()[0] || {in_a_file})"  # `width` changes on a resize


_CRAMPED = f"({container_width(520)} < 520 || windowSize()[0] < 640)"


def wrapped(name: str, letters: int, lines: int = 2, cut_at: float = 0.5) -> list[str]:
    """Break a name into at most `lines` of `letters`, after punctuation if it can.

    A name that is too long for that gets an ellipsis, by default in its middle, since settings
    and checkpoints of one model often differ at the end. `cut_at` is its place, up to 1.
    """
    found = [""]
    for piece in _PIECES.findall(name):
        if found[-1] and len((found[-1] + piece).rstrip()) > letters:
            found.append("")
        found[-1] += piece
    if cut_at == 1 and len(found) > lines:
        found[lines - 1 :] = ["".join(found[lines - 1 :])[: letters - 1] + _ELLIPSIS]
    found = [line.strip() for line in found]
    if len(found) <= lines and max(map(len, found)) <= letters:
        return found
    if len(name) > letters * lines:
        head = int(letters * lines * cut_at) - 1
        name = f"{name[:head]}{_ELLIPSIS}{name[len(name) + head + 1 - letters * lines :]}"
    return [name[at : at + letters] for at in range(0, len(name), letters)]


def distinct_lines(names: Sequence[str], letters: int, lines: int = 2) -> list[list[str]]:
    """Return each name `wrapped`, cut elsewhere or less if two would read the same."""
    while True:
        whole = letters >= max(map(len, names), default=0)
        for cut_at in (0.5, 1, 0.25):
            labels = [wrapped(name, letters, lines, cut_at) for name in names]
            if whole or len(set(map(tuple, labels))) == len(set(names)):
                return labels
        letters += 2


def names_width(names: Sequence[str]) -> int:
    """Return the pixels that a `row_axis` of `names` takes on a phone."""
    return _width(distinct_lines(names, _PHONE_LETTERS)) + 12


def column_width(names: Sequence[str]) -> int:
    """Return the pixels that a column needs for its name to stand level above it."""
    return _width(distinct_lines(names, _COLUMN_LETTERS, 3)) + 8


def row_axis(names: Sequence[str], lines: int = 2) -> alt.Axis:
    """Return an axis of names on the left, each on at most `lines`."""
    widths = _PHONE_LETTERS, _LETTERS
    short, long = (_lookup(names, distinct_lines(names, letters, lines)) for letters in widths)
    label = f"({_CRAMPED} ? {short} : {long})"
    return alt.Axis(
        labelExpr=label,
        labelOffset=alt.ExprRef(f"(1 - length({label})) * {_LINE_HEIGHT / 2}"),
        labelLineHeight=_LINE_HEIGHT,
        labelLimit=0,
        labelPadding=8,
        labelFlush=False,
        labelOverlap=False,
        maxExtent=400,
        ticks=False,
        domain=False,
    )


def column_axis(names: Sequence[str], rows: Sequence[str]) -> alt.Axis:
    """Return an axis of names on top, which slant if there is no room beside those of `rows`."""
    level = distinct_lines(names, _COLUMN_LETTERS, 3)
    lines = max(map(len, level), default=1)
    level = [[""] * (lines - len(label)) + label for label in level]
    slanted = distinct_lines(names, _SLANTED_LETTERS, 1)
    width, columns = container_width(100_000), len(names) * column_width(names)
    beside = f"({_CRAMPED} ? {names_width(rows)} : {_wide_names_width(rows)})"
    fits = "true" if column_width(names) <= 44 else f"{width} - {beside} >= {columns}"

    def either(if_level: object, if_slanted: object) -> alt.ExprRef:
        return alt.ExprRef(f"{fits} ? {json.dumps(if_level)} : {json.dumps(if_slanted)}")

    return alt.Axis(
        orient="top",
        titleAnchor="start",
        labelExpr=f"{fits} ? {_lookup(names, level)} : {_lookup(names, slanted)}",
        labelAngle=either(0, 300),
        labelAlign=either("center", "left"),
        labelBaseline=either("bottom", "middle"),
        labelPadding=either(4 + _LINE_HEIGHT * (lines - 1), 6),
        labelLineHeight=_LINE_HEIGHT,
        labelLimit=0,
        labelFlush=False,
        labelOverlap=False,
        ticks=False,
        domain=False,
    )


def legend(names: Sequence[str]) -> alt.Legend:
    """Return a key above the chart, in as many columns as there is room for."""
    labels = distinct_lines(names, 44, 1)
    columns = f"max(1, floor(({container_width(560)} - 60) / {_width(labels) + 26}))"
    return alt.Legend(
        orient="top",
        labelExpr=f"{_lookup(names, labels)}[0]",
        labelLimit=0,
        columns=alt.ExprRef(columns),
        rowPadding=2,
        symbolLimit=0,
        symbolOpacity=1,
    )


def _wide_names_width(names: Sequence[str]) -> int:
    return _width(distinct_lines(names, _LETTERS)) + 12


def _width(labels: Sequence[Sequence[str]]) -> int:
    return round(LETTER_WIDTH * max((len(line) for label in labels for line in label), default=0))


def _lookup(names: Sequence[str], labels: Sequence[Sequence[str]]) -> str:
    """Return an expression for a tick's label. JSON keeps the user's text a string in it.

    Each string ends in a space, which is not drawn: Vega reads "if" or "constructor" as a variable.
    """
    keys = json.dumps([f"{name} " for name in names])
    texts = json.dumps([[f"{line} " for line in label] for label in labels])
    return f"({texts}[indexof({keys}, datum.value + ' ')] || [''])"
