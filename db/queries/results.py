"""Results: the documented views, what pages read beyond them, picks and tunings."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from ..connection import Cursor
from ..errors import WorkspaceError
from .rows import column, insert, records, value

if TYPE_CHECKING:
    import pandas as pd


def view_names(cursor: Cursor) -> list[str]:
    """Return the names of the views."""
    return column(
        cursor, "SELECT view_name FROM duckdb_views() WHERE schema_name = 'results' ORDER BY 1"
    )


def view_columns(cursor: Cursor, name: str) -> dict[str, str]:
    """Return the columns of the view `name` and their types, refusing a name that is no view."""
    if name not in (names := view_names(cursor)):
        raise WorkspaceError(f"There is no table {name!r}. Choose from: {', '.join(names)}.")
    return {row[0]: row[1] for row in cursor.execute(f"DESCRIBE results.{name}").fetchall()}


def view(cursor: Cursor, name: str, run_id: int | None = None) -> pd.DataFrame:
    """Return a view's rows: all of them, or those of one run."""
    return cursor.execute(*view_query(name, run_id)).df()


def view_records(cursor: Cursor, name: str, run_id: int | None = None) -> list[dict[str, Any]]:
    """Return what `view` does, as plain Python values."""
    return records(cursor, *view_query(name, run_id))


def view_query(name: str, run_id: int | None) -> tuple[str, list[int]]:
    """Return the query of `view`, and its parameters."""
    query = 'FROM results."{}"'.format(name.replace('"', '""'))
    return (query, []) if run_id is None else (f"{query} WHERE run_id = ?", [run_id])


def kept_breakdown(cursor: Cursor, run_id: int, name: str, by: str) -> list[dict[str, Any]] | None:
    """Return the rows of a run's table `name`, broken down `by` something, if they were kept."""
    query = "SELECT content FROM breakdowns WHERE run_id = ? AND name = ? AND split_by = ?"
    content = value(cursor, query, [run_id, name, by])
    return None if content is None else list(json.loads(content))


def keep_breakdown(
    cursor: Cursor, run_id: int, name: str, by: str, rows: list[dict[str, Any]]
) -> None:
    """Store what `kept_breakdown` returns."""
    query = "INSERT INTO breakdowns VALUES (?, ?, ?, ?)"
    cursor.execute(query, [run_id, name, by, json.dumps(rows)])


def extreme_photos(
    cursor: Cursor, run_id: int, class_name: str | None, vector: list[float], count: int
) -> pd.DataFrame:
    """Return the masks of a class, or of any, that reach furthest along `vector`.

    There are `count` on each `side`, ``high`` and ``low``. Erased photos are left out.
    """
    query = """
        WITH projected AS MATERIALIZED (
            SELECT photo_id, photo, picture, class, mask_id,
                   list_dot_product(coverage::DOUBLE[], $3::DOUBLE[]) AS projection
            FROM photo_coverages JOIN run_masks USING (run_id, photo_id, class)
            JOIN run_photos USING (run_id, photo_id) JOIN pinned_pictures USING (run_id, photo_id)
            WHERE run_id = $1 AND class = coalesce($2, class) AND picture IS NOT NULL
        )
        (SELECT 'high' AS side, * FROM projected ORDER BY projection DESC, picture LIMIT $4)
        UNION ALL
        (SELECT 'low', * FROM projected ORDER BY projection, picture LIMIT $4)
    """
    return cursor.execute(query, [run_id, class_name, vector, count]).df()


def class_photos(
    cursor: Cursor, run_id: int, class_name: str, search: str, also: str, limit: int
) -> pd.DataFrame:
    """Return the first `limit` photos of a class with `search` in their name, with coverages.

    The photo whose id reads `also` is among them if its name matches.
    """
    query = """
        SELECT * FROM (
            SELECT photo_id, photo, dataset, picture, class, mask_id, coverage
            FROM photo_coverages JOIN run_masks USING (run_id, photo_id, class)
            JOIN run_photos USING (run_id, photo_id) JOIN pinned_pictures USING (run_id, photo_id)
            WHERE run_id = $1 AND class = $2 AND contains(lower(photo), lower($3))
            ORDER BY photo_id::VARCHAR = $4 DESC, dataset, photo, photo_id LIMIT $5
        ) ORDER BY dataset, photo, photo_id
    """
    return cursor.execute(query, [run_id, class_name, search, also, limit]).df()


def rate_counts(cursor: Cursor, run_id: int, segmenter: str, classifier: str) -> pd.DataFrame:
    """Return each group's right and wrong answers with general and class-specific eigenregions."""
    query = """
        SELECT class, eigenregions, photo_group, sum(COLUMNS('_(posi|nega)tives$'))::BIGINT
        FROM photo_rates JOIN run_photos USING (run_id, photo_id)
        WHERE run_id = ? AND segmenter = ? AND classifier = ? AND eigenregions != 'none'
        GROUP BY ALL ORDER BY ALL
    """
    return cursor.execute(query, [run_id, segmenter, classifier]).df()


def mistakes_by_fold(cursor: Cursor, run_id: int, name: str) -> pd.DataFrame:
    """Return the error curve of a class's regions: thresholds, and each fold's mistakes."""
    query = """
        SELECT threshold, false_positives, false_negatives FROM error_curves
        WHERE run_id = ? AND class = ? AND method = 'searched' ORDER BY threshold
    """
    return cursor.execute(query, [run_id, name]).df()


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
        JOIN run_masks USING (run_id, photo_id, class) JOIN pinned_pictures USING (run_id, photo_id)
        WHERE run_id = ? AND class = ? AND size = ? ORDER BY dataset, photo, photo_id
    """
    return cursor.execute(query, [run_id, name, size]).df()


def add_tuning(cursor: Cursor, summary: pd.DataFrame, trials: pd.DataFrame) -> int:
    """Store a tuning's one row and its trials, and return its id."""
    tuning_id = int(value(cursor, "SELECT nextval('tuning_ids')"))
    insert(cursor, "tunings", summary.assign(tuning_id=tuning_id))
    insert(cursor, "trials", trials.assign(tuning_id=tuning_id))
    return tuning_id


def trials_of(cursor: Cursor, tuning_id: int) -> pd.DataFrame:
    """Return a tuning's trials, in order."""
    query = "SELECT * EXCLUDE (tuning_id) FROM results.trials WHERE tuning_id = ?"
    return cursor.execute(query, [tuning_id]).df()
