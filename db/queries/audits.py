"""What audits found, and the owner's choices about masks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..connection import Cursor
from .groups import held_out_photo_ids
from .rows import column, insert, records

if TYPE_CHECKING:
    import pandas as pd

Choice = Literal["fine", "left out"]
FINE: Choice = "fine"
LEFT_OUT: Choice = "left out"


class AuditedPhoto(NamedTuple):
    """A photo of a data set, with its groups and its current mask there, if any."""

    photo_id: int
    picture: str
    path: str
    signature: bytes
    sequence: str | None
    group: str
    copy_group: str
    mask_id: int | None


@dataclass(frozen=True)
class AuditRecord:
    """The latest audit of a data set.

    `unseen` counts the masks that came or changed since, and `added` the photos that it has more.
    """

    dataset_id: int
    dataset: str
    generated: bool
    photos: int
    skill: float | None
    message: str | None
    notes: list[str]
    created: datetime
    unseen: int
    added: int


def audited_photos(cursor: Cursor, dataset_id: int) -> list[AuditedPhoto]:
    """Return a data set's photos, in the order of their digests."""
    query = """
        SELECT photo_id, photos.picture, path, signature, sequence, photo_group,
               coalesce(copy_group, digest), mask_id
        FROM (
            SELECT photo_id, min(path) AS path, min(sequence) AS sequence
            FROM dataset_photos WHERE dataset_id = $1 GROUP BY photo_id
        ) JOIN photos USING (photo_id)
        LEFT JOIN (FROM current_masks WHERE dataset_id = $1) USING (photo_id)
        WHERE photos.picture IS NOT NULL ORDER BY digest
    """
    return [AuditedPhoto(*row) for row in cursor.execute(query, [dataset_id]).fetchall()]


def marked_classes(cursor: Cursor, mask_ids: Collection[int]) -> dict[int, list[str]]:
    """Return the classes that each mask has any of. A mask without any has no entry."""
    query = """
        SELECT mask_id, list(class) FROM mask_shares
        WHERE share > 0 AND mask_id IN (SELECT unnest(?::INTEGER[])) GROUP BY mask_id
    """
    return dict(cursor.execute(query, [list(mask_ids)]).fetchall())


def set_audit(
    cursor: Cursor,
    dataset_id: int,
    masks: pd.DataFrame,
    *,
    photos: int,
    skill: float | None,
    message: str | None,
    notes: Sequence[str],
) -> None:
    """Replace a data set's audit. `masks` has the columns of ``audit_masks``."""
    cursor.execute("DELETE FROM audits WHERE dataset_id = ?", [dataset_id])
    query = (
        "DELETE FROM audit_masks WHERE mask_id IN (SELECT mask_id FROM masks WHERE dataset_id = ?)"
    )
    cursor.execute(query, [dataset_id])
    query = "INSERT INTO audits (dataset_id, photos, skill, message, notes) VALUES (?, ?, ?, ?, ?)"
    cursor.execute(query, [dataset_id, photos, skill, message, list(notes)])
    insert(cursor, "audit_masks", masks)


def set_pairs(cursor: Cursor, photo_ids: Collection[int], pairs: pd.DataFrame) -> None:
    """Replace the pairs among some photos. `pairs` has the columns of ``audit_pairs``."""
    query = """
        DELETE FROM audit_pairs WHERE photo_id IN (SELECT unnest($1::INTEGER[]))
        AND other_id IN (SELECT unnest($1::INTEGER[]))
    """
    cursor.execute(query, [list(photo_ids)])
    insert(cursor, "audit_pairs", pairs)


def audits(cursor: Cursor) -> dict[int, AuditRecord]:
    """Return the audit of each data set that has one, by its id, in the order of their names."""
    query = """
        SELECT dataset_id, name AS dataset, kind = 'generated' AS generated, photos, skill, message,
               notes, a.created,
               (SELECT count(*) FROM current_masks AS m
                WHERE m.dataset_id = a.dataset_id AND CASE WHEN message IS NULL
                    THEN mask_id NOT IN (SELECT mask_id FROM audit_masks)
                    ELSE m.created > a.created END) AS unseen,
               greatest(0, (SELECT count(DISTINCT photo_id) FROM dataset_photos AS p
                            WHERE p.dataset_id = a.dataset_id) - photos) AS added
        FROM audits AS a JOIN datasets USING (dataset_id) WHERE NOT removed ORDER BY name
    """
    return {row["dataset_id"]: AuditRecord(**row) for row in records(cursor, query)}


def suspects(cursor: Cursor, dataset_ids: Collection[int]) -> pd.DataFrame:
    """Return the rows of ``results.suspects`` for some data sets, the most suspect first."""
    query = """
        FROM results.suspects WHERE mask_id IN (
            SELECT mask_id FROM masks WHERE list_contains(?::INTEGER[], dataset_id)
        ) ORDER BY score DESC, dataset, photo, photo_id
    """
    return cursor.execute(query, [list(dataset_ids)]).df().astype({"choice": "str"})


def mask_details(cursor: Cursor, mask_ids: Collection[int]) -> dict[int, dict[str, Any]]:
    """Return what showing each mask needs: dataset_id, looked_for, place and relabelled."""
    query = """
        SELECT mask_id, dataset_id, looked_for, place, EXISTS (
            FROM current_masks AS label
            WHERE kind = 'labelled' AND label.photo_id = m.photo_id AND label.mask_id > m.mask_id
        ) AS relabelled
        FROM masks AS m LEFT JOIN audit_masks USING (mask_id)
        WHERE mask_id IN (SELECT unnest(?::INTEGER[]))
    """
    return {row["mask_id"]: row for row in records(cursor, query, [list(map(int, mask_ids))])}


