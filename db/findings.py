"""What a finished run's pages and report read beyond the documented views."""

from __future__ import annotations

from typing import TYPE_CHECKING

from db.connection import Cursor

if TYPE_CHECKING:
    import pandas as pd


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
            JOIN run_photos USING (run_id, photo_id) JOIN photos USING (photo_id)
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
            JOIN run_photos USING (run_id, photo_id) JOIN photos USING (photo_id)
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
