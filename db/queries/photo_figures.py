"""The photos behind a run's numbers: a page of them, or all of them by part."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from ..connection import Cursor

if TYPE_CHECKING:
    import pandas as pd

By = Literal["dataset", "tag", "orientation"]
NO_TAG = "(no tag)"

_PARTS: dict[By, str] = {
    "dataset": "[dataset]",
    "tag": f"CASE WHEN len(tags) = 0 THEN ['{NO_TAG}'] ELSE tags END",
    "orientation": "[orientation]",
}
_ORDERS = {
    "worst": "{loss} DESC NULLS LAST, loss DESC", "best": "{loss} NULLS LAST, loss",
    "name": "dataset", "behind": "behind DESC", "iou": "matched_iou", "split": "matched DESC",
    "misses": "false_negatives DESC, loss DESC", "alarms": "false_positives DESC, loss DESC",
}  # fmt: skip
_LOSSES = {
    "matched_iou": "1 - matched_iou",
    "missed": "matched = 0",
    "pixel_iou": "1 - pixel_iou",
}
"""What ranks photos by these measures. For any other it is the column ``loss``."""
_ONLY = {
    "all": "true", "missed": "matched = 0", "found": "matched > 0",
    "misses": "false_negatives > 0", "alarms": "false_positives > 0",
}  # fmt: skip

_COUNTS = "COLUMNS('_(posi|nega)tives$')"
_PIXELS = "COLUMNS('^pixel_(hits|misses|alarms|rejections)$')"
_OF_SCORE = "run_id = $run AND class = $class_name AND segmenter = $segmenter"
_OF_RATE = f"{_OF_SCORE} AND eigenregions = $eigenregions AND classifier = $classifier"
_SCORED = f"""
    SELECT photo_id, segmenter AS regions_of, fit, matched_iou, matched,
           1 - fit AS loss, top - fit AS behind
    FROM photo_scores JOIN (
        SELECT photo_id, max(fit) AS top FROM photo_scores
        WHERE run_id = $run AND class = $class_name AND segmenter <> 'human' GROUP BY photo_id
    ) USING (photo_id) WHERE {_OF_SCORE}
"""
_RATED = f"""
    SELECT photo_id, regions_of, {_COUNTS}, {_PIXELS}, wrong_share, wrong_share AS loss,
           CASE WHEN pixel_hits + pixel_misses > 0
                THEN pixel_hits / (pixel_hits + pixel_misses + pixel_alarms) END AS pixel_iou
    FROM photo_rates WHERE {_OF_RATE}
"""


@dataclass(frozen=True)
class ResultKey:
    """Which result of a run: a fit, or with `eigenregions` and `classifier` a balanced accuracy."""

    class_name: str
    segmenter: str
    eigenregions: str | None = None
    classifier: str | None = None


@dataclass(frozen=True)
class Narrowing:
    """Which of a result's photos to look at. Empty text stands for any."""

    dataset: str = ""
    tag: str = ""
    orientation: str = ""
    search: str = ""
    only: str = "all"


def cell_totals(
    cursor: Cursor, run_id: int, cell: ResultKey, narrowing: Narrowing
) -> dict[str, Any]:
    """Return the count of `photos`, and of those `missed`, with their mean fit and matched IoU.

    For a classifier, return its four counts of regions, and of pixels if the run stored them.
    """
    totals = """
        avg(fit) AS fit, avg(matched_iou) AS matched_iou, count(*) FILTER (matched = 0) AS missed
    """
    if cell.classifier:
        totals = f"sum({_COUNTS})::BIGINT, sum({_PIXELS})::BIGINT"
    query = f"SELECT count(*) AS photos, {totals} {_narrowed(cell, narrowing)}"
    return _records(cursor, query, run_id, cell, narrowing)[0]


def cell_photos(
    cursor: Cursor,
    run_id: int,
    cell: ResultKey,
    narrowing: Narrowing,
    order: str,
    rows: range,
    measure: str = "fit",
) -> list[dict[str, Any]]:
    """Return some `rows` of the photos behind a `measure`, each with its part in it."""
    ranking = _ORDERS[order].format(loss=_LOSSES.get(measure, "loss"))
    query = f"""
        SELECT photo, dataset, tags, figures.* {_narrowed(cell, narrowing)}
        ORDER BY {ranking}, photo, photo_id LIMIT {len(rows)} OFFSET {rows.start}
    """
    return _records(cursor, query, run_id, cell, narrowing)


