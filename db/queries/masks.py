"""Masks: their revisions, and which of a photo's masks takes precedence for a class."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..connection import Cursor
from .rows import column, registered

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class MaskRecord:
    """A mask as the database knows it."""

    picture: str | None
    """The key of its values among the pictures; None once its data set is removed."""
    legend: str
    looked_for: tuple[str, ...]
    """Sorted."""

    @property
    def revision(self) -> str:
        """A hash of the record, by which a workspace knows a mask that it exported."""
        text = json.dumps([self.picture, self.legend, self.looked_for])
        return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class NewMask:
    """A mask whose picture is stored, with the share of the frame of each class."""

    record: MaskRecord
    shares: Mapping[str, float]


_WINNERS = """
WITH chosen AS (
    SELECT dataset_id FROM datasets
    WHERE NOT removed AND kind <> 'segmenter'
      AND ($datasets::INTEGER[] IS NULL OR list_contains($datasets::INTEGER[], dataset_id))
), by_name AS (
    SELECT dataset_id,
           row_number() OVER (ORDER BY regexp_replace(name, ' [(][0-9]+[)]$', ''), origin, name)
               AS place
    FROM datasets
), sources AS MATERIALIZED (
    SELECT photo_id, mask_id, dataset_id, dataset, kind, looked_for, place,
           count(*) OVER (PARTITION BY photo_id) > 1 AS rivalled
    FROM current_masks JOIN by_name USING (dataset_id)
    WHERE (kind = 'labelled' OR dataset_id IN (FROM chosen))
      AND mask_id NOT IN (FROM left_out_masks)
      AND photo_id IN (SELECT photo_id FROM dataset_photos WHERE dataset_id IN (FROM chosen))
      AND ($photos::INTEGER[] IS NULL OR photo_id IN (SELECT unnest($photos::INTEGER[])))
), marking AS (
    SELECT mask_id, sum(share::DECIMAL(18, 9)) AS marked FROM mask_shares
    WHERE mask_id IN (SELECT mask_id FROM sources WHERE rivalled) GROUP BY mask_id
), candidates AS MATERIALIZED (
    SELECT sources.* EXCLUDE (looked_for), class, list_contains(looked_for, class) AS looked, share
    FROM sources CROSS JOIN (SELECT DISTINCT unnest($classes::VARCHAR[]) AS class)
    LEFT JOIN (FROM mask_shares WHERE class IN (SELECT unnest($classes::VARCHAR[])))
        USING (mask_id, class)
)
SELECT photo_id, class, mask_id, dataset_id, dataset, looked, coalesce(share, 0) AS share FROM (
    FROM candidates WHERE NOT rivalled
    UNION ALL
    SELECT candidates.* FROM candidates LEFT JOIN marking USING (mask_id) WHERE rivalled
    QUALIFY 1 = row_number() OVER (
        PARTITION BY photo_id, class
        ORDER BY looked DESC, share IS NULL,
                 CASE WHEN NOT looked THEN marked END DESC NULLS LAST,
                 CASE WHEN looked AND kind = 'labelled' THEN mask_id END DESC NULLS LAST, place
    )
)
ORDER BY photo_id, class
"""


def winning_masks(
    cursor: Cursor,
    classes: Collection[str],
    dataset_ids: Collection[int] | None = None,
    photo_ids: Collection[int] | None = None,
) -> pd.DataFrame:
    """Return the mask that takes precedence for each class, on each photo that has a mask.

    A source that looked for the class wins: labels made in the dashboard, the latest first, and
    then data sets by name. (Folders of one name go by their paths, since the order of import
    decides which is called "NAME (2)".) Where none looked, one that marks some of the class wins,
    and then the one that marks most of the frame. A segmenter's maps never win, nor does a mask
    that the owner has left out.

    `dataset_ids` narrows the photos and the imported masks; labels of those photos still count.
    The columns are photo_id, class, mask_id, dataset_id, dataset, looked (whether the mask looked
    for the class) and share (of the frame).
    """
    parameters = {
        "classes": list(classes),
        "datasets": None if dataset_ids is None else list(map(int, dataset_ids)),
        "photos": None if photo_ids is None else list(map(int, photo_ids)),
    }
    return cursor.execute(_WINNERS, parameters).df()


def mask_records(cursor: Cursor, mask_ids: Iterable[int]) -> dict[int, MaskRecord]:
    """Return the record of each mask id. Masks with one legend share one string."""
    query = """
        SELECT mask_id, picture, legend_id, looked_for FROM masks
        WHERE mask_id IN (SELECT unnest(?::INTEGER[]))
    """
    rows = cursor.execute(query, [list(set(map(int, mask_ids)))]).fetchall()
    query = "SELECT legend_id, legend FROM legends WHERE legend_id IN (SELECT unnest(?::INTEGER[]))"
    legends = dict(cursor.execute(query, [list({row[2] for row in rows})]).fetchall())
    return {
        mask_id: MaskRecord(picture, legends[legend_id], tuple(looked_for))
        for mask_id, picture, legend_id, looked_for in rows
    }


def current_mask_ids(
    cursor: Cursor, dataset_id: int, photo_ids: Iterable[int], annotator: int | None = None
) -> dict[int, int]:
    """Return the latest revision in a data set of each of the photos that has a mask there.

    With `annotator`, the masks are that annotator's segmentations without classes.
    """
    query = """
        SELECT photo_id, max(mask_id) FROM masks
        WHERE dataset_id = ? AND photo_id IN (SELECT unnest(?::INTEGER[]))
          AND annotator IS NOT DISTINCT FROM ?::INTEGER AND NOT withdrawn
        GROUP BY photo_id
    """
    parameters = [dataset_id, list(map(int, photo_ids)), annotator]
    return dict(cursor.execute(query, parameters).fetchall())


def has_segmentations(cursor: Cursor, dataset_id: int) -> bool:
    """Say whether a data set holds segmentations without classes."""
    query = "SELECT 1 FROM current_segmentations WHERE dataset_id = ? LIMIT 1"
    return bool(column(cursor, query, [dataset_id]))


def add_masks(
    cursor: Cursor, dataset_id: int, masks: Mapping[int, NewMask], annotator: int | None = None
) -> dict[int, int]:
    """Append a revision for each photo id whose mask differs from its latest in the data set.

    Return the id of each mask that was added, by photo id.
    """
    current = current_mask_ids(cursor, dataset_id, masks, annotator)
    stored = mask_records(cursor, current.values())
    changed = {
        photo_id: mask
        for photo_id, mask in masks.items()
        if photo_id not in current or stored[current[photo_id]] != mask.record
    }
    if not changed:
        return {}
    legend_ids = _legend_ids(cursor, sorted({mask.record.legend for mask in changed.values()}))
    mask_ids = column(cursor, "SELECT nextval('mask_ids') FROM range(?)", [len(changed)])
    rows, shares = [], []
    for mask_id, (photo_id, mask) in zip(mask_ids, changed.items(), strict=True):
        picture, legend_id = mask.record.picture, legend_ids[mask.record.legend]
        rows.append((mask_id, photo_id, picture, legend_id, list(mask.record.looked_for)))
        shares += [(mask_id, name, share) for name, share in mask.shares.items()]
    columns = ["mask_id", "photo_id", "picture", "legend_id", "looked_for"]
    with registered(cursor, "new", columns, rows):
        query = "INSERT INTO masks BY NAME SELECT *, ? AS dataset_id, ? AS annotator FROM new"
        cursor.execute(query, [dataset_id, annotator])
    with registered(cursor, "new", ["mask_id", "class", "share"], shares):
        cursor.execute("INSERT INTO mask_shares BY NAME FROM new")
    added = dict(zip(changed, mask_ids, strict=True))
    if redescribed := {
        current[photo_id]: mask_id
        for photo_id, mask_id in added.items()
        if photo_id in current
        and stored[current[photo_id]].picture == masks[photo_id].record.picture
    }:
        _keep_left_out(cursor, redescribed)
    return added


def _keep_left_out(cursor: Cursor, successors: Mapping[int, int]) -> None:
    """Leave out each left-out mask's next revision too, if it marks the same classes as much."""
    query = """
        INSERT INTO mask_choices (mask_id, choice)
        WITH marked AS (
            SELECT mask_id, list((class, share) ORDER BY class) FILTER (share > 0) AS classes
            FROM mask_shares WHERE mask_id IN (SELECT unnest($1::INTEGER[] || $2::INTEGER[]))
            GROUP BY mask_id
        )
        SELECT later, 'left out'
        FROM (SELECT unnest($1::INTEGER[]) AS earlier, unnest($2::INTEGER[]) AS later)
        LEFT JOIN marked AS a ON a.mask_id = earlier LEFT JOIN marked AS b ON b.mask_id = later
        WHERE earlier IN (FROM left_out_masks) AND a.classes IS NOT DISTINCT FROM b.classes
    """
    cursor.execute(query, [list(successors), list(successors.values())])


