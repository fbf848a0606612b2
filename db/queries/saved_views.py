"""Saved views: a page and its address, kept under a title."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..connection import Cursor
from ..errors import WorkspaceError
from .rows import column, records, value


@dataclass(frozen=True)
class SavedView:
    """A row of ``saved_views``."""

    view_id: int
    title: str
    note: str
    page: str
    query: str
    run_ids: list[int]
    created: datetime


def save_view(
    cursor: Cursor, title: str, note: str, page: str, query: str, run_ids: Sequence[int]
) -> int:
    """Save a view of `run_ids`, and return its id."""
    if gone := set(run_ids) - set(column(cursor, "SELECT run_id FROM runs")):
        raise WorkspaceError(f"Run {min(gone)} has been deleted, so this view cannot be saved.")
    statement = """
        INSERT INTO saved_views (title, note, page, query, run_ids) VALUES (?, ?, ?, ?, ?)
        RETURNING view_id
    """
    return int(value(cursor, statement, [title, note, page, query, list(run_ids)]))


def saved_views(cursor: Cursor) -> dict[int, SavedView]:
    """Return the saved views by id, newest first."""
    rows = records(cursor, "FROM saved_views ORDER BY view_id DESC")
    return {row["view_id"]: SavedView(**row) for row in rows}


def forget_view(cursor: Cursor, view_id: int) -> None:
    """Delete a saved view."""
    cursor.execute("DELETE FROM saved_views WHERE view_id = ?", [view_id])


def titles_pinning(cursor: Cursor, run_id: int) -> list[str]:
    """Return the titles of the saved views that show a run."""
    query = "SELECT title FROM saved_views WHERE list_contains(run_ids, ?) ORDER BY view_id"
    return column(cursor, query, [run_id])


def forget_views_of(cursor: Cursor, run_id: int) -> None:
    """Delete the saved views that show a run."""
    cursor.execute("DELETE FROM saved_views WHERE list_contains(run_ids, ?)", [run_id])
