"""Storing and reading tunings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from db.connection import Cursor
from db.rows import insert, value

if TYPE_CHECKING:
    import pandas as pd


def add_tuning(cursor: Cursor, summary: pd.DataFrame, trials: pd.DataFrame) -> int:
    """Store a tuning's one row and its trials, and return its id."""
    tuning_id = int(value(cursor, "SELECT nextval('tuning_ids')"))
    insert(cursor, "tunings", summary.assign(tuning_id=tuning_id))
    insert(cursor, "trials", trials.assign(tuning_id=tuning_id))
    return tuning_id


def trials_of(cursor: Cursor, tuning_id: int) -> pd.DataFrame:
    """Return a tuning's trials, in order."""
    query = "SELECT * EXCLUDE (tuning_id) FROM results.trials WHERE tuning_id = ?"
    return cursor.execute(query, [tuning_id]).df()
