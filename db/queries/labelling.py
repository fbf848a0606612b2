"""What the Label page asks: which photos are left, and how a photo's labels came to be."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..connection import Cursor
from .rows import column, records


@dataclass(frozen=True)
class Subject:
    """A photo to label, with its place in the first data set that has it."""

    photo_id: int
    picture: str
    path: str
    name: str
    dataset: str


@dataclass(frozen=True)
class Revision:
    """One state of a photo's labels."""

    mask_id: int
    dataset: str
    created: datetime
    looked_for: list[str]
    marked: list[str]


def queue(
    cursor: Cursor, dataset_ids: Sequence[int], unfinished: Sequence[str], shuffle: str
) -> list[int]:
    """Return the photos of the data sets in an order that is random, and fixed by `shuffle`.

    If `unfinished` names classes, only photos on which nobody has looked for one of those.
    """
    query = """
        WITH looked AS (
            SELECT photo_id, flatten(list(looked_for)) AS classes FROM current_masks
            WHERE kind <> 'segmenter' GROUP BY photo_id
        )
        SELECT photo_id FROM photos LEFT JOIN looked USING (photo_id)
        WHERE picture IS NOT NULL
          AND photo_id IN (
              SELECT photo_id FROM dataset_photos WHERE list_contains($1::INTEGER[], dataset_id)
          )
          AND (len($2::VARCHAR[]) = 0 OR NOT list_has_all(coalesce(classes, []), $2::VARCHAR[]))
        ORDER BY md5($3 || digest)
    """
    return column(cursor, query, [list(dataset_ids), list(unfinished), shuffle])


def subject(cursor: Cursor, photo_id: int) -> Subject | None:
    """Return a photo, unless it has been removed."""
    query = """
        SELECT photo_id, picture, path, dataset_photos.name, datasets.name AS dataset
        FROM photos JOIN dataset_photos USING (photo_id) JOIN datasets USING (dataset_id)
        WHERE photo_id = ? AND picture IS NOT NULL AND NOT removed
        ORDER BY kind IN ('labelled', 'segmenter'), dataset, path LIMIT 1
    """
    return next((Subject(**row) for row in records(cursor, query, [photo_id])), None)


def revisions(cursor: Cursor, photo_id: int, limit: int) -> list[Revision]:
    """Return the latest revisions of a photo's labels, by anyone, the newest first."""
    query = """
        SELECT mask_id, name AS dataset, masks.created, looked_for,
               coalesce(list(class ORDER BY class) FILTER (share > 0), []) AS marked
        FROM masks JOIN datasets USING (dataset_id) LEFT JOIN mask_shares USING (mask_id)
        WHERE photo_id = ? AND kind = 'labelled' AND NOT removed
        GROUP BY mask_id, name, masks.created, looked_for ORDER BY mask_id DESC LIMIT ?
    """
    return [Revision(**row) for row in records(cursor, query, [photo_id, limit])]
