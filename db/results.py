"""Reading the documented views of the schema ``results``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from db.connection import Cursor
from db.errors import WorkspaceError
from db.rows import column, records

if TYPE_CHECKING:
    import pandas as pd


def view_names(cursor: Cursor) -> list[str]:
    """Return the names of the views."""
    return column(
        cursor, "SELECT view_name FROM duckdb_views() WHERE schema_name = 'results' ORDER BY 1"
    )


def view_columns(cursor: Cursor, name: str) -> list[str]:
    """Return the columns of the view `name`, refusing a name that is no view."""
    if name not in (names := view_names(cursor)):
        raise WorkspaceError(f"There is no table {name!r}. Choose from: {', '.join(names)}.")
    return column(cursor, f"DESCRIBE results.{name}")


def view(cursor: Cursor, name: str, run_id: int | None = None) -> pd.DataFrame:
    """Return a view's rows: all of them, or those of one run."""
    return cursor.execute(*_select(name, run_id)).df()


def view_records(cursor: Cursor, name: str, run_id: int | None = None) -> list[dict[str, Any]]:
    """Return what `view` does, as plain Python values."""
    return records(cursor, *_select(name, run_id))


def _select(name: str, run_id: int | None) -> tuple[str, list[int]]:
    query = 'FROM results."{}"'.format(name.replace('"', '""'))
    return (query, []) if run_id is None else (f"{query} WHERE run_id = ?", [run_id])
