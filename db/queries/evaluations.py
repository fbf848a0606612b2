"""Stored evaluations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from ..connection import Cursor
from ..errors import WorkspaceError
from .rows import column, insert, records, value

if TYPE_CHECKING:
    import pandas as pd

PARTS = ("photos", "classes", "confusion", "regions", "problems", "scores", "region_scores")
"""An evaluation has rows in the table ``evaluation_PART`` for each of these."""

_SHOWING = (
    "page = 'evaluate' AND regexp_matches(query, '(^|&)evaluation=' || ?::VARCHAR || '(&|$)')"
)


@dataclass(frozen=True)
class EvaluationRecord:
    """A row of ``evaluations``."""

    evaluation_id: int
    name: str
    kind: str
    truth: str
    segmenters: list[str]
    photos: int
    generated: bool
    notes: list[str]
    created: datetime


def add_evaluation(
    cursor: Cursor, fields: Mapping[str, object], parts: Iterable[tuple[str, pd.DataFrame]]
) -> int:
    """Store a row of ``evaluations`` with the rows of some of its `PARTS`, and return its id."""
    statement = f"""
        INSERT INTO evaluations ({", ".join(fields)}) VALUES ({", ".join("?" * len(fields))})
        RETURNING evaluation_id
    """
    evaluation_id = int(value(cursor, statement, list(fields.values())))
    for part, rows in parts:
        insert(cursor, f"evaluation_{part}", rows.assign(evaluation_id=evaluation_id))
    return evaluation_id


def all_evaluations(cursor: Cursor) -> dict[int, EvaluationRecord]:
    """Return the evaluations by id, newest first."""
    rows = records(cursor, "FROM evaluations ORDER BY evaluation_id DESC")
    return {row["evaluation_id"]: EvaluationRecord(**row) for row in rows}


def get_evaluation(cursor: Cursor, evaluation_id: int | None) -> EvaluationRecord:
    """Return an evaluation: by default, the latest."""
    known = all_evaluations(cursor)
    if not known:
        raise WorkspaceError("There is no evaluation. Make one with `eigenregions evaluate`.")
    if evaluation_id is not None and evaluation_id not in known:
        raise WorkspaceError(f"There is no evaluation {evaluation_id}. The latest is {max(known)}.")
    return known[evaluation_id or max(known)]


def evaluation_part(cursor: Cursor, evaluation_id: int, part: str) -> pd.DataFrame:
    """Return an evaluation's rows of one of `PARTS`, in the order in which they were stored."""
    query = f"SELECT * EXCLUDE (evaluation_id) FROM evaluation_{part} WHERE evaluation_id = ?"
    return cursor.execute(query, [evaluation_id]).df()


def photo_places(
    cursor: Cursor, evaluation_id: int, positions: Sequence[int]
) -> dict[int, dict[str, Any]]:
    """Return where some photos' pictures are, by position. What has been erased is None.

    The keys are maps and stored_photo, among the pictures; and file and file_state.
    """
    query = """
        SELECT position, kept.picture AS maps, photos.picture AS stored_photo, file, file_state
        FROM evaluation_photos
        LEFT JOIN evaluation_pictures AS kept USING (evaluation_id, position)
        LEFT JOIN photos USING (photo_id)
        WHERE evaluation_id = ? AND position IN (SELECT unnest(?::INTEGER[]))
    """
    rows = records(cursor, query, [evaluation_id, list(map(int, positions))])
    return {row["position"]: row for row in rows}


def rename_evaluation(cursor: Cursor, evaluation_id: int, name: str) -> None:
    """Give an evaluation another name."""
    get_evaluation(cursor, evaluation_id)
    cursor.execute("UPDATE evaluations SET name = ? WHERE evaluation_id = ?", [name, evaluation_id])


def views_showing(cursor: Cursor, evaluation_id: int) -> list[str]:
    """Return the titles of the saved views that show an evaluation."""
    query = f"SELECT title FROM saved_views WHERE {_SHOWING} ORDER BY view_id"
    return column(cursor, query, [evaluation_id])


def delete_evaluation(cursor: Cursor, evaluation_id: int) -> None:
    """Delete an evaluation and the saved views of it. Its pictures are left to be erased."""
    get_evaluation(cursor, evaluation_id)
    cursor.execute(f"DELETE FROM saved_views WHERE {_SHOWING}", [evaluation_id])
    for table in ("evaluations", *(f"evaluation_{part}" for part in PARTS)):
        cursor.execute(f"DELETE FROM {table} WHERE evaluation_id = ?", [evaluation_id])
    cursor.execute("INSERT INTO pending_removals VALUES (?, '')", [f"evaluation {evaluation_id}"])


def runs_with_predictions(cursor: Cursor) -> list[int]:
    """Return the ids of the finished runs that scored maps as predictions, newest first."""
    query = """
        SELECT run_id FROM runs SEMI JOIN predictions USING (run_id)
        WHERE status = 'done' ORDER BY run_id DESC
    """
    return column(cursor, query)


def annotation_ids(cursor: Cursor, dataset_id: int) -> dict[int, list[int]]:
    """Return, by photo id, the id of its mask in a data set, or those of its annotators."""
    query = """
        SELECT photo_id, list(mask_id ORDER BY annotator NULLS FIRST) FROM current_annotations
        WHERE dataset_id = ? AND picture IS NOT NULL GROUP BY photo_id
    """
    return dict(cursor.execute(query, [dataset_id]).fetchall())


def labelled_photo_ids(cursor: Cursor) -> list[int]:
    """Return the photos that somebody has labelled in the dashboard."""
    return column(cursor, "SELECT DISTINCT photo_id FROM current_masks WHERE kind = 'labelled'")
