import shutil

import pytest

from eigenregions.engine.scenes.scene import write_scenes
from tests.engine.workflows.data.helpers import small_dataset


@pytest.fixture(scope="session")
def _painted(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("painted"), 6)


@pytest.fixture
def scenes(_painted, tmp_path):
    """A data set of six scenes, which the test may change."""
    return shutil.copytree(_painted, tmp_path / "scenes")


@pytest.fixture
def folder(tmp_path):
    """A data set of three tiny photos, a, b and c."""
    return small_dataset(tmp_path / "d", "abc")
