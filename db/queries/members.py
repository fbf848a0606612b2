"""Which photos a data set holds, where they came from, and their splits and sequences."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..connection import Cursor
from .groups import mark_ungrouped
from .masks import withdraw_masks
from .rows import column, registered


class Place(NamedTuple):
    """A photo's place in a data set. A photo has several where the data set repeats its file.

    Attributes
    ----------
    path, name
        Its path inside the data set, and that path's stem.
    origin, file
        The folder, archive or annotation file that was imported, and the photo's own file.
    split
        ``train``, ``val`` or ``test``, where the data set has splits.
    sequence
        The name of its video, patient or site.
    """

    photo_id: int
    path: str
    name: str
    origin: str | None = None
    file: str | None = None
    split: str | None = None
    sequence: str | None = None


def places(cursor: Cursor, dataset_id: int) -> list[Place]:
    """Return the places of a data set's photos, in the order of their paths."""
    query = f"""
        SELECT {", ".join(Place._fields)} FROM dataset_photos WHERE dataset_id = ?
        ORDER BY path, photo_id
    """
    return [Place(*row) for row in cursor.execute(query, [dataset_id]).fetchall()]


def put_places(cursor: Cursor, dataset_id: int, new: Collection[Place]) -> None:
    """Add places to a data set, each instead of any with the same photo and path."""
    if new:
        _change(cursor, dataset_id, new, new)


def drop_places(cursor: Cursor, dataset_id: int, old: Collection[Place]) -> None:
    """Take places out of a data set.

    A photo that has none left loses its masks there. It stays stored, as a former photo of the data
    set, for the runs that pinned it.
    """
    if not old:
        return
    _change(cursor, dataset_id, old, [])
    with registered(cursor, "old", Place._fields, old):
        query = """
            INSERT INTO former_photos SELECT $1, photo_id, path FROM old
            WHERE photo_id NOT IN (SELECT photo_id FROM dataset_photos WHERE dataset_id = $1)
            RETURNING photo_id
        """
        withdraw_masks(cursor, dataset_id, column(cursor, query, [dataset_id]))


def datasets_holding(cursor: Cursor, photo_ids: Collection[int]) -> list[str]:
    """Return the names of the imported or generated data sets that hold any of some photos."""
    query = """
        SELECT DISTINCT datasets.name FROM dataset_photos JOIN datasets USING (dataset_id)
        WHERE kind IN ('imported', 'generated') AND photo_id IN (SELECT unnest(?::INTEGER[]))
    """
    return column(cursor, query, [list(photo_ids)])


def origins(cursor: Cursor) -> list[str]:
    """Return every folder and file that a data set's photos, masks or maps came from."""
    query = """
        SELECT origin FROM datasets WHERE NOT removed UNION SELECT origin FROM dataset_photos
    """
    return list(filter(None, column(cursor, query)))


def copy_groups(cursor: Cursor, photo_ids: Collection[int]) -> Mapping[int, str]:
    """Return the group of near-copies of each photo."""
    query = """
        SELECT photo_id, coalesce(copy_group, digest) FROM photos
        WHERE photo_id IN (SELECT unnest(?::INTEGER[]))
    """
    return dict(cursor.execute(query, [list(photo_ids)]).fetchall())


def shared_photos(cursor: Cursor, dataset_id: int, digests: Collection[str]) -> tuple[int, int]:
    """Return how many of a data set's photos are or were among `digests`, and how many it has."""
    query = """
        SELECT count(DISTINCT photo_id) FILTER (digest IN (SELECT unnest($2::VARCHAR[]))),
               count(DISTINCT photo_id) FILTER (present)
        FROM (
            SELECT dataset_id, photo_id, true AS present FROM dataset_photos
            UNION ALL SELECT dataset_id, photo_id, false FROM former_photos
        ) JOIN photos USING (photo_id) WHERE dataset_id = $1
    """
    [(shared, held)] = cursor.execute(query, [dataset_id, list(digests)]).fetchall()
    return shared, held


def _change(
    cursor: Cursor, dataset_id: int, old: Collection[Place], new: Collection[Place]
) -> None:
    """Delete and insert places, and keep the photos' split tags and groups in step."""
    with registered(cursor, "old", Place._fields, old):
        query = """
            DELETE FROM dataset_photos AS p USING old
            WHERE dataset_id = ? AND p.photo_id = old.photo_id AND p.path = old.path
            RETURNING photo_id, split, sequence
        """
        deleted = cursor.execute(query, [dataset_id]).fetchall()
    if new:
        with registered(cursor, "new", Place._fields, new):
            query = "INSERT INTO dataset_photos BY NAME SELECT *, ? AS dataset_id FROM new"
            cursor.execute(query, [dataset_id])
    added = [(place.photo_id, place.split, place.sequence) for place in new]
    if splits := {(photo_id, split) for photo_id, split, _ in deleted + added if split}:
        with registered(cursor, "changed", ["photo_id", "tag"], splits):
            cursor.execute("""
                DELETE FROM tags USING changed
                WHERE tags.photo_id = changed.photo_id AND tags.tag = changed.tag;
                INSERT INTO tags
                FROM changed INTERSECT SELECT photo_id, split FROM dataset_photos
            """)
    before, after = ({(row[0], row[2]) for row in rows if row[2]} for rows in (deleted, added))
    if before != after:
        mark_ungrouped(cursor, {photo_id for photo_id, _ in before ^ after})
