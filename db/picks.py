"""Representative subsets, and the coverages that they are picked from."""

from __future__ import annotations

from typing import TYPE_CHECKING

from db.connection import Cursor
from db.rows import insert

if TYPE_CHECKING:
    import pandas as pd


def class_coverages(cursor: Cursor, run_id: int, name: str) -> pd.DataFrame:
    """Return the photo_id, photo_group and coverage of a class's sample, ordered by content."""
    query = """
        SELECT photo_id, run_photos.photo_group, coverage
        FROM photo_coverages JOIN run_photos USING (run_id, photo_id) JOIN photos USING (photo_id)
        WHERE run_id = ? AND class = ? ORDER BY digest
    """
    return cursor.execute(query, [run_id, name]).df()


def set_pick(
    cursor: Cursor, run_id: int, name: str, distances: pd.DataFrame, photos: pd.DataFrame
) -> None:
    """Store the rows of ``picks`` and ``picked_photos`` for a class, replacing any of that size."""
    keys: dict[str, int | str] = {"run_id": run_id, "class": name, "size": len(photos)}
    for table, rows in {"picks": distances, "picked_photos": photos}.items():
        query = f"DELETE FROM {table} WHERE run_id = $run_id AND class = $class AND size = $size"
        cursor.execute(query, keys)
        insert(cursor, table, rows.assign(**keys))


def picked_photos(cursor: Cursor, run_id: int, name: str, size: int) -> pd.DataFrame:
    """Return a pick's rows of ``results.picked_photos``, with each `picture` and `mask_id`."""
    query = """
        SELECT picked.*, picture, mask_id FROM results.picked_photos AS picked
        JOIN run_masks USING (run_id, photo_id, class) JOIN photos USING (photo_id)
        WHERE run_id = ? AND class = ? AND size = ? ORDER BY dataset, photo, photo_id
    """
    return cursor.execute(query, [run_id, name, size]).df()
