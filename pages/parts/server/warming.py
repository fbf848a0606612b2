"""Drawing every page once as the server starts, so that nobody's first visit is the first.

That imports the libraries, loads the kernels, and fills the cache with the latest run's figures.
"""

import asyncio
import gc
import json
import time
from urllib.parse import urlencode

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ....db.links import Role
from ....db.queries.runs import all_runs
from ....db.workspace import Workspace
from ..navigation import HOME, PAGES
from .gate import ROLE_HEADER

_OWNERS_PAGES = {
    "classify": "",
    "label": "suggest=0",  # a suggestion may download weights
    "runs": "show=new",
}
_MOST_CLASSES = 3
_QUIET_SECONDS = 1.0
"""How long after the last message to or from a visitor the next page may be drawn."""


class WarmUp:
    """ASGI middleware that visits each page from inside the server, whenever no visitor waits.

    It belongs behind the `Gate`, and clicks on nothing, so it changes nothing.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._busy_at = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on. The server's start and end also start and end the visits."""
        visits: list[asyncio.Task[None]] = []

        async def send_noted(message: Message) -> None:
            if scope["type"] == "websocket":
                self._busy_at = time.monotonic()
            elif message["type"] == "lifespan.startup.complete":
                visits.append(asyncio.create_task(self._visit_all(scope)))
            await send(message)

        async def receive_noted() -> Message:
            message = await receive()
            for task in visits:  # after the start, the only message is to shut down
                task.cancel()
            return message

        await self._app(scope, receive_noted, send_noted)

    async def _visit_all(self, server: Scope) -> None:
        for page, query in await asyncio.to_thread(_addresses):
            await self._until_quiet()
            await self._visit(server, page, query)
        gc.collect()
        gc.freeze()  # or each later collection goes through the libraries, for as long as a page

    async def _until_quiet(self) -> None:
        while (wait := self._busy_at + _QUIET_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(wait)

    async def _visit(self, server: Scope, page: str, query: str) -> None:
        """Ask for a page as a browser does, and leave once it is drawn."""
        role = Role.OWNER if page in _OWNERS_PAGES else Role.VIEWER
        address = ClientState(page_name="" if page == HOME else page, query_string=query)
        request = BackMsg(rerun_script=address).SerializeToString()
        inbox: asyncio.Queue[Message] = asyncio.Queue()
        inbox.put_nowait({"type": "websocket.connect"})
        inbox.put_nowait({"type": "websocket.receive", "bytes": request})

        async def answer(message: Message) -> None:
            if ForwardMsg.FromString(message.get("bytes") or b"").HasField("script_finished"):
                inbox.put_nowait({"type": "websocket.disconnect", "code": 1000})

        session = {
            "type": "websocket",
            "path": "/_stcore/stream",
            "query_string": b"",
            "headers": [(ROLE_HEADER.encode(), role.encode())],
        }
        await self._app({**server, **session}, inbox.get, answer)


def _addresses() -> list[tuple[str, str]]:
    """Return each page with a query: all as they open, then the latest run's other classes."""
    with Workspace().read() as cursor:
        finished = [run for run in all_runs(cursor) if run.status == "done"]
    classes = json.loads(finished[0].settings)["classes"][1:_MOST_CLASSES] if finished else []
    of_a_class = [entry.url for entry in PAGES if "run" in entry.frozen_by and entry.url != HOME]
    return [
        *((entry.url, _OWNERS_PAGES.get(entry.url, "")) for entry in PAGES),
        *((url, urlencode({"class": name})) for name in classes for url in of_a_class),
    ]
