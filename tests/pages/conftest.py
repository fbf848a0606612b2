import pytest

from eigenregions.db.workspace import Workspace
from tests.engine.workflows.explore.studied import study_scenes


@pytest.fixture(scope="session")
def studied(build_once):
    """The workspace of `study_scenes`, with its three runs. Copy it before changing it."""
    return Workspace(build_once("studied", study_scenes) / "workspace")
