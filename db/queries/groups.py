"""Groups of near-copies, and the test share."""

from collections.abc import Sequence

from ..connection import Cursor
from .rows import column, value

TEST_SHARE = 0.2


def any_ungrouped(cursor: Cursor) -> bool:
    """Say whether a photo has come in since the groups were found."""
    query = "SELECT count(*) FROM photos WHERE NOT grouped AND picture IS NOT NULL"
    return bool(value(cursor, query))


def signatures(cursor: Cursor) -> dict[str, bytes]:
    """Return the signature of every photo, in the order of their digests."""
    query = "SELECT digest, signature FROM photos WHERE picture IS NOT NULL ORDER BY digest"
    return dict(cursor.execute(query).fetchall())


def set_groups(cursor: Cursor, digests: Sequence[str], groups: Sequence[str]) -> None:
    """Store each photo's group, and settle whether new photos are in the test share.

    A new photo follows its group: it is held out if any of the group is. A group of new photos
    goes by the last digits of its name, which is a digest.
    """
    import pandas as pd

    cursor.register("found", pd.DataFrame({"digest": digests, "photo_group": groups}))
    cursor.execute("""
        UPDATE photos SET photo_group = found.photo_group, grouped = true FROM found
        WHERE photos.digest = found.digest
          AND (NOT grouped OR photos.photo_group <> found.photo_group)
    """)
    cursor.unregister("found")
    query = """
        UPDATE photos
        SET held_out = coalesce(inherited, ('0x' || right(photo_group, 4))::INTEGER < ? * 65536)
        FROM (SELECT photo_group AS name, bool_or(held_out) AS inherited FROM photos GROUP BY name)
        WHERE photo_group = name AND grouped AND held_out IS NULL
    """
    cursor.execute(query, [TEST_SHARE])


def training_photo_ids(cursor: Cursor) -> list[int]:
    """Return the photos that tuning and training may see: none of their group is held out."""
    query = """
        SELECT photo_id FROM photos
        WHERE grouped AND picture IS NOT NULL
          AND photo_group NOT IN (SELECT photo_group FROM photos WHERE held_out)
        ORDER BY digest
    """
    return column(cursor, query)


def held_out_photo_ids(cursor: Cursor) -> list[int]:
    """Return the photos of the test share."""
    query = "SELECT photo_id FROM photos WHERE held_out AND picture IS NOT NULL ORDER BY digest"
    return column(cursor, query)
