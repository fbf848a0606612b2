import shutil

import pytest

from eigenregions.db.queries.results import view
from eigenregions.db.workspace import Workspace
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings

STUDY_2009 = ["subsets", "classifiers"]
VIEWS = ["classes", "scores", "eigenregions", "distances", "subsets", "rates"]


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("data") / "scenes", 40)


@pytest.fixture(scope="session")
def imported_folder(tmp_path_factory, scenes):
    workspace = Workspace(tmp_path_factory.mktemp("imported"))
    import_paths(workspace, [scenes])
    return workspace.folder


@pytest.fixture
def imported(workspace, imported_folder):
    """The test's own workspace, holding the scenes."""
    shutil.copytree(imported_folder, workspace.folder, dirs_exist_ok=True)
    return workspace


@pytest.fixture(scope="session")
def figures():
    """Read the figures of a run that must not depend on how it was computed."""

    def read(workspace, run_id):
        with workspace.read() as cursor:
            tables = {name: view(cursor, name, run_id) for name in VIEWS}
        return {
            name: rows.drop(columns=["run_id", "ms_per_photo"], errors="ignore")
            for name, rows in tables.items()
        }

    return read


@pytest.fixture(scope="session")
def study(figures):
    """Compute the 2009 paper's analyses, and return its figures."""

    def run(workspace, *, run_id=None, options=None, **settings):
        settings.setdefault("segmenters", ["kmeans", "grid"])
        settings.setdefault("analyses", STUDY_2009)
        run_id = run_id or queue_run(workspace, Settings.checked(**settings), afresh=True)
        execute_run(workspace, run_id, **options or {})
        return figures(workspace, run_id)

    return run
