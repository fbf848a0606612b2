"""The workspace that release 1.0.0 stored, and what it means for it to open whole."""

import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from eigenregions.db.workspace import Workspace

RELEASE = Path(__file__).with_name("v1_0_0")


def unpack(folder):
    shutil.unpack_archive(RELEASE / "workspace.tar.xz", folder, filter="data")
    return Workspace(folder)


def read_views(folder):
    """Every documented view, read by DuckDB alone, which migrates nothing."""
    with duckdb.connect(folder / "workspace.duckdb", read_only=True) as connection:
        query = "FROM duckdb_views() SELECT view_name WHERE schema_name = 'results'"
        names = connection.execute(query).fetchall()
        return {name: connection.execute(f"FROM results.{name}").df() for (name,) in names}


def assert_whole(released_views, views):
    """Every row of 1.0.0 is there, and new columns come after its own."""
    assert [name for name, rows in released_views.items() if rows.empty] == []
    for name, released in released_views.items():
        if name in ("scores", "photo_scores"):
            released = released.rename(columns={"iou": "matched_iou"})
        if name == "corrections":  # its intervals are computed when read, and need 10 photos
            released = released.assign(low=np.nan, high=np.nan)
        now = views[name].iloc[:, : released.shape[1]]
        pd.testing.assert_frame_equal(_sorted(now), _sorted(released), obj=name)


def _sorted(rows):
    order = np.argsort([repr(row) for row in rows.itertuples(index=False)])
    return rows.iloc[order].reset_index(drop=True)
