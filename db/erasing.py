"""Removing a data set, and finding the pictures that only removed data sets still name."""

from db.connection import Cursor
from db.rows import column, value

_PHOTOS_IN_USE = """
    SELECT photo_id FROM dataset_photos JOIN datasets USING (dataset_id)
    WHERE NOT removed AND kind <> 'segmenter'
"""
_REMOVED = "SELECT dataset_id FROM datasets WHERE removed"


def mark_removed(cursor: Cursor, dataset_id: int) -> int:
    """Hide a data set, and return how many of its photos other data sets keep."""
    cursor.execute("UPDATE datasets SET removed = true WHERE dataset_id = ?", [dataset_id])
    query = f"""
        SELECT count(DISTINCT photo_id) FROM dataset_photos
        WHERE dataset_id = ? AND photo_id IN ({_PHOTOS_IN_USE})
    """
    return int(value(cursor, query, [dataset_id]))


def unused_pictures(cursor: Cursor) -> list[str]:
    """Return the pictures of removed photos and masks that nothing else shares."""
    query = f"""
        SELECT picture FROM (
            SELECT picture, photo_id IN ({_PHOTOS_IN_USE}) AS used FROM photos
            UNION ALL
            SELECT picture, dataset_id NOT IN ({_REMOVED}) FROM masks
        ) WHERE picture IS NOT NULL GROUP BY picture HAVING NOT bool_or(used)
    """
    return column(cursor, query)


def forget_removed(cursor: Cursor) -> None:
    """Strip the rows of removed photos and masks to what old runs refer to."""
    cursor.execute(f"""
        UPDATE photos SET picture = NULL, signature = NULL
        WHERE picture IS NOT NULL AND photo_id NOT IN ({_PHOTOS_IN_USE});
        UPDATE masks SET picture = NULL WHERE picture IS NOT NULL AND dataset_id IN ({_REMOVED});
        DELETE FROM tags WHERE photo_id NOT IN ({_PHOTOS_IN_USE});
        DELETE FROM dataset_photos WHERE dataset_id IN ({_REMOVED})
    """)
