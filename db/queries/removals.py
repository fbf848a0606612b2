"""Removing data sets and photos.

A removal is one transaction, which also leaves a row in ``pending_removals``. That row goes once
the files are erased, so whoever finds it can finish an interrupted removal.
"""

from collections.abc import Collection

from ..connection import Cursor
from .catalogue import DatasetRecord
from .members import Place, drop_places, places
from .rows import column, value
from .runs import NO_DATASET

_PHOTOS_IN_USE = """
    SELECT photo_id FROM (
        SELECT dataset_id, photo_id FROM dataset_photos
        UNION ALL SELECT dataset_id, photo_id FROM former_photos
    ) JOIN datasets USING (dataset_id) WHERE NOT removed AND kind <> 'segmenter'
"""
_REMOVED = "SELECT dataset_id FROM datasets WHERE removed"
# A function's label map has no data set. It goes with its photo, or once no run has it.
_MASK_REMOVED = f"""(dataset_id IN ({_REMOVED}) OR dataset_id = {NO_DATASET} AND (
    photo_id NOT IN ({_PHOTOS_IN_USE}) OR mask_id NOT IN (SELECT mask_id FROM run_maps)
))"""


def remove_dataset(cursor: Cursor, dataset: DatasetRecord) -> int:
    """Remove a data set, and return how many of its photos other data sets keep."""
    old = places(cursor, dataset.dataset_id)
    _remember_scenes(cursor, dataset, old)
    drop_places(cursor, dataset.dataset_id, old)
    cursor.execute("UPDATE datasets SET removed = true WHERE dataset_id = ?", [dataset.dataset_id])
    cursor.execute("INSERT INTO pending_removals VALUES (?, NULL)", [dataset.name])
    forget_removed(cursor)
    return _count_in_use(cursor, old)


def remove_photos(cursor: Cursor, dataset: DatasetRecord, old: Collection[Place]) -> int:
    """Remove photos from a data set, with their masks and earlier versions there.

    Return how many of them other data sets keep.
    """
    _remember_scenes(cursor, dataset, old)
    drop_places(cursor, dataset.dataset_id, old)
    paths, photo_ids = [place.path for place in old], [place.photo_id for place in old]
    query = """
        DELETE FROM former_photos WHERE dataset_id = ?
        AND (path IN (SELECT unnest(?::VARCHAR[])) OR photo_id IN (SELECT unnest(?::INTEGER[])))
        RETURNING photo_id
    """
    versions = column(cursor, query, [dataset.dataset_id, paths, photo_ids])
    query = """
        UPDATE masks SET picture = NULL
        WHERE dataset_id = ? AND withdrawn AND photo_id IN (SELECT unnest(?::INTEGER[]))
    """
    cursor.execute(query, [dataset.dataset_id, versions])
    query = "INSERT INTO pending_removals SELECT ?, unnest(?::VARCHAR[])"
    cursor.execute(query, [dataset.name, paths])
    forget_removed(cursor)
    return _count_in_use(cursor, old)


def forget_removed(cursor: Cursor) -> None:
    """Strip the rows of removed photos and masks to what old runs refer to."""
    cursor.execute(f"""
        UPDATE photos SET picture = NULL, signature = NULL
        WHERE picture IS NOT NULL AND photo_id NOT IN ({_PHOTOS_IN_USE});
        UPDATE masks SET picture = NULL WHERE picture IS NOT NULL AND {_MASK_REMOVED};
        DELETE FROM run_pictures WHERE photo_id NOT IN ({_PHOTOS_IN_USE});
        DELETE FROM tags WHERE photo_id NOT IN ({_PHOTOS_IN_USE});
        DELETE FROM audits WHERE dataset_id IN ({_REMOVED});
        DELETE FROM audit_masks WHERE mask_id IN (SELECT mask_id FROM masks WHERE picture IS NULL);
        DELETE FROM audit_pairs
        WHERE photo_id NOT IN ({_PHOTOS_IN_USE}) OR other_id NOT IN ({_PHOTOS_IN_USE});
        DELETE FROM joined_photos WHERE photo_id NOT IN ({_PHOTOS_IN_USE});
        DELETE FROM dataset_photos WHERE dataset_id IN ({_REMOVED});
        DELETE FROM former_photos WHERE dataset_id IN ({_REMOVED})
    """)


def pending_removals(cursor: Cursor) -> list[tuple[str, str | None]]:
    """Return the data set of each unfinished removal, with the path if it is of one photo."""
    return cursor.execute("FROM pending_removals").fetchall()


def clear_pending(cursor: Cursor) -> None:
    """Note that every removal is finished."""
    cursor.execute("DELETE FROM pending_removals")


def pictures_in_use(cursor: Cursor) -> set[str]:
    """Return the key of every picture that a photo, a mask or an evaluation still needs."""
    query = f"""
        SELECT picture FROM photos WHERE photo_id IN ({_PHOTOS_IN_USE})
        UNION SELECT picture FROM run_pictures
        UNION SELECT picture FROM masks WHERE dataset_id NOT IN ({_REMOVED})
        UNION SELECT picture FROM evaluation_pictures
    """
    return set(filter(None, column(cursor, query)))


def _remember_scenes(cursor: Cursor, dataset: DatasetRecord, old: Collection[Place]) -> None:
    if dataset.kind == "generated":
        query = "INSERT INTO removed_scenes SELECT unnest(?::INTEGER[])"
        cursor.execute(query, [[place.photo_id for place in old]])


def _count_in_use(cursor: Cursor, old: Collection[Place]) -> int:
    query = f"SELECT count(*) FROM (SELECT unnest(?::INTEGER[]) INTERSECT ({_PHOTOS_IN_USE}))"
    return int(value(cursor, query, [[place.photo_id for place in old]]))
