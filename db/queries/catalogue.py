"""Data sets, and the photos in them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..connection import Cursor
from ..errors import WorkspaceError
from .rows import column, insert, records, registered, value

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["imported", "generated", "labelled", "segmenter"]


@dataclass(frozen=True)
class DatasetRecord:
    """A data set that has not been removed."""

    dataset_id: int
    name: str
    kind: Kind
    origin: str | None


@dataclass(frozen=True)
class DatasetSummary(DatasetRecord):
    """A data set with the counts of its photos and masks, and the classes that are marked."""

    format: str | None
    photos: int
    masks: int
    classes: list[str]
    created: datetime


@dataclass(frozen=True)
class NewPhoto:
    """A photo whose picture is stored."""

    digest: str
    picture: str
    width: int
    height: int
    exif_orientation: int
    signature: bytes
    white_level: int | None = None
    """The value that was taken for white, in a 16-bit file."""
    from_export: bool = False
    """Whether it was read from an export's copy of the file that has `digest`."""


@dataclass(frozen=True)
class PhotoRecord:
    """A photo that has not been erased. The size is that of the upright original."""

    photo_id: int
    picture: str
    size_wh: tuple[int, int]
    orientation: int
    white_level: int | None = None
    from_export: bool = False


def is_unused(cursor: Cursor) -> bool:
    """Say whether the workspace has never held a data set, and has no evaluation."""
    return not value(cursor, "SELECT EXISTS (FROM datasets) OR EXISTS (FROM evaluations)")


def has_photos(cursor: Cursor) -> bool:
    """Tell whether the workspace has any photo, generated or not."""
    return bool(value(cursor, "SELECT EXISTS (FROM photo_names)"))


def datasets(cursor: Cursor) -> dict[str, DatasetRecord]:
    """Return the data sets by name, in order."""
    query = "SELECT dataset_id, name, kind, origin FROM datasets WHERE NOT removed ORDER BY name"
    return {row["name"]: DatasetRecord(**row) for row in records(cursor, query)}


def dataset_named(cursor: Cursor, name: str) -> DatasetRecord:
    """Return the data set called `name`, or say which there are."""
    known = datasets(cursor)
    if name not in known:
        others = f"There are: {', '.join(known)}." if known else "Import one first."
        raise WorkspaceError(f"There is no data set called {name!r}. {others}")
    return known[name]


def default_datasets(cursor: Cursor) -> list[DatasetRecord]:
    """Return what is studied when no data set is named.

    That is the imported ones; else the labels that outlived theirs; else the demo's.
    """
    real = real_datasets(cursor)
    imported = [dataset for dataset in real if dataset.kind == "imported"]
    return imported or real or [d for d in datasets(cursor).values() if d.kind == "generated"]


def real_datasets(cursor: Cursor) -> list[DatasetRecord]:
    """Return the imported data sets, and the labels that alone hold some real photos."""
    query = """
        SELECT DISTINCT dataset_id FROM dataset_photos JOIN datasets USING (dataset_id)
        WHERE kind = 'labelled' AND photo_id NOT IN (
            SELECT photo_id FROM photo_names WHERE kind = 'imported' UNION FROM generated_photos
        )
    """
    known = datasets(cursor).values()
    alone = column(cursor, query) if any(d.kind == "labelled" for d in known) else []
    return [d for d in known if d.kind == "imported" or d.dataset_id in alone]


def ensure_dataset(
    cursor: Cursor, name: str, kind: Kind, format: str | None = None, origin: str | None = None
) -> int:
    """Return the id of the data set `name`, adding it if it is new."""
    if known := datasets(cursor).get(name):
        if known.kind != kind:
            raise WorkspaceError(
                f"{name!r} is the name of a data set of another kind ({known.kind}). "
                "Choose another name."
            )
        return known.dataset_id
    query = """
        INSERT INTO datasets (name, kind, format, origin) VALUES (?, ?, ?, ?) RETURNING dataset_id
    """
    return int(value(cursor, query, [name, kind, format, origin]))


