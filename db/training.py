"""What training a model reads."""

from collections.abc import Sequence

from db.connection import Cursor


def photo_pictures(cursor: Cursor, photo_ids: Sequence[int]) -> dict[int, str | None]:
    """Return the key of each photo's stored picture."""
    query = "SELECT photo_id, picture FROM photos WHERE photo_id IN (SELECT unnest(?::INTEGER[]))"
    return dict(cursor.execute(query, [list(photo_ids)]).fetchall())
