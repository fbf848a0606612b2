"""Tags: words about a whole photo, such as "bluish cast"."""

from collections.abc import Iterable

from ..connection import Cursor
from .rows import column


def add_tags(cursor: Cursor, photo_ids: Iterable[int], tags: Iterable[str]) -> None:
    """Give each photo each tag, unless it has it."""
    query = """
        INSERT INTO tags
        FROM (SELECT unnest(?::INTEGER[])), (SELECT unnest(?::VARCHAR[])) EXCEPT FROM tags
    """
    cursor.execute(query, [list(photo_ids), list(tags)])


def copy_tags(cursor: Cursor, photo_id: int, to_photo_id: int) -> None:
    """Give a photo the tags of another."""
    add_tags(cursor, [to_photo_id], photo_tags(cursor, photo_id))


def remove_tag(cursor: Cursor, photo_id: int, tag: str) -> None:
    """Take a tag off a photo."""
    cursor.execute("DELETE FROM tags WHERE photo_id = ? AND tag = ?", [photo_id, tag])


def photo_tags(cursor: Cursor, photo_id: int) -> list[str]:
    """Return a photo's tags, in order."""
    return column(cursor, "SELECT tag FROM tags WHERE photo_id = ? ORDER BY tag", [photo_id])


def tag_counts(cursor: Cursor) -> dict[str, int]:
    """Return the number of photos with each tag, in the order of the tags."""
    return dict(cursor.execute("SELECT tag, count(*) FROM tags GROUP BY 1 ORDER BY 1").fetchall())
