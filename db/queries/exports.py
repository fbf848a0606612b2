"""The masks that an export writes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ..connection import Cursor
from .rows import records, value


@dataclass(frozen=True)
class ExportedMask:
    """A photo with its current mask in a data set, or its annotators' segmentations there.

    Attributes
    ----------
    mask_ids
        The one mask, or the segmentations in the order of their annotators.
    picture, file
        The photo's stored copy, and where its original was when it was imported.
    """

    dataset: str
    kind: str
    has_classes: bool
    mask_ids: list[int]
    photo_id: int
    digest: str
    picture: str
    file: str | None
    white_level: int | None
    path: str
    split: Literal["train", "val", "test"] | None
    sequence: str | None
    tags: list[str]


_EXPORTED = """
WITH places AS (
    FROM dataset_photos WHERE list_contains($1::INTEGER[], dataset_id)
), chosen AS (
    SELECT photo_id, arg_min(path, (kind = 'labelled', datasets.name, path)) AS path
    FROM places JOIN datasets USING (dataset_id) GROUP BY photo_id
), paths AS (
    SELECT dataset_id, photo_id, min(path) AS path FROM places GROUP BY ALL
), facts AS (
    SELECT photo_id, min(file) AS file, min(split) AS split, min(sequence) AS sequence
    FROM dataset_photos GROUP BY photo_id
), tagged AS (
    SELECT photo_id, list(tag ORDER BY tag) AS tags FROM tags GROUP BY photo_id
), annotations AS (
    SELECT dataset_id, dataset, kind, photo_id, annotator IS NULL AS has_classes,
           list(mask_id ORDER BY annotator) AS mask_ids
    FROM current_annotations WHERE kind = 'labelled' OR list_contains($1::INTEGER[], dataset_id)
    GROUP BY ALL
)
SELECT dataset, kind, has_classes, mask_ids, photo_id, digest, picture, file, white_level, split,
       sequence, coalesce(tags, []) AS tags,
       CASE WHEN kind = 'labelled' THEN chosen.path ELSE paths.path END AS path
FROM annotations JOIN chosen USING (photo_id) JOIN photos USING (photo_id)
JOIN facts USING (photo_id) LEFT JOIN paths USING (dataset_id, photo_id)
LEFT JOIN tagged USING (photo_id)
WHERE picture IS NOT NULL
ORDER BY dataset, has_classes DESC, 13, digest
"""


def exported_masks(cursor: Cursor, dataset_ids: Collection[int]) -> list[ExportedMask]:
    """Return the masks of some data sets, and the dashboard's labels of their photos."""
    return [ExportedMask(**row) for row in records(cursor, _EXPORTED, [list(dataset_ids)])]


def count_exported(cursor: Cursor, dataset_ids: Collection[int]) -> int:
    """Return how many masks `exported_masks` gives."""
    return int(value(cursor, f"SELECT count(*) FROM ({_EXPORTED})", [list(dataset_ids)]))