def set_segmentations(
    cursor: Cursor, dataset_id: int, segmentations: Mapping[int, Sequence[NewMask]]
) -> set[int]:
    """Make these each photo id's segmentations without classes. Return the photos that changed."""
    changed: set[int] = set()
    for annotator in range(1, max(map(len, segmentations.values()), default=0) + 1):
        drawn = {
            photo_id: masks[annotator - 1]
            for photo_id, masks in segmentations.items()
            if len(masks) >= annotator
        }
        changed.update(add_masks(cursor, dataset_id, drawn, annotator))
    if segmentations:
        query = """
            UPDATE masks SET withdrawn = true
            FROM (SELECT unnest(?::INTEGER[]) AS photo, unnest(?::INTEGER[]) AS annotators)
            WHERE dataset_id = ? AND photo_id = photo AND annotator > annotators AND NOT withdrawn
            RETURNING photo_id
        """
        counts = list(map(len, segmentations.values()))
        changed.update(column(cursor, query, [list(segmentations), counts, dataset_id]))
    return changed


def withdraw_masks(cursor: Cursor, dataset_id: int, photo_ids: Collection[int]) -> None:
    """Leave photos without a mask or segmentation in a data set. Runs keep those they pinned."""
    query = """
        UPDATE masks SET withdrawn = true
        WHERE dataset_id = ? AND photo_id IN (SELECT unnest(?::INTEGER[])) AND NOT withdrawn
    """
    cursor.execute(query, [dataset_id, list(photo_ids)])