def set_name(cursor: Cursor, dataset_id: int, name: str) -> None:
    """Rename a data set. Runs keep the name that it had."""
    taken = datasets(cursor).get(name)
    if taken and taken.dataset_id != dataset_id:
        raise WorkspaceError(f"There is already a data set called {name!r}.")
    cursor.execute("UPDATE datasets SET name = ? WHERE dataset_id = ?", [name, dataset_id])


def set_origin(cursor: Cursor, dataset_id: int, origin: str) -> None:
    """Note that a data set's files have moved."""
    cursor.execute("UPDATE datasets SET origin = ? WHERE dataset_id = ?", [origin, dataset_id])


def import_settings(cursor: Cursor, name: str) -> tuple[str | None, int | None]:
    """Return the pattern of sequences and the white level that the data set `name` has, if any."""
    query = "SELECT group_by, white_level FROM datasets WHERE name = ? AND NOT removed"
    return next(iter(cursor.execute(query, [name]).fetchall()), (None, None))


def set_import_settings(
    cursor: Cursor, dataset_id: int, group_by: str | None, white_level: int | None
) -> None:
    """Record what later imports into a data set go by."""
    query = "UPDATE datasets SET group_by = ?, white_level = ? WHERE dataset_id = ?"
    cursor.execute(query, [group_by, white_level, dataset_id])


def photo_records(cursor: Cursor) -> dict[str, PhotoRecord]:
    """Return every photo, by digest."""
    query = """
        SELECT digest, photo_id, picture, (width, height), exif_orientation, white_level,
               from_export
        FROM photos WHERE picture IS NOT NULL
    """
    return {digest: PhotoRecord(*rest) for digest, *rest in cursor.execute(query).fetchall()}


def photo_paths(cursor: Cursor, names: Iterable[str] = ()) -> dict[int, str]:
    """Return ``DATA SET/PATH`` by photo id, in the data sets `names`; by default in all."""
    query = """
        SELECT photo_id, min(datasets.name || '/' || path) AS place
        FROM dataset_photos JOIN datasets USING (dataset_id)
        WHERE NOT removed AND kind IN ('imported', 'generated')
          AND (len($1::VARCHAR[]) = 0 OR list_contains($1::VARCHAR[], datasets.name))
        GROUP BY photo_id ORDER BY place, photo_id
    """
    return dict(cursor.execute(query, [list(names)]).fetchall())


def photo_pictures(cursor: Cursor, photo_ids: Sequence[int]) -> dict[int, str | None]:
    """Return the key of each photo's stored picture."""
    query = "SELECT photo_id, picture FROM photos WHERE photo_id IN (SELECT unnest(?::INTEGER[]))"
    return dict(cursor.execute(query, [list(photo_ids)]).fetchall())


def photo_ids(cursor: Cursor, digests: Iterable[str]) -> dict[str, int]:
    """Return the id of each digest whose photo is in the workspace and not erased."""
    query = """
        SELECT digest, photo_id FROM photos
        WHERE picture IS NOT NULL AND digest IN (SELECT unnest(?::VARCHAR[]))
    """
    return dict(cursor.execute(query, [list(digests)]).fetchall())


def add_photos(cursor: Cursor, photos: Iterable[NewPhoto]) -> None:
    """Add the photos that are new, and renew those that were erased or have been read again.

    Earlier runs keep the picture that they read.
    """
    rows = {photo.digest: vars(photo).values() for photo in photos}
    if not rows:
        return
    with registered(cursor, "new", [field.name for field in fields(NewPhoto)], rows.values()):
        cursor.execute("""
            INSERT INTO run_pictures
            SELECT run_id, photo_id, photos.picture
            FROM photos JOIN new USING (digest) JOIN run_photos USING (photo_id)
            ANTI JOIN run_pictures USING (run_id, photo_id) WHERE photos.picture <> new.picture;
            UPDATE photos
            SET picture = new.picture, signature = new.signature, width = new.width,
                height = new.height, exif_orientation = new.exif_orientation,
                white_level = new.white_level, from_export = new.from_export,
                grouped = false, copy_group = NULL
            FROM new WHERE photos.digest = new.digest;
            INSERT INTO photos BY NAME
            SELECT *, digest AS photo_group FROM new ANTI JOIN photos USING (digest)
        """)


