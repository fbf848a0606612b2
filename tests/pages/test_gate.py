"""The gate alone, in front of an app that records what reaches it. No socket is opened."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.datastructures import Headers
from starlette.responses import Response
from streamlit import config

from eigenregions.db.links import SHARE_VARIABLE, Links, Role
from eigenregions.pages.parts.server.gate import LINK_HEADER, ROLE_HEADER, Gate


class Door:
    def __init__(self, workspace):
        self.links = Links(workspace)
        self.gate = Gate(self._app)

    async def _app(self, scope, receive, send):
        self.reached = Headers(scope=scope)
        if scope["type"] == "http":
            await Response(headers={"cache-control": "public, max-age=9"})(scope, receive, send)

    def knock(self, kind="http", headers=None, **changes):
        """Return the first message of the answer; `reached` is None if the app saw nothing."""
        headers = {"host": "localhost:8501"} | (headers or {})
        scope = {
            "type": kind, "method": "GET", "scheme": "http", "http_version": "1.1", "path": "/",
            "query_string": b"", "client": ("127.0.0.1", 50000),
            "headers": Headers(headers).raw,
        }  # fmt: skip
        sent, self.reached = [], None

        async def send(message):
            sent.append(message)

        run_apart(self.gate(scope | changes, None, send))
        return sent[0] if sent else None

    def role(self, headers=None, **changes):
        self.knock("websocket", headers, **changes)
        return self.reached and self.reached[ROLE_HEADER]

    def cookie(self, role, headers=None):
        secret = self.links.create(role, "")
        answer = self.knock(headers=headers, query_string=f"key={secret}".encode())
        return Headers(raw=answer["headers"]).get("set-cookie")


def run_apart(coroutine):
    """Run on a thread, because Playwright may hold this thread's event loop."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, coroutine).result()


@pytest.fixture
def door(workspace, monkeypatch):
    monkeypatch.delenv(SHARE_VARIABLE, raising=False)
    monkeypatch.setattr(config, "_server_mode", "starlette-app")
    listen_on("127.0.0.1", monkeypatch)
    return Door(workspace)


@pytest.fixture
def shared_door(door, monkeypatch):
    monkeypatch.setenv(SHARE_VARIABLE, "1")
    return door


def listen_on(address, monkeypatch):
    monkeypatch.setattr(config, "get_option", {"server.address": address}.get)


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501"])
def test_a_browser_on_this_machine_is_the_owner(door, host):
    assert door.role({"host": host, "origin": f"http://{host}"}) == "owner"


@pytest.mark.parametrize(
    "headers",
    [
        {"x-forwarded-for": "127.0.0.1"},
        {"x-forwarded-proto": "https"},
        {"forwarded": "for=127.0.0.1"},
        {"via": "1.1 proxy"},
        {"x-real-ip": "127.0.0.1"},
        {"host": "photos.example"},
        {"host": "localhost.example"},
        {"host": "[::1"},
        {"origin": "https://photos.example"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
    ],
    ids=str,
)
def test_a_proxy_or_another_site_is_not_the_owner(door, headers):
    assert door.role(headers) is None
    assert door.knock(headers=headers)["status"] == 403


@pytest.mark.parametrize(
    "change", [{"client": ("192.0.2.7", 1)}, {"client": None}, {"http_version": "1.0"}], ids=str
)
def test_nor_is_another_machine(door, change):
    assert door.role(**change) is None


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.1", "photos.example", "", None])
def test_on_any_other_address_even_this_machine_needs_a_link(door, monkeypatch, address):
    listen_on(address, monkeypatch)
    assert door.role() is None


def test_under_another_server_the_address_is_unknown_so_a_link_is_needed(door, monkeypatch):
    monkeypatch.setattr(config, "_server_mode", "asgi-server")
    assert door.role() is None


def test_if_streamlit_no_longer_says_which_server_it_is_a_link_is_needed(door, monkeypatch):
    monkeypatch.delattr(config, "_server_mode")
    assert door.role() is None


def test_pages_learn_the_visitors_link_whatever_the_browser_claims(door):
    door.role({LINK_HEADER: "claimed"})
    assert door.reached[LINK_HEADER] == ""
    cookie = door.cookie(Role.OWNER).split(";")[0]
    door.role({"cookie": cookie, LINK_HEADER: "claimed"})
    assert door.reached.getlist(LINK_HEADER) == [link.link_id for link in door.links.all()]


@pytest.mark.parametrize("role", Role)
def test_a_link_gives_its_role_whatever_the_browser_claims(shared_door, role):
    cookie = shared_door.cookie(role).split(";")[0]
    assert shared_door.role({"cookie": cookie, ROLE_HEADER: "owner"}) == role
    assert shared_door.role({ROLE_HEADER: "owner"}) is None
    assert shared_door.role({"cookie": cookie, "origin": "http://localhost:3000"}) is None


def test_a_viewer_cannot_upload(shared_door):
    statuses = {
        role: shared_door.knock(
            headers={"cookie": shared_door.cookie(role).split(";")[0]}, method="PUT"
        )["status"]
        for role in Role
    }
    assert statuses == {Role.VIEWER: 403, Role.OWNER: 200}


def test_the_secret_leaves_the_address_and_the_rest_stays(shared_door):
    secret = shared_door.links.create(Role.OWNER, "")
    query = f"run=2&key={secret}&class=a+b&class=c".encode()
    headers = Headers(raw=shared_door.knock(path="//distances", query_string=query)["headers"])
    assert headers["location"] == "/distances?run=2&class=a+b&class=c"
    assert "HttpOnly" in headers["set-cookie"]


def test_the_cookie_is_secure_behind_tls(shared_door):
    assert "Secure" in shared_door.cookie(Role.VIEWER, {"x-forwarded-proto": "https"})


def test_trying_a_viewer_link_does_not_demote_the_owner(shared_door):
    owner = shared_door.cookie(Role.OWNER).split(";")[0]
    assert shared_door.cookie(Role.VIEWER, {"cookie": owner}) is None


def test_no_shared_cache_may_keep_an_answer(door):
    assert Headers(raw=door.knock()["headers"])["cache-control"] == "private, max-age=9"
