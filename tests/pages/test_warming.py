import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from eigenregions.pages.parts.navigation import ELEMENTS, LAZY_MODULES, PAGES
from eigenregions.pages.parts.server.gate import ROLE_HEADER
from eigenregions.pages.parts.server.warming import WarmUp


def test_each_page_is_visited_until_the_server_stops():
    visited, stop_after = [], len(PAGES) - 1

    async def serve():
        signals = asyncio.Queue()

        async def streamlit(scope, receive, send):
            if scope["type"] == "lifespan":
                await send({"type": "lifespan.startup.complete"})
                await receive()
                return
            await receive()
            page = BackMsg.FromString((await receive())["bytes"]).rerun_script.page_name
            visited.append((page, dict(scope["headers"])[ROLE_HEADER.encode()]))
            if len(visited) == stop_after:
                await signals.put({"type": "lifespan.shutdown"})
                await asyncio.sleep(0.01)
            finished = ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)
            await send({"type": "websocket.send", "bytes": finished.SerializeToString()})
            assert (await receive())["type"] == "websocket.disconnect"

        await WarmUp(streamlit)({"type": "lifespan"}, signals.get, asyncio.Queue().put)
        await asyncio.sleep(0.05)

    asyncio.run(serve())
    pages = ["", *(entry.url for entry in PAGES[1:stop_after])]
    assert [page for page, _ in visited] == pages
    assert [page for page, role in visited if role != b"viewer"] == ["classify", "label", "runs"]


def test_streamlit_has_the_scripts_that_are_loaded_ahead():
    assert [name.partition(".")[0] for name in LAZY_MODULES] == list(ELEMENTS)
