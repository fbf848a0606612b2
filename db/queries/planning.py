"""What a new run, or the playground, could read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..connection import Cursor
from .rows import records

if TYPE_CHECKING:
    import pandas as pd


def candidate_photos(
    cursor: Cursor,
    dataset_ids: Sequence[int],
    tags: Sequence[str] = (),
    orientation: str | None = None,
) -> pd.DataFrame:
    """Return each photo of the data sets once, if it has all `tags` and the `orientation`.

    A photo whose masks have all been left out is not among them.
    The columns are photo_id, photo, dataset (the first by name), orientation, tags, photo_group.
    """
    query = """
        WITH named AS (
            SELECT photo_id, arg_min(photo, dataset) AS photo, min(dataset) AS dataset
            FROM photo_names WHERE list_contains($datasets::INTEGER[], dataset_id)
            -- Labels made on the demo's scenes must not bring those into a real run.
            AND (kind <> 'labelled' OR photo_id NOT IN (FROM generated_photos))
            GROUP BY photo_id
        ), tagged AS (
            SELECT photo_id, list(DISTINCT tag ORDER BY tag) AS tags FROM tags GROUP BY photo_id
        ), left_out AS (
            SELECT photo_id FROM current_masks
            WHERE kind = 'labelled' OR list_contains($datasets::INTEGER[], dataset_id)
            GROUP BY photo_id HAVING bool_and(mask_id IN (FROM left_out_masks))
        ), described AS (
            SELECT photo_id, photo, dataset, photo_group, coalesce(tags, []) AS tags,
                   CASE sign(width - height)
                       WHEN 1 THEN 'landscape' WHEN -1 THEN 'portrait' ELSE 'square'
                   END AS orientation
            FROM named JOIN photos USING (photo_id) LEFT JOIN tagged USING (photo_id)
            WHERE grouped AND picture IS NOT NULL AND photo_id NOT IN (FROM left_out)
        )
        FROM described
        WHERE list_has_all(tags, $tags::VARCHAR[]) AND orientation = coalesce($shape, orientation)
        ORDER BY photo_id
    """
    parameters = {"datasets": list(dataset_ids), "tags": list(tags), "shape": orientation}
    return cursor.execute(query, parameters).df()


def class_photo_counts(cursor: Cursor, dataset_ids: Sequence[int]) -> dict[str, int]:
    """Return each class that the data sets' masks and labels know, with its photos; most first."""
    query = """
        SELECT class, count(DISTINCT photo_id) FILTER (share > 0) AS photos
        FROM current_masks JOIN mask_shares USING (mask_id)
        WHERE (kind = 'labelled' OR list_contains($1::INTEGER[], dataset_id)) AND photo_id IN (
            SELECT photo_id FROM dataset_photos WHERE list_contains($1::INTEGER[], dataset_id)
        )
        GROUP BY class ORDER BY photos DESC, class
    """
    return dict(cursor.execute(query, [list(dataset_ids)]).fetchall())


def segmenter_maps(cursor: Cursor) -> pd.DataFrame:
    """Return the photo_id, segmenter and mask_id of every imported segmenter's label maps."""
    query = "SELECT photo_id, dataset AS segmenter, mask_id FROM current_masks WHERE kind = $1"
    return cursor.execute(query, ["segmenter"]).df()


def masks_of_photos(cursor: Cursor, digests: Sequence[str]) -> pd.DataFrame:
    """Return the digest, photo_id and mask_id (NULL for none) of every stored mask revision."""
    query = """
        SELECT digest, photo_id, mask_id
        FROM photos LEFT JOIN (FROM masks WHERE picture IS NOT NULL) USING (photo_id)
        WHERE photos.picture IS NOT NULL AND digest IN (SELECT unnest(?::VARCHAR[]))
    """
    return cursor.execute(query, [list(digests)]).df()


def sample_sizes(cursor: Cursor, masks: pd.DataFrame, min_share: float) -> dict[str, int]:
    """Count, for each class, the rows of `masks` (class, mask_id) that have `min_share` of it."""
    cursor.register("planned", masks)
    query = """
        SELECT class, count(*) FROM planned JOIN mask_shares USING (mask_id, class)
        WHERE share > 0 AND share >= ? GROUP BY class
    """
    return dict(cursor.execute(query, [min_share]).fetchall()) if len(masks) else {}


def playground_photos(
    cursor: Cursor, class_name: str, search: str, also: str, limit: int
) -> list[dict[str, Any]]:
    """Return some photos of the workspace with `search` in their name, and the class marked.

    An empty class stands for any photo. The photo whose id reads `also` is among them, with or
    without the class.
    """
    query = """
        SELECT * FROM (
            SELECT photo_id, arg_min(photo, dataset) AS photo, min(dataset) AS dataset, picture,
                   photo_id IN (FROM generated_photos) AND NOT bool_or(kind = 'imported')
                       AS generated
            FROM photo_names JOIN photos USING (photo_id)
            WHERE picture IS NOT NULL AND kind <> 'segmenter' AND contains(lower(photo), lower($2))
              AND ($1 = '' OR photo_id::VARCHAR = $3 OR photo_id IN (
                  SELECT photo_id FROM current_masks JOIN mask_shares USING (mask_id)
                  WHERE class = $1 AND share >= 0.01 AND kind <> 'segmenter'
              ))
            GROUP BY photo_id, picture
            ORDER BY photo_id::VARCHAR = $3 DESC, generated, picture, photo_id LIMIT $4
        ) ORDER BY generated, dataset, photo, photo_id
    """
    return records(cursor, query, [class_name, search, also, limit])
