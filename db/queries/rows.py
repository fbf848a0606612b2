"""Moving rows in and out, for the query modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from ..connection import Cursor

if TYPE_CHECKING:
    import pandas as pd

_SAMPLED_ROWS = 1000  # DuckDB's default


def insert(cursor: Cursor, table: str, rows: pd.DataFrame) -> None:
    """Append `rows` to one of our tables, matching columns by name. NaN becomes NULL."""
    if len(rows):
        cursor.register("new_rows", rows)
        cursor.execute(f"INSERT INTO {table} BY NAME FROM new_rows")
        cursor.unregister("new_rows")


@contextmanager
def registered(
    cursor: Cursor, name: str, columns: Sequence[str], rows: Iterable[Iterable[object]]
) -> Iterator[None]:
    """Make `rows` readable as the table `name` inside the block."""
    import numpy as np

    cells = list(zip(*rows, strict=True)) or [()] * len(columns)
    arrays = (np.fromiter(values, object) for values in cells)  # pandas takes 0.25 s to import
    # Types are told from every row: a sample of them might hold only None.
    cursor.execute(f"SET SESSION pandas_analyze_sample = {max(len(cells[0]), _SAMPLED_ROWS)}")
    cursor.register(name, dict(zip(columns, arrays, strict=True)))
    yield
    cursor.unregister(name)


def plain_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table as `records` would, with None for what is missing."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return cast("list[dict[str, Any]]", rows)


def value(cursor: Cursor, query: str, parameters: Sequence[object] = ()) -> Any:
    """Return the first column of the first row, or None where there is no row."""
    return next(iter(column(cursor, query, parameters)), None)


def column(cursor: Cursor, query: str, parameters: Sequence[object] = ()) -> list[Any]:
    """Return the first column of every row."""
    return [row[0] for row in cursor.execute(query, parameters).fetchall()]


def records(cursor: Cursor, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
    """Return each row as a dictionary of plain Python values."""
    rows = cursor.execute(query, parameters).fetchall()
    names = [description[0] for description in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in rows]
