"""The masks that an export writes."""

from collections.abc import Collection
from dataclasses import dataclass

from ..connection import Cursor
from .rows import records, value


@dataclass(frozen=True)
class ExportedMask:
    """A current mask, with its photo."""

    dataset: str
    kind: str
    mask_id: int
    photo_id: int
    picture: str
    path: str
    tags: list[str]


_EXPORTED = """
WITH chosen AS (
    SELECT photo_id, arg_min(path, (kind = 'labelled', datasets.name, path)) AS path
    FROM dataset_photos JOIN datasets USING (dataset_id)
    WHERE list_contains($1::INTEGER[], dataset_id) GROUP BY photo_id
), own AS (
    SELECT dataset_id, photo_id, min(path) AS path FROM dataset_photos GROUP BY ALL
), tagged AS (
    SELECT photo_id, list(tag ORDER BY tag) AS tags FROM tags GROUP BY photo_id
)
SELECT dataset, kind, mask_id, photo_id, photos.picture, coalesce(tags, []) AS tags,
       CASE WHEN kind = 'labelled' THEN chosen.path ELSE own.path END AS path
FROM current_masks JOIN chosen USING (photo_id) JOIN photos USING (photo_id)
LEFT JOIN own USING (dataset_id, photo_id) LEFT JOIN tagged USING (photo_id)
WHERE photos.picture IS NOT NULL AND (kind = 'labelled' OR list_contains($1::INTEGER[], dataset_id))
ORDER BY dataset, 7, digest
"""


def exported_masks(cursor: Cursor, dataset_ids: Collection[int]) -> list[ExportedMask]:
    """Return the masks of some data sets, and the dashboard's labels of their photos."""
    return [ExportedMask(**row) for row in records(cursor, _EXPORTED, [list(dataset_ids)])]


def count_exported(cursor: Cursor, dataset_ids: Collection[int]) -> int:
    """Return how many masks `exported_masks` gives."""
    return int(value(cursor, f"SELECT count(*) FROM ({_EXPORTED})", [list(dataset_ids)]))
