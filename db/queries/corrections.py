"""The errors of the correction methods."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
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


@dataclass(frozen=True)
class Assessment:
    """One measurement of the methods. `generated` says whether it took in the demo's scenes."""

    assessment_id: int
    source: str
    created: datetime | None
    photos: int
    generated: bool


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
    """Store an assessment as the latest of its `source`. Earlier ones stay, under their ids."""
    query = "INSERT INTO assessments (source) VALUES (?) RETURNING assessment_id"
    assessment_id = int(value(cursor, query, [source]))
    insert(cursor, "assessment_errors", errors.assign(assessment_id=assessment_id))


def assessments(cursor: Cursor) -> dict[int, Assessment]:
    """Return the assessments by id, the newest first."""
    query = """
        SELECT assessment_id, source, created, count(DISTINCT number) AS photos,
               bool_or(generated) AS generated
        FROM assessments JOIN assessment_errors USING (assessment_id)
        GROUP BY ALL ORDER BY assessment_id DESC
    """
    return {row["assessment_id"]: Assessment(**row) for row in records(cursor, query)}


def is_generated(cursor: Cursor, source: str) -> bool:
    """Say whether a source's latest assessment took in any of the demo's scenes."""
    query = "SELECT bool_or(generated) FROM correction_errors WHERE source = ?"
    return bool(value(cursor, query, [source]))


def mean_errors(cursor: Cursor, assessment_id: int) -> pd.DataFrame:
    """Return one assessment's rows as ``results.corrections`` has them, without `source`."""
    query = """
        SELECT * EXCLUDE (assessment_id, source) FROM assessment_means WHERE assessment_id = ?
        ORDER BY class <> 'all photos', class, cast_name, error, method
    """
    return cursor.execute(query, [assessment_id]).df()


def worst_photos(
    cursor: Cursor,
    source: str,
    cast_name: str,
    name: str,
    method: str,
    most: int,
    assessment_id: int | None = None,
) -> pd.DataFrame:
    """Return the photos of the class `name` in which `method` leaves the largest errors.

    They are those of the latest assessment of `source`, unless `assessment_id` names another.
    """
    query = """
        SELECT photo, cast_name AS "cast", array_to_string(classes, ', ') AS classes, error
        FROM assessment_errors
        WHERE assessment_id = (
              SELECT coalesce(?, assessment_id) FROM latest_assessments WHERE source = ?
          )
          AND ? IN (cast_name, 'all')
          AND list_contains(list_append(classes, 'all photos'), ?) AND method = ?
        ORDER BY error DESC, number, cast_name LIMIT ?
    """
    return cursor.execute(query, [assessment_id, source, cast_name, name, method, most]).df()
