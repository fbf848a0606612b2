"""How soon the server answers several readers while a job runs, without browsers.

    python -m benchmarks.readers WORKSPACE [--readers 8] [--pause 3] [--seconds 30] [--no-job]

A reader speaks Streamlit's WebSocket protocol, which costs next to nothing, so each time is the
server's: from a click until the page's script has finished. A reader opens a page at random among
those that a viewer's link shows, changes one of its controls at random, and so on. Between clicks
it pauses for a random time whose mean is ``--pause``. The job is a run at another working size,
started as a page starts it and then cancelled, so give this a copy of a workspace.
"""

import argparse
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect

from eigenregions.db.workspace import Workspace
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from eigenregions.engine.workflows.study.status import run_job, start_run
from eigenregions.pages.parts.navigation import HOME, PAGES
from tests.pages.browser.driver import PATIENCE_SECONDS, Server

READERS_PAGES = [entry.url for entry in PAGES if entry.shareable]


class Click(NamedTuple):
    """The seconds that a page took to open, or to follow a change of its `control`."""

    page: str
    control: str
    seconds: float


class Reader:
    """One session of the dashboard. `choices` holds what the present page's controls offer."""

    def __init__(self, socket: ClientConnection) -> None:
        self.choices: list[WidgetState] = []
        self._socket = socket
        self._page = self._query = ""

    def open(self, page: str, query: str = "") -> Click:
        """Go to a page."""
        self._page, self._query = page, query
        return Click(page, "", self._rerun([]))

    def choose(self, choice: WidgetState) -> Click:
        """Change a control to one of `choices`."""
        return Click(self._page, choice.id.partition("-address-")[2], self._rerun([choice]))

    def _rerun(self, changes: list[WidgetState]) -> float:
        request = BackMsg()
        request.rerun_script.page_name = "" if self._page == HOME else self._page
        request.rerun_script.query_string = self._query
        request.rerun_script.widget_states.widgets.extend(changes)
        self.choices, started = [], time.perf_counter()
        self._socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self._socket.recv(PATIENCE_SECONDS, decode=False))
            element = message.delta.new_element
            if element.HasField("exception") or message.HasField("page_not_found"):
                raise RuntimeError(f"{self._page}?{self._query} failed: {message}")
            self.choices += _choices(element)
            if message.HasField("page_info_changed"):
                self._query = message.page_info_changed.query_string
            finished = message.HasField("script_finished")
            if finished and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - started


def _choices(element: Element) -> list[WidgetState]:
    """Return the other values of a row of buttons or a select box that lives in the address."""
    buttons, box = element.button_group, element.selectbox
    if "-address-" in buttons.id:
        others = [
            each.content for each in buttons.options if each.content not in buttons.raw_values
        ]
        return [WidgetState(id=buttons.id, string_array_value={"data": [each]}) for each in others]
    others = [each for each in box.options if each != box.raw_value and "-address-" in box.id]
    return [WidgetState(id=box.id, string_value=each) for each in others]


@contextmanager
def reader_of(server: Server) -> Iterator[Reader]:
    """Yield a new session of `server`."""
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with connect(address, max_size=None, compression=None, proxy=None) as socket:
        yield Reader(socket)


def browse(server: Server, pause: float, seconds: float, seed: int) -> list[Click]:
    """Click for some `seconds`, as one reader."""
    chance, clicks = random.Random(seed), list[Click]()
    deadline = time.monotonic() + seconds
    with reader_of(server) as reader:
        while time.monotonic() < deadline:
            time.sleep(chance.uniform(0, 2 * pause))
            if reader.choices and not clicks[-1].control:
                clicks.append(reader.choose(chance.choice(reader.choices)))
            else:
                clicks.append(reader.open(chance.choice(READERS_PAGES)))
    return clicks


@contextmanager
def running_job(folder: Path) -> Iterator[Job]:
    """Keep a run going for the length of the block."""
    workspace = Workspace(folder)
    run_id = queue_run(workspace, Settings.checked(size_wh=(256, 192)))
    start_run(workspace, run_id)
    job = run_job(workspace, run_id)
    try:
        while (state := job.state()) and state.active and not state.done:
            time.sleep(0.2)
        yield job
        if not ((state := job.state()) and state.active):
            raise SystemExit(f"The job ended before the readers did.\n{job.log()}")
    finally:
        job.cancel()


def main() -> None:
    """Print a Markdown table of seconds."""
    parser = argparse.ArgumentParser("python -m benchmarks.readers", description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--readers", type=int, default=8)
    parser.add_argument("--pause", type=float, action="append", help="Default: 3, then 0.")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--wait", type=float, default=15, help="Before the first click.")
    parser.add_argument("--no-job", action="store_true")
    options = parser.parse_args()
    folder = options.workspace.resolve()
    print("| Pause | Clicks | Median | 95th percentile | Slowest |\n|--:|--:|--:|--:|---|")
    with (
        Server(folder) as server,
        nullcontext() if options.no_job else running_job(folder),
        ThreadPoolExecutor(options.readers) as pool,
    ):
        time.sleep(options.wait)
        for turn, pause in enumerate(options.pause or [3, 0]):
            seeds = range(turn * options.readers, (turn + 1) * options.readers)
            each = pool.map(partial(browse, server, pause, options.seconds), seeds)
            clicks = [click for clicks in each for click in clicks]
            median, high = np.percentile([click.seconds for click in clicks], [50, 95])
            worst = max(clicks, key=lambda click: click.seconds)
            slowest = f"{worst.seconds:.2f}: {worst.page} {worst.control}".strip()
            print(f"| {pause:g} | {len(clicks)} | {median:.2f} | {high:.2f} | {slowest} |")


if __name__ == "__main__":
    main()
