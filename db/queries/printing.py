"""A view's rows as lines of text, made by DuckDB: Python takes seconds for half a million."""

import json
from collections.abc import Callable, Mapping
from typing import Literal

from ..connection import Cursor
from .results import view_query
from .rows import column

Layout = Literal["table", "csv", "json"]

_AS_IT_IS = "{0}::VARCHAR"
_CAPITALISED = "CASE {0} WHEN true THEN 'True' WHEN false THEN 'False' END"
_CELLS: dict[str, dict[Layout, str]] = {
    "INTEGER": {"table": _AS_IT_IS, "csv": _AS_IT_IS, "json": _AS_IT_IS},
    "BIGINT": {"table": _AS_IT_IS, "csv": _AS_IT_IS, "json": _AS_IT_IS},
    "BOOLEAN": {"table": _CAPITALISED, "csv": _CAPITALISED, "json": _AS_IT_IS},
    "VARCHAR": {"table": "{0}", "csv": "{0}", "json": """'"' || {0} || '"'"""},
    "DOUBLE": {
        "table": "printf('%.3f', {0})",
        "csv": _AS_IT_IS,
        "json": "CASE WHEN isfinite({0}) THEN {0}::VARCHAR END",
    },
}
PRINTABLE_TYPES = frozenset(_CELLS)
"""The types of the columns of every view that grows with the photos."""


def view_lines(
    cursor: Cursor,
    name: str,
    run_id: int | None,
    types: Mapping[str, str],
    layout: Layout,
    escape: Callable[[str], str],
) -> list[str]:
    """Return a line for each row of a view, after one of headers unless the layout is JSON.

    `types` gives each column's type, one of `PRINTABLE_TYPES`. `escape` makes a text safe for the
    layout, and is called once for each distinct text.
    """
    query, parameters = view_query(name, run_id)
    cursor.execute(f"CREATE OR REPLACE TEMPORARY TABLE printed AS {query}", parameters)
    for key in (key for key, kind in types.items() if kind == "VARCHAR"):
        _escape_column(cursor, key, escape)
    cells = {key: _CELLS[kind][layout].format(f'"{key}"') for key, kind in types.items()}
    if layout == "json":
        pairs = (f"""'"{key}": ', coalesce({cell}, 'null')""" for key, cell in cells.items())
        headers, parts = [], ["'{'", ", ', ', ".join(pairs), "'}'"]
    elif layout == "csv":
        headers, parts = [",".join(cells)], [", ',', ".join(cells.values())]
    else:
        header, parts = _aligned(cursor, {k: f"coalesce({cell}, '-')" for k, cell in cells.items()})
        headers = [header]
    return headers + column(cursor, f"SELECT concat({', '.join(parts)}) FROM printed")


def _escape_column(cursor: Cursor, key: str, escape: Callable[[str], str]) -> None:
    texts = column(cursor, f'SELECT DISTINCT "{key}" FROM printed WHERE "{key}" IS NOT NULL')
    if changes := [(text, safe) for text in texts if (safe := escape(text)) != text]:
        query = f"""
            UPDATE printed SET "{key}" = change[2]
            FROM (SELECT unnest(?::JSON::VARCHAR[][]) AS change) WHERE "{key}" = change[1]
        """
        cursor.execute(query, [json.dumps(changes)])  # DuckDB is slow to take a long list


def _aligned(cursor: Cursor, cells: Mapping[str, str]) -> tuple[str, list[str]]:
    """Return the line of headers, and the cells with the spaces that follow them."""
    *leading, last = cells
    longest = (f"greatest(max(length({cells[key]})), {len(key)}) + 2" for key in leading)
    [widths] = cursor.execute(f"SELECT {', '.join(longest)} FROM printed").fetchall()
    padded = [
        f"{cells[key]}, repeat(' ', {width} - length({cells[key]}))"
        for key, width in zip(leading, widths, strict=True)
    ]
    return "".join(map(str.ljust, leading, widths)) + last, [*padded, cells[last]]
