import os
import shutil

import pytest
from playwright.sync_api import expect

from tests.pages.browser.driver import PATIENCE_SECONDS, Server, SwitchedServer, Visitor, chromium

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on the path")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def _switched_server(tmp_path_factory):
    with SwitchedServer(tmp_path_factory.mktemp("switched")) as server:
        yield server


@pytest.fixture
def serve(request):
    """Serve a workspace folder on loopback until the test ends.

    Starting a server takes seconds, so the first call without options gets the session's, turned
    to that folder. Any other call starts `eigenregions serve` with `options`.
    """
    switched = False

    def start(folder, *options):
        nonlocal switched
        if options or switched:
            server = Server(folder, *options)
            request.addfinalizer(server.stop)
            return server
        switched = True
        return request.getfixturevalue("_switched_server").switch(folder)

    return start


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


@pytest.fixture(scope="session")
def demo_folder(build_once, cli):
    """A workspace with the demo and its run. Copy it before changing it."""
    return build_once("pages-demo", lambda folder: cli("--workspace", folder, "demo"))


@pytest.fixture
def demo_server(serve, demo_folder):
    """A server on the demo, for tests that only read."""
    return serve(demo_folder)
