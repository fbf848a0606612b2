"""Who gets in. Every request passes here first: pages, pictures, downloads and uploads alike."""

import asyncio
import hashlib
import os
from contextlib import suppress
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config

from ....db.links import SECRET_KEY, SHARE_VARIABLE, Link, Links, Role, is_loopback
from ....db.workspace import Workspace

ROLE_HEADER = "x-eigenregions-role"
"""How pages learn the visitor's role. Whatever the browser sent under this name is replaced."""

LINK_HEADER = "x-eigenregions-link"
"""Likewise, the id of the link that let the visitor in. Empty for the local owner."""

_STREAMLITS_SERVERS = ("starlette-app", "starlette-app-direct")
_COOKIE_SECONDS = 90 * 24 * 3600
_RECHECK_SECONDS = 1
_POLICY_VIOLATION = 1008
_PROXY_HEADERS = (
    "forwarded", "via", "x-forwarded-", "x-real-ip", "x-client-ip", "x-original-", "true-client-ip",
    "cf-connecting-ip", "x-envoy-", "tailscale-",
)  # fmt: skip
_SAFETY_HEADERS = {
    "content-security-policy": "img-src 'self' data: blob:; frame-ancestors 'self'",
    "referrer-policy": "same-origin",
}
_REFUSAL = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>{0}</title>
<body style="font: 1rem/1.5 system-ui; max-width: 32rem; margin: 20vh auto; padding: 0 1rem">
<h1>{0}</h1><p>{1}<p>If you are the owner, open the owner link that the server printed when it
started, or run <code>eigenregions links create --owner</code> there."""
_NO_LINK = _REFUSAL.format(
    "A link is needed",
    "This dashboard opens only with a secret link. If you had one, it is incomplete or was "
    "revoked: ask the owner for another.",
)
_REVOKED = _REFUSAL.format(
    "Your link was revoked",
    "The link that let this browser in no longer works. Ask the owner for another.",
)


def needs_links() -> bool:
    """Tell whether the server is shared, or may be listening beyond this machine."""
    # Under another ASGI server, Streamlit's own address setting says nothing. No public name tells
    # which server this is, so requirements.txt caps Streamlit. If the name goes, links are needed.
    address_applies = getattr(config, "_server_mode", None) in _STREAMLITS_SERVERS
    private = address_applies and is_loopback(config.get_option("server.address"))
    return bool(os.environ.get(SHARE_VARIABLE)) or not private


class Gate:
    """ASGI middleware that lets in the local owner and the holders of links, and nobody else."""

    def __init__(self, app: ASGIApp) -> None:
        workspace = Workspace()
        self._app = app
        self._links = Links(workspace)
        # Browsers share cookies between ports, so each workspace has a name of its own.
        self._cookie = f"eigenregions-{hashlib.sha256(bytes(workspace.folder)).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, or refuse it."""
        if scope["type"] == "lifespan" or scope["path"] == "/_stcore/health":
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._session(HTTPConnection(scope), receive, send)
        else:
            await self._request(HTTPConnection(scope), receive, send)

    def _role(self, request: HTTPConnection) -> Role | None:
        if _from_another_site(request):
            return None
        if not needs_links() and _is_local(request):
            return Role.OWNER
        link = self._link(request)
        return link.role if link else None

    def _link(self, request: HTTPConnection) -> Link | None:
        return self._links.find(request.cookies.get(self._cookie, ""))

    async def _request(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SAFETY_HEADERS)
                caching = headers.get("cache-control", "").replace("public", "").strip(", ")
                headers["cache-control"] = f"private, {caching or 'no-cache'}"
            await send(message)

        role = self._role(request)
        reads = request.scope["method"] in ("GET", "HEAD")
        respond: ASGIApp
        if reads and SECRET_KEY in request.query_params:
            respond = self._exchange(request, role)
        elif role is Role.OWNER or (role and reads):
            respond = self._app
        else:
            revoked = self._cookie in request.cookies and self._link(request) is None
            respond = HTMLResponse(_REVOKED if revoked else _NO_LINK, 403)
        await respond(request.scope, receive, send_safely)

    def _exchange(self, request: HTTPConnection, role: Role | None) -> Response:
        """Move a link's secret into a cookie, so that no address that is passed on can hold it."""
        query = urlencode([kv for kv in request.query_params.multi_items() if kv[0] != SECRET_KEY])
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{query}".removesuffix("?"), 303)
        secret = request.query_params[SECRET_KEY]
        offered = self._links.role(secret)
        if offered is Role.OWNER or (offered and role is not Role.OWNER):
            scheme = request.headers.get("x-forwarded-proto", request.scope["scheme"])
            response.set_cookie(
                self._cookie, secret, _COOKIE_SECONDS, httponly=True, secure=scheme == "https"
            )
        return response

    async def _session(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        """Serve a page's WebSocket for as long as the visitor's link works."""
        role = self._role(request)
        refusal = {"type": "websocket.close", "code": _POLICY_VIOLATION}
        if role is None:
            await send(refusal)
            return

        async def receive_while_allowed() -> Message:
            message = None
            while self._role(request) is role:
                if message:
                    return message
                with suppress(TimeoutError):
                    async with asyncio.timeout(_RECHECK_SECONDS):
                        message = await receive()
            await send(refusal)
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        scope, link = dict(request.scope), self._link(request)
        MutableHeaders(scope=scope).update(
            {ROLE_HEADER: role, LINK_HEADER: link.link_id if link else ""}
        )
        await self._app(scope, receive_while_allowed, send)


def _is_local(request: HTTPConnection) -> bool:
    """Tell whether a browser on this machine asked for this machine, with nothing in between."""
    try:
        host = urlsplit(f"//{request.headers.get('host', '')}").hostname
    except ValueError:
        return False
    proxied = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
    peer = request.client.host if request.client else None
    # Browsers do not speak HTTP/1.0; a proxy that adds no header often does.
    modern = request.scope.get("http_version") != "1.0"
    return is_loopback(host) and is_loopback(peer) and modern and not proxied


def _from_another_site(request: HTTPConnection) -> bool:
    """Tell whether a script on a page that is not ours made the request."""
    origin = request.headers.get("origin")
    ours = (request.headers.get("host"), request.headers.get("x-forwarded-host"))
    return origin is not None and origin.partition("://")[2] not in ours
