"""A small workspace of two data sets, with runs to look behind."""

import shutil

from eigenregions.db.queries.catalogue import photo_paths
from eigenregions.db.queries.runs import get_run
from eigenregions.db.queries.tags import add_tags
from eigenregions.db.workspace import Workspace
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings

SEGMENTERS = ["kmeans", "grid", "grid:columns=1,rows=1"]


def finish(workspace, **settings):
    run_id = queue_run(
        workspace, Settings.checked(**{"analyses": ["classifiers"]} | settings), afresh=True
    )
    execute_run(workspace, run_id, jobs=1)
    with workspace.read() as cursor:
        return get_run(cursor, run_id)


def study_scenes(folder):
    """Run 1 is on `north` (20 photos) and `south` (12); 2 on `north`, and 3 on `south`."""
    workspace = Workspace(folder / "workspace")
    sets = [write_scenes(folder / "north", 20), write_scenes(folder / "south", 12, seed=1)]
    import_paths(workspace, sets)
    with workspace.write() as cursor:
        north = sorted(photo_paths(cursor, ["north"]))
        add_tags(cursor, north[:8], ["dawn"])
        add_tags(cursor, north[6:9], ["<b>fog</b>"])
    return workspace, [
        finish(workspace, segmenters=SEGMENTERS),
        finish(workspace, segmenters=["kmeans", "kmeans:k=2", "meanshift"], datasets=["north"]),
        finish(workspace, segmenters=SEGMENTERS, datasets=["south"]),
    ]


def copy_of(workspace, folder):
    return Workspace(shutil.copytree(workspace.folder, folder / "copy"))
