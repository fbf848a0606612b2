import shutil

import pytest

import eigenregions as er
from eigenregions.db.workspace import Workspace


@pytest.fixture(scope="session")
def scenes():
    return er.make_scenes(12)


@pytest.fixture(scope="session")
def _imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    er.Workspace(folder / "workspace").import_photos(er.write_scenes(folder / "scenes", 16))
    return folder / "workspace"


@pytest.fixture
def library(_imported, tmp_path, linger):
    """An `er.Workspace` with 16 scenes."""
    copy = linger(Workspace(shutil.copytree(_imported, tmp_path / "library")))
    return er.Workspace(copy.folder, jobs=1)
