import shutil

import pytest
from PIL import Image

from eigenregions.db.workspace import Workspace
from eigenregions.engine.scenes.scene import scene, write_scenes
from eigenregions.engine.workflows.data.importing import import_paths


@pytest.fixture(scope="session")
def scenes_workspace(tmp_path_factory):
    folder = write_scenes(tmp_path_factory.mktemp("data") / "scenes", 24)
    workspace = Workspace(tmp_path_factory.mktemp("imported"))
    import_paths(workspace, [folder])
    return workspace


@pytest.fixture
def imported(workspace, scenes_workspace, linger):
    """The test's own workspace, holding the scenes."""
    shutil.copytree(scenes_workspace.folder, workspace.folder, dirs_exist_ok=True)
    return linger(workspace)


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(scene(1)[0]).save(tmp_path / "scene.png")
    return tmp_path / "scene.png"
