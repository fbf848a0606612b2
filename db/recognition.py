"""Reading what the views of the 2003 paper's results leave out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from db.connection import Cursor

if TYPE_CHECKING:
    import pandas as pd


def mistakes_by_fold(cursor: Cursor, run_id: int, name: str) -> pd.DataFrame:
    """Return the error curve of a class's regions: thresholds, and each fold's mistakes."""
    query = """
        SELECT threshold, false_positives, false_negatives FROM error_curves
        WHERE run_id = ? AND class = ? AND method = 'searched' ORDER BY threshold
    """
    return cursor.execute(query, [run_id, name]).df()
