"""Groups of photos that must stay together, and the test split.

A photo's group joins its near-copies, its sequence (``import --group-by``), and the photos that a
user joined it with. Whatever learns something that it keeps, such as a model or tuned parameters,
takes its photos from `training_photo_ids`, and is judged on `held_out_photo_ids`.
"""

from collections.abc import Collection, Mapping

from ..connection import Cursor
from .rows import column, registered, value

TEST_FRACTION = 0.2


def _is_drawn(digest: str) -> str:
    """Return SQL that is true for `TEST_FRACTION` of all hexadecimal digests."""
    return f"('0x' || right({digest}, 4))::INTEGER < {TEST_FRACTION} * 65536"


_TEST_SPLIT = f"""
WITH members AS (
    SELECT dataset_id, photo_id, split, sequence,
           EXISTS (
               FROM current_annotations AS a
               WHERE a.dataset_id = m.dataset_id AND a.photo_id = m.photo_id
           ) AS annotated
    FROM dataset_photos AS m WHERE split IS NOT NULL OR sequence IS NOT NULL
), judged_on AS (
    SELECT dataset_id, CASE
        WHEN bool_or(split = 'test' AND annotated) THEN 'test'
        WHEN bool_or(split = 'val' AND annotated) AND bool_or(split = 'train') THEN 'val'
    END AS test_split
    FROM members GROUP BY dataset_id
), sequences AS (
    -- Even of very few sequences, one is held out and one is not.
    SELECT dataset_id, sequence, row_number() OVER lots < count(*) OVER (PARTITION BY dataset_id)
           AND (row_number() OVER lots = 1 OR {_is_drawn("md5(sequence)")}) AS drawn
    FROM (
        SELECT DISTINCT dataset_id, sequence FROM members
        WHERE sequence IS NOT NULL AND split IS DISTINCT FROM 'test'
    )
    WINDOW lots AS (PARTITION BY dataset_id ORDER BY right(md5(sequence), 4), sequence)
), declared AS (
    SELECT photo_id, bool_or(coalesce(split = test_split, drawn)) AS in_test
    FROM members JOIN judged_on USING (dataset_id) LEFT JOIN sequences USING (dataset_id, sequence)
    GROUP BY photo_id
), placed AS (
    SELECT photo_id, digest, photo_group, grouped AND picture IS NOT NULL AS usable,
           photo_id IN (SELECT photo_id FROM tags WHERE tag = 'test')
           OR coalesce(in_test, held_out, false) AS in_test
    FROM photos SEMI JOIN dataset_photos USING (photo_id) LEFT JOIN declared USING (photo_id)
)
"""


def held_out_photo_ids(cursor: Cursor) -> list[int]:
    """Return the photos of the test split, in the order of their digests.

    A photo tagged ``test`` is always in it. For any other, the first of these that applies decides:

    1. Its data set's own splits, where those have annotated photos to test on: the ``test`` split,
       or else a ``val`` split that stands beside a ``train`` split.
    2. Its sequence: about a fifth of a data set's sequences are held out, by a hash of their names.
    3. Its near-copies: about a fifth of such groups are held out, by a hash of their content.
    """
    query = "SELECT photo_id FROM placed WHERE usable AND in_test ORDER BY digest"
    return column(cursor, _TEST_SPLIT + query)


def training_photo_ids(cursor: Cursor) -> list[int]:
    """Return the photos whose group has none in the test split, in the order of their digests."""
    query = """
        SELECT photo_id FROM placed
        WHERE usable AND photo_group NOT IN (SELECT photo_group FROM placed WHERE in_test)
        ORDER BY digest
    """
    return column(cursor, _TEST_SPLIT + query)


def any_ungrouped(cursor: Cursor) -> bool:
    """Say whether a photo or a declared group has changed since the groups were found."""
    query = "SELECT count(*) FROM photos WHERE NOT grouped AND picture IS NOT NULL"
    return bool(value(cursor, query))


