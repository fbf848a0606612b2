import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from eigenregions.db.workspace import Workspace
from eigenregions.engine.runtime.workers import Workers
from tests.tasks import checked_map

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _never_the_users_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENREGIONS_WORKSPACE", str(tmp_path / "workspace"))


@pytest.fixture(autouse=True)
def _keep_main(monkeypatch):
    """Streamlit's AppTest leaves its script as ``__main__``, which spawned processes would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos. Its absence is a skip, except in CI."""
    folder = Path(os.environ.get("EIGENREGIONS_TEST_DATA", ROOT.parent / "shared"))
    if not (folder / "photos").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no real photos in {folder}: set EIGENREGIONS_TEST_DATA")
    return folder


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def cli():
    """Run the command line as a user would; by default on the `workspace` fixture's folder."""

    def run(*arguments, check=True):
        command = [sys.executable, str(ROOT / "eigenregions.py"), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(autouse=True, scope="session")
def _tasks_pickle():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "map", checked_map)
        yield
