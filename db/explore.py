"""What the Runs page and the playground ask."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from db.connection import Cursor
from db.rows import records

if TYPE_CHECKING:
    import pandas as pd


def has_erased_masks(cursor: Cursor, run_id: int) -> bool:
    """Tell whether a mask or a label map that a run read has been erased with its data set."""
    query = """
        SELECT mask_id FROM (FROM run_masks UNION ALL FROM run_maps) JOIN masks USING (mask_id)
        WHERE run_id = ? AND picture IS NULL LIMIT 1
    """
    return bool(records(cursor, query, [run_id]))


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
                   bool_and(kind = 'generated') AS generated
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
