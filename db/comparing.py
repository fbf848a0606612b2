"""What two runs have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

from db.connection import Cursor
from db.rows import records

if TYPE_CHECKING:
    import pandas as pd


def data_differences(cursor: Cursor, baseline_id: int, run_id: int) -> dict[str, int]:
    """Count the photos that two runs have `shared`, and that the second `added` or `dropped`.

    Among the shared ones, `remasked` have another mask for a class, and `remapped` another label
    map from an imported segmenter.
    """
    changed = """(
        SELECT count(DISTINCT photo_id) FROM {0} AS a JOIN {0} AS b USING (photo_id, {1})
        WHERE a.run_id = $1 AND b.run_id = $2 AND a.mask_id <> b.mask_id
    )"""
    query = f"""
        SELECT count(*) FILTER (a AND b) AS shared, count(*) FILTER (NOT a) AS added,
               count(*) FILTER (NOT b) AS dropped,
               {changed.format("run_masks", "class")} AS remasked,
               {changed.format("run_maps", "segmenter")} AS remapped
        FROM (
            SELECT bool_or(run_id = $1) AS a, bool_or(run_id = $2) AS b FROM run_photos
            WHERE run_id IN ($1, $2) GROUP BY photo_id
        )
    """
    return records(cursor, query, [baseline_id, run_id])[0]


def shared_photos(cursor: Cursor, baseline_id: int, run_id: int) -> pd.DataFrame:
    """Return the photo, dataset and photo_group of the photos in both runs, indexed by id.

    They are as the later run has them: new photos may have joined two groups meanwhile.
    """
    query = """
        SELECT photo_id, photo, dataset, photo_group FROM run_photos
        WHERE run_id = ? AND photo_id IN (SELECT photo_id FROM run_photos WHERE run_id = ?)
        ORDER BY photo_id
    """
    ids = sorted([baseline_id, run_id], reverse=True)
    return cursor.execute(query, ids).df().set_index("photo_id")
