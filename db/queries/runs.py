"""Runs: their records, what they pin, and storing their results."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from ..connection import Cursor
from ..errors import WorkspaceError
from .rows import column, records, value

if TYPE_CHECKING:
    import pandas as pd

NO_DATASET = 0
"""The dataset_id of label maps that a Python function made: only runs refer to them."""

_RECORD_TABLES = (
    "runs", "run_photos", "run_pictures", "run_masks", "run_maps", "run_datasets", "fresh_runs",
)  # fmt: skip
_OF_RUN_AND_PHOTOS = """
    run_id = $1 AND ($2::INTEGER[] IS NULL OR photo_id IN (SELECT unnest($2::INTEGER[])))
"""


@dataclass(frozen=True)
class Run:
    """A row of the table ``runs``. `settings` and `versions` are JSON."""

    run_id: int
    name: str
    note: str
    status: str
    message: str | None
    settings: str
    versions: str
    generated: bool
    datasets: list[str]
    photos: int
    created: datetime
    seconds: float


def all_runs(cursor: Cursor) -> list[Run]:
    """Return every run, the newest first."""
    return [Run(**row) for row in records(cursor, "FROM runs ORDER BY run_id DESC")]


def get_run(cursor: Cursor, run_id: int) -> Run:
    """Return one run, finished or not."""
    for row in records(cursor, "FROM runs WHERE run_id = ?", [run_id]):
        return Run(**row)
    raise WorkspaceError(f"There is no run {run_id}. `eigenregions runs list` shows them.")


def finished_run(cursor: Cursor, run_id: int | None = None) -> Run:
    """Return a run that has results: the one asked for, else the latest."""
    if run_id is None:
        run_id = value(cursor, "SELECT max(run_id) FROM runs WHERE status = 'done'")
    if run_id is None:
        raise WorkspaceError("No run has finished yet. Start one with `eigenregions run`.")
    run = get_run(cursor, run_id)
    if run.status != "done":
        raise WorkspaceError(
            f"Run {run_id} has not finished. `eigenregions runs resume {run_id}` goes on with it."
        )
    return run


def add_run(
    cursor: Cursor,
    *,
    name: str,
    settings: str,
    versions: str,
    generated: bool,
    datasets: list[str],
    photos: int,
) -> int:
    """Record a queued run and return its id."""
    query = """
        INSERT INTO runs (name, settings, versions, generated, datasets, photos)
        VALUES (?, ?, ?, ?, ?, ?) RETURNING run_id
    """
    run_id = int(value(cursor, query, [name, settings, versions, generated, datasets, photos]))
    query = """
        INSERT INTO run_datasets SELECT $1, name, dataset_id FROM datasets
        WHERE NOT removed AND list_contains($2::VARCHAR[], name)
    """
    cursor.execute(query, [run_id, [*datasets, *json.loads(settings).get("segmenters", ())]])
    return run_id


def record_tuning_datasets(cursor: Cursor, tuning_id: int, ids: Mapping[str, int]) -> None:
    """Record the data set that each name in a tuning's settings stands for."""
    rows = [(tuning_id, name, dataset_id) for name, dataset_id in ids.items()]
    cursor.executemany("INSERT INTO tuning_datasets VALUES (?, ?, ?)", rows)


def names_now(cursor: Cursor, of: Literal["run", "tuning"], number: int) -> dict[str, str]:
    """Return what each data set or imported segmenter of a run or a tuning is called today.

    The keys are the names in its settings. Those that have been removed are left out.
    """
    query = f"""
        SELECT used.name, datasets.name FROM {of}_datasets AS used JOIN datasets USING (dataset_id)
        WHERE {of}_id = ? AND NOT removed
    """
    return dict(cursor.execute(query, [number]).fetchall())


def describe_run(cursor: Cursor, run_id: int, *, name: str, note: str) -> None:
    """Give a run its name and note."""
    cursor.execute("UPDATE runs SET name = ?, note = ? WHERE run_id = ?", [name, note, run_id])


def set_settings(cursor: Cursor, run_id: int, settings: str) -> None:
    """Replace a run's settings, as JSON, with ones that describe its results."""
    cursor.execute("UPDATE runs SET settings = ? WHERE run_id = ?", [settings, run_id])


def set_status(
    cursor: Cursor, run_id: int, status: str, *, message: str | None = None, seconds: float = 0
) -> None:
    """Move a run on, adding `seconds` to the time that it has taken."""
    cursor.execute(
        "UPDATE runs SET status = ?, message = ?, seconds = seconds + ? WHERE run_id = ?",
        [status, message, seconds, run_id],
    )


def clear_results(cursor: Cursor, run_id: int) -> None:
    """Delete a run's rows from every table of results."""
    query = """
        SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_oid, table_name)
        WHERE column_name = 'run_id'
    """
    for table in set(column(cursor, query)) - set(_RECORD_TABLES):
        cursor.execute(f"DELETE FROM {table} WHERE run_id = ?", [run_id])


def delete_run(cursor: Cursor, run_id: int) -> None:
    """Delete a run with all its results."""
    clear_results(cursor, run_id)
    for table in _RECORD_TABLES:
        cursor.execute(f"DELETE FROM {table} WHERE run_id = ?", [run_id])


def pinned_photos(cursor: Cursor, run_id: int, photo_ids: list[int] | None = None) -> pd.DataFrame:
    """Return a run's photos, with `digest` and `picture`, in an order that ids play no part in."""
    query = f"""
        SELECT run_photos.* EXCLUDE (run_id), digest, picture
        FROM run_photos JOIN pinned_pictures USING (run_id, photo_id) WHERE {_OF_RUN_AND_PHOTOS}
        ORDER BY fold, digest
    """
    return cursor.execute(query, [run_id, photo_ids]).df()


def pinned_masks(
    cursor: Cursor, run_id: int, photo_ids: list[int] | None = None
) -> list[list[tuple[int, str, int]]]:
    """Return a run's (photo id, class, mask id) rows, then its (photo id, segmenter, mask id)."""
    return [
        cursor.execute(
            f"SELECT * EXCLUDE (run_id) FROM {table} WHERE {_OF_RUN_AND_PHOTOS}",
            [run_id, photo_ids],
        ).fetchall()
        for table in ("run_masks", "run_maps")
    ]


def pinned_tags(cursor: Cursor, run_id: int) -> list[str]:
    """Return the tags that any of a run's photos had."""
    return column(cursor, "SELECT DISTINCT unnest(tags) FROM run_photos WHERE run_id = ?", [run_id])


def has_erased_masks(cursor: Cursor, run_id: int) -> bool:
    """Tell whether a mask or a label map that a run read has been erased with its data set."""
    query = """
        SELECT mask_id FROM (FROM run_masks UNION ALL FROM run_maps) JOIN masks USING (mask_id)
        WHERE run_id = ? AND picture IS NULL LIMIT 1
    """
    return bool(records(cursor, query, [run_id]))


def has_erased_photos(cursor: Cursor, run_id: int) -> bool:
    """Tell whether a photo that a run pinned has been erased."""
    query = "FROM run_photos JOIN photos USING (photo_id) WHERE run_id = ? AND picture IS NULL"
    return bool(value(cursor, f"SELECT EXISTS ({query})", [run_id]))


def mapped_segmenters(cursor: Cursor, run_id: int) -> list[str]:
    """Return those of a run's segmenters whose label maps are stored, and not computed."""
    return column(cursor, "SELECT DISTINCT segmenter FROM run_maps WHERE run_id = ?", [run_id])
