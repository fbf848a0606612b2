"""Pictures of the regions that a run's classifier got most wrong."""

import numpy as np
import pandas as pd

from db.photo_figures import Cell
from db.runs import Run
from db.workspace import Workspace
from engine.figures.explore.panels import FALSE_ALARM, MISSED, Panel, regions_picture
from engine.workflows.explore.evidence import open_evidence


def mistake_panels(
    workspace: Workspace, run: Run, name: str, segmenter: str, mistakes: pd.DataFrame
) -> list[Panel]:
    """Return a picture for each row of the view ``mistakes``, with the region tinted."""
    photos = open_evidence(workspace, run, Cell(name, segmenter), mistakes["photo_id"].tolist())
    panels = []
    for photo, row in zip(photos, mistakes.to_dict("records"), strict=True):
        colour, picture = FALSE_ALARM if row["kind"] == "false positive" else MISSED, None
        pixels, work = photo.photo().pixels, photo.work
        erased_map = work and segmenter in photo.pinned.maps.keys() - work.source.maps.keys()
        if work and pixels is not None and not erased_map:
            inside = (work.segmentation(segmenter).regions == row["region"]).astype(np.int32)
            picture = regions_picture(pixels, inside, {colour: np.array([False, True])})
        panels.append(Panel(row["photo"], row["dataset"], picture, colour))
    return panels
