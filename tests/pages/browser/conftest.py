import pytest

from tests.pages.browser.driver import Server, SwitchedServer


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


@pytest.fixture(scope="session")
def demo_folder(build_once, cli):
    """A workspace with the demo and its run. Copy it before changing it."""
    return build_once("pages-demo", lambda folder: cli("--workspace", folder, "demo"))


@pytest.fixture
def demo_server(serve, demo_folder):
    """A server on the demo, for tests that only read."""
    return serve(demo_folder)
