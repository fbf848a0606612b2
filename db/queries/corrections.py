"""The errors of the correction methods."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from ..connection import Cursor
from .rows import insert, records, value

if TYPE_CHECKING:
    import pandas as pd

SIMULATED, PAIRS = "simulated", "pairs"
ALL_PHOTOS, ALL_CASTS = "all photos", "all"

_SAMPLE = """
WITH named AS (
    SELECT photo_id, min(dataset || '/' || photo) AS photo,
           bool_and(kind = 'generated') AS generated
    FROM photo_names
    WHERE CASE WHEN len($1::INTEGER[]) THEN list_contains($1::INTEGER[], dataset_id)
               ELSE kind IN ('imported', 'generated') END
    GROUP BY photo_id
)
SELECT photo_id, photo, generated, picture FROM named JOIN photos USING (photo_id)
WHERE picture IS NOT NULL
QUALIFY NOT generated OR len($1::INTEGER[]) > 0 OR bool_and(generated) OVER ()
ORDER BY digest LIMIT $2
"""


def sample_photos(cursor: Cursor, dataset_ids: Collection[int], most: int) -> list[dict[str, Any]]:
    """Return a fixed sample of photos: their photo_id, photo (a name), generated and picture.

    With no `dataset_ids` it is drawn from all data sets; from the demo only if there is no other.
    """
    return records(cursor, _SAMPLE, [list(dataset_ids), most])


def marked_classes(cursor: Cursor) -> list[str]:
    """Return the classes that any current mask marks."""
    query = """
        SELECT coalesce(list(DISTINCT class ORDER BY class), [])
        FROM current_masks JOIN mask_shares USING (mask_id) WHERE share > 0 AND kind <> 'segmenter'
    """
    return list(value(cursor, query))


def replace_errors(cursor: Cursor, source: str, errors: pd.DataFrame) -> None:
    """Store an assessment in place of the last one of its `source`."""
    cursor.execute("DELETE FROM correction_errors WHERE source = ?", [source])
    insert(cursor, "correction_errors", errors.assign(source=source))


def is_generated(cursor: Cursor, source: str) -> bool:
    """Say whether an assessment took in any of the demo's scenes."""
    query = "SELECT bool_or(generated) FROM correction_errors WHERE source = ?"
    return bool(value(cursor, query, [source]))


def worst_photos(
    cursor: Cursor, source: str, cast_name: str, name: str, method: str, most: int
) -> pd.DataFrame:
    """Return the photos of the class `name` in which `method` leaves the largest errors."""
    query = """
        SELECT photo, cast_name AS "cast", array_to_string(classes, ', ') AS classes, error
        FROM correction_errors
        WHERE source = ? AND ? IN (cast_name, 'all')
          AND list_contains(list_append(classes, 'all photos'), ?) AND method = ?
        ORDER BY error DESC, number, cast_name LIMIT ?
    """
    return cursor.execute(query, [source, cast_name, name, method, most]).df()
