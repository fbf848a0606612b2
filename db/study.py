"""What the study's pages ask beyond the documented views."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from db.connection import Cursor
from db.rows import records, value

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Changes:
    """How many photos have been added, given a new mask, or removed since a run was queued."""

    added: int
    remasked: int
    removed: int


def changes_since(cursor: Cursor, run_id: int) -> Changes:
    """Tell how the data have moved on since a run pinned them."""
    query = """
        WITH pinned AS (SELECT photo_id FROM run_photos WHERE run_id = $1),
        masked AS (
            SELECT DISTINCT photo_id FROM current_masks
            WHERE kind IN ('imported', 'labelled')
              AND created > (SELECT created FROM runs WHERE run_id = $1)
        )
        SELECT (SELECT count(*) FROM masked ANTI JOIN pinned USING (photo_id)) AS added,
               (SELECT count(*) FROM masked SEMI JOIN pinned USING (photo_id)) AS remasked,
               (SELECT count(*) FROM pinned ANTI JOIN photo_names USING (photo_id)) AS removed
    """
    return Changes(**records(cursor, query, [run_id])[0])


def has_photos(cursor: Cursor) -> bool:
    """Tell whether the workspace has any photo, generated or not."""
    return bool(value(cursor, "SELECT EXISTS (FROM photo_names)"))


def extreme_photos(
    cursor: Cursor, run_id: int, class_name: str, vector: list[float], count: int
) -> pd.DataFrame:
    """Return the photos whose masks reach furthest along `vector`, `count` at each `side`."""
    query = """
        WITH projected AS (
            SELECT photo_id, photo, dataset, picture, coverage,
                   list_dot_product(coverage::DOUBLE[], $3::DOUBLE[]) AS projection
            FROM photo_coverages
            JOIN run_photos USING (run_id, photo_id) JOIN photos USING (photo_id)
            WHERE run_id = $1 AND class = $2
        )
        (SELECT 'low' AS side, * FROM projected ORDER BY projection, photo, photo_id LIMIT $4)
        UNION ALL
        (SELECT 'high', * FROM projected ORDER BY projection DESC, photo, photo_id LIMIT $4)
    """
    return cursor.execute(query, [run_id, class_name, vector, count]).df()
