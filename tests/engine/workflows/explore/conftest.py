import pytest

from tests.engine.workflows.explore.studied import study_scenes


@pytest.fixture(scope="session")
def studied(tmp_path_factory):
    """A workspace and its three runs. Copy it before changing it."""
    return study_scenes(tmp_path_factory.mktemp("explore"))