def annotated_photo_ids(cursor: Cursor, dataset_id: int) -> set[int]:
    """Return the photos that have a mask or a segmentation in a data set."""
    query = "SELECT DISTINCT photo_id FROM current_annotations WHERE dataset_id = ?"
    return set(column(cursor, query, [dataset_id]))


def overruled_masks(cursor: Cursor, dataset_id: int) -> dict[str, int]:
    """Count a data set's masks that differ from those of other data sets, which come first by name.

    Only masks that looked for a common class count. The keys are the other data sets' names.
    """
    query = """
        SELECT other.dataset, count(*)
        FROM current_masks AS this JOIN current_masks AS other USING (photo_id, kind)
        WHERE this.dataset_id = ? AND other.dataset < this.dataset AND other.picture <> this.picture
          AND list_has_any(this.looked_for, other.looked_for)
        GROUP BY other.dataset ORDER BY other.dataset
    """
    return dict(cursor.execute(query, [dataset_id]).fetchall())


def revision_records(cursor: Cursor, digests: Collection[str]) -> list[tuple[str, int, MaskRecord]]:
    """Return (digest, data set id, record) for every mask that some photos have or have had."""
    query = """
        SELECT digest, dataset_id, mask_id FROM masks JOIN photos USING (photo_id)
        WHERE masks.picture IS NOT NULL AND digest IN (SELECT unnest(?::VARCHAR[]))
    """
    rows = cursor.execute(query, [list(digests)]).fetchall()
    records = mask_records(cursor, (mask_id for _, _, mask_id in rows))
    return [(digest, dataset_id, records[mask_id]) for digest, dataset_id, mask_id in rows]


def _legend_ids(cursor: Cursor, legends: Sequence[str]) -> dict[str, int]:
    query = "SELECT legend, legend_id FROM legends WHERE legend IN (SELECT unnest(?::VARCHAR[]))"
    known = dict(cursor.execute(query, [legends]).fetchall())
    if missing := [legend for legend in legends if legend not in known]:
        query = (
            "INSERT INTO legends (legend) SELECT unnest(?::VARCHAR[]) RETURNING legend, legend_id"
        )
        known.update(cursor.execute(query, [missing]).fetchall())
    return known
