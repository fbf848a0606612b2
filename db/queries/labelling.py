"""What the Label page asks: who labels, which photos are left, and each photo's revisions."""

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


@dataclass(frozen=True)
class LabellerRecord:
    """What is kept of a labeller: their data set, unless it was removed, and their last classes."""

    dataset_id: int | None = None
    classes: list[str] | None = None


def labeller_record(cursor: Cursor, name: str) -> LabellerRecord:
    """Return the record of the labeller `name`, which is empty for a new one."""
    query = """
        SELECT CASE WHEN NOT removed THEN dataset_id END AS dataset_id, classes
        FROM labellers LEFT JOIN datasets USING (dataset_id) WHERE labellers.name = ?
    """
    return LabellerRecord(**next(iter(records(cursor, query, [name])), {}))


def set_labeller_record(cursor: Cursor, name: str, record: LabellerRecord) -> None:
    """Store the record of the labeller `name`."""
    cursor.execute("DELETE FROM labellers WHERE name = ?", [name])
    query = "INSERT INTO labellers (name, dataset_id, classes) VALUES (?, ?, ?)"
    cursor.execute(query, [name, record.dataset_id, record.classes])


def queue(
    cursor: Cursor, dataset_ids: Sequence[int], unfinished: Sequence[str], shuffle: str
) -> list[int]:
    """Return the photos of the data sets in an order that is random, and fixed by `shuffle`.

    If `unfinished` names classes, only photos on which nobody has looked for one of those.
    """
    query = """
        WITH finished AS (
            SELECT photo_id FROM current_masks, (SELECT unnest($2::VARCHAR[]) AS class)
            WHERE kind <> 'segmenter' AND list_contains(looked_for, class)
            GROUP BY photo_id HAVING count(DISTINCT class) = list_unique($2::VARCHAR[])
        )
        SELECT photo_id FROM photos ANTI JOIN finished USING (photo_id)
        WHERE picture IS NOT NULL
          AND photo_id IN (
              SELECT photo_id FROM photo_names WHERE list_contains($1::INTEGER[], dataset_id)
              -- Labels made on the demo's scenes must not bring those among real photos.
              AND (kind <> 'labelled' OR photo_id NOT IN (FROM generated_photos))
          )
        ORDER BY md5($3 || digest)
    """
    return column(cursor, query, [list(dataset_ids), list(unfinished), shuffle])


def labelled_classes(cursor: Cursor, dataset_ids: Sequence[int]) -> list[str]:
    """Return the classes that were marked in the dashboard on the data sets' photos, most first."""
    query = """
        SELECT class FROM current_masks JOIN mask_shares USING (mask_id)
        WHERE kind = 'labelled' AND share > 0 AND photo_id IN (
            SELECT photo_id FROM dataset_photos WHERE list_contains($1::INTEGER[], dataset_id)
        )
        GROUP BY class ORDER BY count(*) DESC, class
    """
    return column(cursor, query, [list(dataset_ids)])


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
