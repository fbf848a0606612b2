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

    def summary(self) -> str:
        """Return the changes in words; nothing if there are none."""
        counts = {"added": self.added, "given a new mask": self.remasked, "removed": self.removed}
        return ", ".join(f"{n:,} photo{'s' * (n > 1)} {what}" for what, n in counts.items() if n)


def changes_since(cursor: Cursor, run_id: int) -> Changes:
    """Tell how the data have moved on since a run pinned them."""
    query = """
        WITH pinned AS (SELECT photo_id FROM run_photos WHERE run_id = $1),
        masked AS (
            SELECT DISTINCT photo_id FROM current_masks, runs
            WHERE run_id = $1 AND current_masks.created > runs.created AND (
                list_contains(runs.datasets, dataset)
                OR kind = 'labelled' AND photo_id IN (FROM pinned)
            )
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
