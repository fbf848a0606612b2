"""The rows of one analysis of a run, and the keys by which a later run finds them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..connection import Cursor
from .rows import value

if TYPE_CHECKING:
    import pandas as pd


def run_with_key(cursor: Cursor, analysis: str, key: str) -> int | None:
    """Return the latest finished run that has `key` for an analysis, if any does."""
    query = """
        SELECT max(run_id) FROM analysis_keys JOIN runs USING (run_id)
        WHERE analysis = ? AND key = ? AND status = 'done'
    """
    run_id: int | None = value(cursor, query, [analysis, key])
    return run_id


def stored_rows(cursor: Cursor, run_id: int, table: str, condition: str) -> pd.DataFrame:
    """Return a run's rows of one of our tables that meet an SQL `condition`, in their order.

    The columns are Arrow's, so inserting them again changes no value and no NULL.
    """
    import pandas as pd

    query = f"SELECT * EXCLUDE (run_id) FROM {table} WHERE run_id = ? AND {condition}"
    rows = cursor.sql(query, params=[run_id]).to_arrow_table()
    frame: pd.DataFrame = rows.to_pandas(types_mapper=pd.ArrowDtype)
    return frame


def delete_rows(cursor: Cursor, run_id: int, table: str, condition: str) -> None:
    """Delete the rows that `stored_rows` returns."""
    cursor.execute(f"DELETE FROM {table} WHERE run_id = ? AND {condition}", [run_id])


def mark_fresh(cursor: Cursor, run_id: int) -> None:
    """Record that a run is to take no rows from other runs."""
    cursor.execute("INSERT INTO fresh_runs VALUES (?)", [run_id])


def is_fresh(cursor: Cursor, run_id: int) -> bool:
    """Tell whether a run is to take no rows from other runs."""
    return bool(value(cursor, "SELECT count(*) FROM fresh_runs WHERE run_id = ?", [run_id]))