def set_choice(cursor: Cursor, mask_ids: Collection[int], choice: Choice | None) -> None:
    """Mark masks as fine or as left out, or with None undo either."""
    ids = sorted(set(map(int, mask_ids)))
    cursor.execute("DELETE FROM mask_choices WHERE mask_id IN (SELECT unnest(?::INTEGER[]))", [ids])
    if choice:
        query = "INSERT INTO mask_choices (mask_id, choice) SELECT unnest(?::INTEGER[]), ?"
        cursor.execute(query, [ids, choice])


def choices(cursor: Cursor, dataset_ids: Collection[int]) -> pd.DataFrame:
    """Return the current masks that have a choice, ranked or not, the latest choice first."""
    query = """
        SELECT current_masks.dataset, photo, score, reason, choice, photo_id, mask_id
        FROM mask_choices JOIN current_masks USING (mask_id)
        JOIN photo_names USING (dataset_id, photo_id) LEFT JOIN audit_masks USING (mask_id)
        WHERE list_contains(?::INTEGER[], dataset_id) ORDER BY mask_choices.created DESC, photo
    """
    return cursor.execute(query, [list(dataset_ids)]).df()


def masks_named(cursor: Cursor, dataset_ids: Collection[int], name: str) -> list[tuple[int, str]]:
    """Return the id and ``DATA SET/PATH`` of each current mask whose photo goes by `name`.

    That is its file's stem, its path in the data set, or ``DATA SET/PATH``.
    """
    query = """
        SELECT mask_id, min(dataset || '/' || path) AS place
        FROM current_masks JOIN dataset_photos USING (dataset_id, photo_id)
        WHERE list_contains($1::INTEGER[], dataset_id)
          AND $2 IN (dataset_photos.name, path, dataset || '/' || path)
        GROUP BY mask_id ORDER BY place
    """
    return cursor.execute(query, [list(dataset_ids), name]).fetchall()


def related_photos(cursor: Cursor) -> list[list[int]]:
    """Return the two photo ids of each pair whose photos are both still in a data set."""
    query = """
        SELECT [photo_id, other_id] FROM audit_pairs
        WHERE photo_id IN (SELECT photo_id FROM photo_names)
          AND other_id IN (SELECT photo_id FROM photo_names)
    """
    return column(cursor, query)


_LEAKS = """
WITH tagged AS (
    SELECT photo_id, min(tag) AS tag FROM tags WHERE tag IN ('train', 'val', 'test') GROUP BY 1
), sides AS (
    SELECT photo_id, dataset_id, datasets.name AS dataset, min(p.name) AS photo, photo_group,
           coalesce(split, tag, CASE WHEN photo_id IN (SELECT unnest($2::INTEGER[]))
                                THEN 'held out' ELSE 'not held out' END) AS side
    FROM dataset_photos AS p JOIN datasets USING (dataset_id) JOIN photos USING (photo_id)
    LEFT JOIN tagged USING (photo_id) SEMI JOIN audits USING (dataset_id)
    WHERE NOT removed GROUP BY photo_id, dataset_id, datasets.name, photo_group, side
), pairs AS (
    FROM audit_pairs UNION ALL SELECT DISTINCT photo_id, photo_id, 'same file' FROM sides
)
SELECT a.dataset, a.photo, a.side AS split, b.dataset AS other_dataset, b.photo AS other_photo,
       b.side AS other_split, kind, a.photo_group = b.photo_group AS grouped,
       pairs.photo_id, other_id
FROM pairs JOIN sides AS a USING (photo_id) JOIN sides AS b ON b.photo_id = other_id
WHERE (list_contains($1::INTEGER[], a.dataset_id) OR list_contains($1::INTEGER[], b.dataset_id))
  AND CASE WHEN pairs.photo_id = other_id THEN a.side < b.side
           ELSE a.side <> b.side OR NOT EXISTS (
               FROM sides AS c JOIN sides AS d USING (dataset_id)
               WHERE c.photo_id = pairs.photo_id AND d.photo_id = other_id
           ) END
QUALIFY 1 = row_number() OVER (
    PARTITION BY pairs.photo_id, other_id ORDER BY a.dataset <> b.dataset, a.dataset, b.dataset,
    a.side, b.side
)
ORDER BY a.dataset, a.photo, b.dataset, b.photo, pairs.photo_id, other_id
"""


def leaks(cursor: Cursor, dataset_ids: Collection[int]) -> pd.DataFrame:
    """Return the related photos that lie in different splits, or in different data sets.

    A photo's split is its data set's, else its tag ``train``, ``val`` or ``test``, else whether
    the workspace holds it out. At least one of each pair is in `dataset_ids`.

    The columns are dataset, photo, split, the same three with ``other_``, kind, grouped (whether
    the two are in one group), photo_id and other_id.
    """
    return cursor.execute(_LEAKS, [list(dataset_ids), held_out_photo_ids(cursor)]).df()


def splits(cursor: Cursor, dataset_id: int) -> list[str]:
    """Return those of ``train``, ``val`` and ``test`` that a data set has masks in, in order."""
    query = """
        SELECT DISTINCT tag FROM tags JOIN current_masks USING (photo_id) WHERE dataset_id = ?
    """
    tags = column(cursor, query, [dataset_id])
    return [name for name in ("train", "val", "test") if name in tags]


def left_out_ids(cursor: Cursor) -> set[int]:
    """Return the ids of the masks that the owner has left out."""
    return set(column(cursor, "FROM left_out_masks"))
