import gc
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import expect

from eigenregions.db.workspace import Workspace
from eigenregions.engine.features import dinov2
from eigenregions.engine.runtime.workers import Workers
from tests import once
from tests.command_line import in_a_new_process, in_this_process
from tests.pages.browser.driver import PATIENCE_SECONDS, Visitor, chromium
from tests.tasks import checked_map

ROOT = Path(__file__).parents[1]
LONGEST_FIRST = [
    "test_wheel.py",
    # The manual compiles most kernels. Meanwhile other workers take long files that need none.
    "test_docs.py",
    "engine/workflows/data/",
    "engine/workflows/audit/",
    "engine/workflows/",
    "engine/api/",
    "engine/models/",
    "pages/",
    "releases/",
    "engine/segmenters/",
]
"""Workers take files in this order, and then the rest, which are short: so they end together."""

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=1000 * PATIENCE_SECONDS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
    items.sort(key=_place_in_queue)


def _place_in_queue(item):
    path = item.nodeid.removeprefix("tests/")
    return next(place for place, start in enumerate([*LONGEST_FIRST, ""]) if path.startswith(start))


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk through every library again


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


@pytest.fixture
def linger():
    """Let a workspace's transactions share their openings until the test ends, as pages do.

    Not for a workspace that the test copies or restores into, or whose database it opens itself.
    """
    with ExitStack() as stack:

        def start(workspace):
            stack.enter_context(workspace.database.lingering())
            return workspace

        yield start


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """The pretrained weights cannot be had, even if an earlier test has loaded them."""
    monkeypatch.setattr(dinov2, "_loaded", {})
    monkeypatch.setenv("EIGENREGIONS_WEIGHTS", str(tmp_path / "nothing"))


@pytest.fixture(scope="session")
def cli():
    """Run the command line in this process; by default on the `workspace` fixture's folder."""
    return in_this_process


@pytest.fixture(scope="session")
def cli_process():
    """`cli` in a new process, for a test of what a process locks, loads or remembers."""
    return in_a_new_process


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
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on the path")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Open an address in a fresh browser profile, and wait until the page has settled."""
    visitors = []

    def start(address, **options):
        visitors.append(Visitor(browser, **options))
        return visitors[-1].open(address)

    yield start
    for visitor in visitors:
        visitor.close()


@pytest.fixture(autouse=True, scope="session")
def _tasks_pickle():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "map", checked_map)
        yield


@pytest.fixture(autouse=True, scope="session")
def _repeat_no_pure_work(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        once.migrate_once(patch, tmp_path_factory.mktemp("migrated"))
        once.paint_once(patch)
        once.draw_once(patch)
        yield
