"""How a run's data differ from another run's, or from the workspace's as they are now."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..connection import Cursor
from .rows import records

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


@dataclass(frozen=True)
class Changes:
    """How many photos have been added, given a new mask, or removed since a run was queued."""

    added: int
    remasked: int
    removed: int
    left_out: int = 0

    def summary(self) -> str:
        """Return the changes in words; nothing if there are none."""
        counts = {"added": self.added, "given a new mask": self.remasked, "removed": self.removed}
        counts["left out"] = self.left_out
        return ", ".join(f"{n:,} photo{'s' * (n > 1)} {what}" for what, n in counts.items() if n)


def changes_since(cursor: Cursor, run_id: int) -> Changes:
    """Tell how the data have moved on since a run pinned them."""
    query = """
        WITH pinned AS (SELECT photo_id FROM run_photos WHERE run_id = $1),
        present AS (
            SELECT photo_id FROM photo_names WHERE kind <> 'segmenter' AND (
                kind <> 'labelled' OR photo_id NOT IN (SELECT photo_id FROM former_photos)
            )
        ),
        masked AS (
            SELECT DISTINCT photo_id FROM current_masks, runs
            WHERE run_id = $1 AND current_masks.created > runs.created AND (
                list_contains(runs.datasets, dataset)
                OR kind = 'labelled' AND photo_id IN (FROM pinned)
            )
        )
        SELECT (SELECT count(*) FROM masked ANTI JOIN pinned USING (photo_id)) AS added,
               (SELECT count(*) FROM masked SEMI JOIN pinned USING (photo_id)) AS remasked,
               (SELECT count(*) FROM pinned ANTI JOIN present USING (photo_id)) AS removed,
               (SELECT count(DISTINCT photo_id) FROM run_masks
                WHERE run_id = $1 AND mask_id IN (FROM left_out_masks)) AS left_out
    """
    return Changes(**records(cursor, query, [run_id])[0])
