import shutil

import pytest

import eigenregions as er


@pytest.fixture(scope="session")
def scenes():
    return er.make_scenes(12)


@pytest.fixture(scope="session")
def _imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    er.Workspace(folder / "workspace").import_photos(er.write_scenes(folder / "scenes", 16))
    return folder / "workspace"


@pytest.fixture
def library(_imported, tmp_path):
    """An `er.Workspace` with 16 scenes."""
    return er.Workspace(shutil.copytree(_imported, tmp_path / "library"), jobs=1)
