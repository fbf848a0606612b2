import shutil

import pytest

from eigenregions.db.queries.runs import get_run
from eigenregions.db.workspace import Workspace
from tests.engine.workflows.explore.studied import study_scenes


@pytest.fixture(scope="session")
def studied(build_once, tmp_path_factory):
    """A workspace and its three runs. Copy it before changing it."""
    built = build_once("studied", study_scenes)
    folder = shutil.copytree(built, tmp_path_factory.mktemp("explore") / "studied")
    workspace = Workspace(folder / "workspace")
    with workspace.read() as cursor:
        return workspace, [get_run(cursor, run_id) for run_id in (1, 2, 3)]