def mistakes_of_photos(
    cursor: Cursor, run_id: int, cell: ResultKey, photo_ids: list[int]
) -> dict[int, tuple[str, list[int]]]:
    """Return, by photo id, whose regions a classifier was tested on, and those it got wrong."""
    query = f"""
        SELECT photo_id, regions_of, coalesce(mistaken, []) FROM photo_rates
        WHERE {_OF_RATE} AND photo_id IN (SELECT unnest($photos::INTEGER[]))
    """
    rows = cursor.execute(query, _used(query, run_id, cell, photos=photo_ids)).fetchall()
    return {row[0]: row[1:] for row in rows}


def scores_of_photos(
    cursor: Cursor, run_id: int, class_name: str, photo_ids: list[int]
) -> dict[tuple[int, str], tuple[float, int, int]]:
    """Return the fit, the matched regions and all regions, by photo id and segmenter."""
    query = """
        SELECT photo_id, segmenter, fit, matched, regions FROM photo_scores
        WHERE run_id = ? AND class = ? AND list_contains(?::INTEGER[], photo_id)
    """
    rows = cursor.execute(query, [run_id, class_name, photo_ids]).fetchall()
    return {row[:2]: row[2:] for row in rows}


def part_sizes(cursor: Cursor, run_id: int) -> dict[By, dict[str, int]]:
    """Return the number of photos of each data set, tag and orientation, the largest first."""
    query = """
        SELECT part, count(*) FROM (SELECT unnest({}) AS part FROM run_photos WHERE run_id = ?)
        GROUP BY part ORDER BY count(*) DESC, part
    """
    return {
        by: dict(cursor.execute(query.format(values), [run_id]).fetchall())
        for by, values in _PARTS.items()
    }


def part_classes(cursor: Cursor, run_id: int, by: By) -> dict[str, list[str]]:
    """Return the classes that have a photo of their sample in each part."""
    query = f"""
        SELECT part, list(DISTINCT class) FROM (
            SELECT class, unnest({_PARTS[by]}) AS part
            FROM photo_coverages JOIN run_photos USING (run_id, photo_id) WHERE run_id = ?
        ) GROUP BY part
    """
    return dict(cursor.execute(query, [run_id]).fetchall())


def photo_parts(cursor: Cursor, run_id: int, by: By) -> pd.DataFrame:
    """Return each photo's id, group and `part`. A photo has a row for each of its tags."""
    query = f"""
        SELECT photo_id, photo_group, unnest({_PARTS[by]}) AS part FROM run_photos
        WHERE run_id = ? ORDER BY photo_id
    """
    return cursor.execute(query, [run_id]).df()


def photo_figures(cursor: Cursor, run_id: int, cell: ResultKey) -> pd.DataFrame:
    """Return every photo's part in a number, indexed by photo id, in order.

    The columns are fit, matched_iou, missed and, for a map that names the class, iou. For a
    classifier they are the four counts.
    """
    source = f"""
        fit, matched_iou, (matched = 0)::DOUBLE AS missed, iou FROM photo_scores
        LEFT JOIN photo_predictions USING (run_id, photo_id, class, segmenter) WHERE {_OF_SCORE}
    """
    if cell.classifier:
        source = f"{_COUNTS} FROM photo_rates WHERE {_OF_RATE}"
    query = f"SELECT photo_id, {source} ORDER BY photo_id"
    return cursor.execute(query, _used(query, run_id, cell)).df().set_index("photo_id")


def _narrowed(cell: ResultKey, narrowing: Narrowing) -> str:
    parts = [f"(${by} = '' OR list_contains({values}, ${by}))" for by, values in _PARTS.items()]
    return f"""
        FROM ({_RATED if cell.classifier else _SCORED}) AS figures JOIN run_photos USING (photo_id)
        WHERE run_id = $run AND {" AND ".join(parts)}
          AND contains(lower(photo), lower($search)) AND {_ONLY[narrowing.only]}
    """


def _records(
    cursor: Cursor, query: str, run_id: int, cell: ResultKey, narrowing: Narrowing
) -> list[dict[str, Any]]:
    rows = cursor.sql(query, params=_used(query, run_id, cell, **asdict(narrowing)))
    return list(rows.to_arrow_table().to_pylist())


def _used(query: str, run_id: int, cell: ResultKey, **more: object) -> dict[str, object]:
    """Return the named parameters that `query` has: DuckDB refuses any others."""
    parameters = {"run": run_id, **asdict(cell), **more}
    return {name: value for name, value in parameters.items() if f"${name}" in query}