def add_members(cursor: Cursor, dataset_id: int, members: Sequence[tuple[int, str, str]]) -> int:
    """Put photos in a data set, each given as (photo id, path inside the data set, name).

    Return how many photos were not in it before.
    """
    import pandas as pd

    query = """
        SELECT photo_id, path, name FROM dataset_photos
        WHERE dataset_id = ? AND photo_id IN (SELECT unnest(?::INTEGER[]))
    """
    known = cursor.execute(query, [dataset_id, [member[0] for member in members]]).fetchall()
    new = sorted(set(members).difference(known))
    rows = pd.DataFrame(new, columns=["photo_id", "path", "name"])
    insert(cursor, "dataset_photos", rows.assign(dataset_id=dataset_id))
    return len({member[0] for member in new} - {member[0] for member in known})


_SUMMARIES = """
SELECT dataset_id, name, kind, format,
       (SELECT count(DISTINCT photo_id) FROM dataset_photos AS p
        WHERE p.dataset_id = d.dataset_id) AS photos,
       (SELECT count(DISTINCT photo_id) FROM masks AS m
        WHERE m.dataset_id = d.dataset_id AND NOT withdrawn) AS masks,
       (SELECT coalesce(list(DISTINCT class ORDER BY class), [])
        FROM current_masks AS m JOIN mask_shares USING (mask_id)
        WHERE m.dataset_id = d.dataset_id AND share > 0) AS classes,
       origin, date_trunc('second', created) AS created
FROM datasets AS d WHERE NOT removed ORDER BY name
"""


def dataset_summaries(cursor: Cursor) -> list[DatasetSummary]:
    """Return what each data set holds, in the order of their names."""
    return [DatasetSummary(**row) for row in records(cursor, _SUMMARIES)]


def imported_totals(cursor: Cursor) -> tuple[int, int]:
    """Return how many different photos are imported, and how many of them have a mask or label."""
    query = """
        SELECT count(*),
               count_if(photo_id IN (
                   SELECT photo_id FROM current_annotations WHERE kind <> 'segmenter'
               ))
        FROM (SELECT DISTINCT photo_id FROM photo_names WHERE kind = 'imported')
    """
    [(photos, masked)] = cursor.execute(query).fetchall()
    return photos, masked or 0


def class_counts(cursor: Cursor, dataset_id: int) -> pd.DataFrame:
    """Return, for each class marked in a data set, its photos and their mean share of the frame."""
    query = """
        SELECT class, count(*) AS photos, avg(share) AS share
        FROM current_masks JOIN mask_shares USING (mask_id)
        WHERE dataset_id = ? AND share > 0 GROUP BY class ORDER BY photos DESC, class
    """
    return cursor.execute(query, [dataset_id]).df()


class Member(NamedTuple):
    """A photo in a data set, with its current mask there, or else its first segmentation."""

    photo_id: int
    path: str
    picture: str | None
    mask_id: int | None


def members(
    cursor: Cursor, dataset_id: int, limit: int | None = None, offset: int = 0
) -> list[Member]:
    """Return a data set's photos, in the order of their paths."""
    query = """
        WITH page AS (
            SELECT photo_id, min(path) AS path FROM dataset_photos WHERE dataset_id = $1
            GROUP BY photo_id ORDER BY path, photo_id LIMIT $2 OFFSET $3
        )
        SELECT photo_id, path, photos.picture,
               coalesce(max(mask_id) FILTER (annotator IS NULL),
                        max(mask_id) FILTER (annotator = 1))
        FROM page JOIN photos USING (photo_id)
        LEFT JOIN (FROM masks WHERE dataset_id = $1 AND NOT withdrawn) USING (photo_id)
        GROUP BY ALL ORDER BY path, photo_id
    """
    return [Member(*row) for row in cursor.execute(query, [dataset_id, limit, offset]).fetchall()]
