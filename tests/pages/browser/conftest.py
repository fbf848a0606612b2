import os
import shutil

import pytest

from tests.pages.browser.driver import Server, Visitor, chromium


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
            # A click can land while Streamlit redraws. The summary lists every second try.
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on the path")
    with chromium() as launched:
        yield launched


@pytest.fixture
def serve():
    """Start `eigenregions serve` on a workspace folder, on loopback, until the test ends."""
    servers = []

    def start(folder, *options):
        servers.append(Server(folder, *options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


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
def demo_folder(tmp_path_factory, cli):
    """A workspace with the demo and its run. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("demo")
    cli("--workspace", folder, "demo")
    return folder


@pytest.fixture(scope="session")
def demo_server(demo_folder):
    """One server on the demo, for tests that only read."""
    with Server(demo_folder) as server:
        yield server