def signatures_to_compare(cursor: Cursor) -> dict[str, bytes]:
    """Return every photo's signature by digest, in order; nothing if all have been compared."""
    query = """
        SELECT digest, signature FROM photos WHERE picture IS NOT NULL
        AND EXISTS (FROM photos WHERE picture IS NOT NULL AND copy_group IS NULL) ORDER BY digest
    """
    return dict(cursor.execute(query).fetchall())


def set_copy_groups(cursor: Cursor, copy_groups: Mapping[str, str]) -> None:
    """Store the group of near-copies of each digest, and draw new photos' lots for the test split.

    A new photo is held out if any of its near-copies is. A group of new photos goes by the last
    digits of its name, which is a digest. A photo's lot never changes.
    """
    with registered(cursor, "found", ["digest", "name"], copy_groups.items()):
        cursor.execute("""
            UPDATE photos SET copy_group = name FROM found
            WHERE photos.digest = found.digest AND copy_group IS DISTINCT FROM name
        """)
    cursor.execute(f"""
        UPDATE photos SET held_out = coalesce(inherited, {_is_drawn("copy_group")})
        FROM (SELECT copy_group AS name, bool_or(held_out) AS inherited FROM photos GROUP BY name)
        WHERE copy_group = name AND held_out IS NULL
    """)


def declared_links(cursor: Cursor) -> list[list[str]]:
    """Return, for each declared group, the groups of near-copies that its photos are in."""
    query = """
        SELECT list(DISTINCT copy_group) FROM declared_groups JOIN photos USING (photo_id)
        WHERE copy_group IS NOT NULL GROUP BY name
    """
    return column(cursor, query)


def set_groups(cursor: Cursor, merged: Mapping[str, str]) -> None:
    """Give each photo the group that `merged` maps its group of near-copies to, or else that."""
    with registered(cursor, "merged", ["copy_group", "name"], merged.items()):
        cursor.execute("""
            UPDATE photos SET photo_group = found.name, grouped = true FROM (
                SELECT photo_id, coalesce(name::VARCHAR, photos.copy_group) AS name
                FROM photos LEFT JOIN merged ON photos.copy_group = merged.copy_group::VARCHAR
                WHERE photos.copy_group IS NOT NULL
            ) AS found
            WHERE photos.photo_id = found.photo_id AND (NOT grouped OR photo_group <> found.name)
        """)


def mark_ungrouped(cursor: Cursor, photo_ids: Collection[int]) -> None:
    """Note that the declared groups of some photos have changed."""
    query = "UPDATE photos SET grouped = false WHERE photo_id IN (SELECT unnest(?::INTEGER[]))"
    cursor.execute(query, [list(photo_ids)])


def add_join(cursor: Cursor, photo_ids: Collection[int]) -> int:
    """Declare that some photos belong in one group, and return the id that undoes it."""
    join_id = int(value(cursor, "SELECT nextval('join_ids')"))
    query = "INSERT INTO joined_photos (join_id, photo_id) SELECT ?, unnest(?::INTEGER[])"
    cursor.execute(query, [join_id, sorted(set(photo_ids))])
    mark_ungrouped(cursor, photo_ids)
    return join_id


def delete_join(cursor: Cursor, join_id: int) -> None:
    """Undo `add_join`."""
    query = "DELETE FROM joined_photos WHERE join_id = ? RETURNING photo_id"
    mark_ungrouped(cursor, column(cursor, query, [join_id]))


def joins(cursor: Cursor) -> dict[int, list[int]]:
    """Return the photo ids of each join, the oldest join first."""
    query = "SELECT join_id, list(photo_id ORDER BY photo_id) FROM joined_photos GROUP BY 1"
    return dict(sorted(cursor.execute(query).fetchall()))


def count_straddling(cursor: Cursor, dataset_id: int) -> int:
    """Return how many photos of a data set's ``train`` split share a group with a test photo."""
    query = """
        SELECT count(DISTINCT photo_id) FROM dataset_photos JOIN placed USING (photo_id)
        WHERE dataset_id = ? AND split = 'train' AND photo_group IN (
            SELECT photo_group FROM dataset_photos JOIN placed USING (photo_id)
            WHERE in_test AND split <> 'train'
        )
    """
    return int(value(cursor, _TEST_SPLIT + query, [dataset_id]))
