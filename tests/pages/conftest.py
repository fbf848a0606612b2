import pytest
from filelock import FileLock

from eigenregions.db.workspace import Workspace
from tests.engine.workflows.explore.studied import study_scenes


@pytest.fixture(scope="session")
def build_once(tmp_path_factory, worker_id):
    """Return a folder that `build` has filled: once a session, however many workers ask for it."""
    base = tmp_path_factory.getbasetemp()
    root = base if worker_id == "master" else base.parent

    def folder_of(name, build):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.built").exists():
                build(root / name)
                (root / f"{name}.built").touch()
        return root / name

    return folder_of


@pytest.fixture(scope="session")
def studied(build_once):
    """The workspace of `study_scenes`, with its three runs. Copy it before changing it."""
    return Workspace(build_once("pages-studied", study_scenes) / "workspace")
