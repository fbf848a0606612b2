"""Reading back what a run pinned."""

import pandas as pd

from db import runs
from db.workspace import Workspace
from engine.workflows.photo_sources import PhotoSource, photo_sources


def pinned_sources(
    workspace: Workspace, run_id: int, photo_ids: list[int] | None = None
) -> tuple[pd.DataFrame, list[PhotoSource]]:
    """Return a run's photos, all or some, and the masks and maps that it pinned for each."""
    with workspace.read() as cursor:
        photos = runs.pinned_photos(cursor, run_id, photo_ids)
        masks, maps = runs.pinned_masks(cursor, run_id, photo_ids)
        pictures = dict(zip(photos["photo_id"].tolist(), photos["picture"].fillna(""), strict=True))
        return photos, photo_sources(cursor, pictures, masks, maps)
