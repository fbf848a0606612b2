"""A served workspace, and a visitor in Chromium. The page benchmark uses these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from eigenregions.pages.parts.navigation import PAGES

ROOT = Path(__file__).parents[3]
PATIENCE_SECONDS = int(os.environ.get("EIGENREGIONS_TEST_PATIENCE", 180))
"""The longest wait for anything. Every wait is for a condition, so only a failure takes this."""

# Streamlit holds a slider's value back for 200 ms. A page's timers fire in order however busy the
# machine is, so a page that has been still for longer has sent all that it was going to.
_QUIET_MS = 250

# Resolves with the time at which the page last became still, once it has stayed so.
_SETTLE = """([quiet, patience]) => new Promise((resolve, reject) => {
    const still = () => document.querySelector('[data-test-script-state="notRunning"]')
        && document.querySelector('[data-testid="stMain"] :is(h1, [role="alert"])')
        && !document.querySelector('[data-stale="true"], [data-testid*="Skeleton"]')
        && [...document.querySelectorAll('[data-testid="stVegaLiteChart"]')]
            .every(chart => !chart.checkVisibility() || chart.querySelector('.marks'))
        && [...document.images].every(image => image.complete || image.loading === 'lazy');
    const start = performance.now();
    let since = null;
    const timer = setInterval(() => {
        const now = performance.now();
        since = still() ? since ?? now : null;
        if (since !== null && now - since > quiet) {
            clearInterval(timer);
            resolve(since);
        } else if (now - start > patience) {
            clearInterval(timer);
            reject(new Error('The page did not settle'));
        }
    }, 10);
})"""


def reserved_port():
    """Return a socket that holds a free port for a server, which can still bind it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


class Server:
    """`eigenregions serve` on loopback. With "--share", `links` has a viewer's and an owner's."""

    def __init__(self, folder, *options, port=None):
        self.folder = folder
        self._reserved = reserved_port()
        self.port = port or self._reserved.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            self.command(options),
            stdout=self._log,
            stderr=self._log,
            cwd=tempfile.gettempdir(),
            env=os.environ | {"EIGENREGIONS_WORKSPACE": str(folder)},
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The server did not start:\n{self.log()}")
            time.sleep(0.1)
        lines = (line.partition(" link: ") for line in self.log().splitlines())
        self.links = {role.lower(): link for role, _, link in lines if link}

    def command(self, options):
        serve = ["serve", "--no-browser", "--host", "127.0.0.1", "--port", str(self.port)]
        return [
            sys.executable,
            ROOT / "eigenregions.py",
            "--workspace",
            self.folder,
            *serve,
            *options,
        ]

    def request(self, path, headers=None, method="GET"):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._reserved.close()

    def _answers(self):
        try:
            return self.request("/_stcore/health").status == 200
        except OSError:
            return False

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()


class StreamlitServer(Server):
    """`streamlit run app.py`."""

    def command(self, options):
        run = ["run", ROOT / "app.py", f"--server.port={self.port}", "--server.headless=true"]
        return [sys.executable, "-m", "streamlit", *run]


class SwitchedServer(StreamlitServer):
    """One server for many workspaces, in turn: its workspace is a symbolic link in `folder`."""

    def __init__(self, folder):
        self._link = folder / "current"
        self.switch(folder / "empty")
        super().__init__(self._link)

    def switch(self, folder):
        folder.mkdir(exist_ok=True)
        new = self._link.with_name("next")
        new.symlink_to(folder)
        new.replace(self._link)
        self.folder = folder
        return self


class _Reruns:
    """Follows a page's WebSocket, to know whether the server still owes it a drawing.

    Nothing on the page shows that between a click and the start of the server's script.
    """

    def __init__(self, page):
        self.asked = 0
        self.owed = False
        self._fragment = ""
        self._started = False
        page.on("websocket", self._follow)

    def _follow(self, websocket):
        self._current, self.owed = websocket, False
        websocket.on("framesent", self._sent)
        websocket.on("framereceived", self._received)
        websocket.on("close", self._closed)

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.asked += 1
            self.owed, self._started = True, False
            self._fragment = message.rerun_script.fragment_id

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            fragments = message.metadata.run.fragment_ids
            self._started |= not fragments or self._fragment in fragments
        elif self._started and message.HasField("script_finished"):
            self.owed &= message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN

    def _closed(self, websocket):
        self.owed &= websocket is not self._current


class Visitor:
    """A fresh browser profile. `page` is Playwright's; `options` are those of its contexts."""

    def __init__(self, browser, **options):
        options.setdefault("viewport", {"width": 1400, "height": 1000})
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")
        self._reruns = _Reruns(self.page)

    def open(self, address):
        self.status = self.page.goto(address).status
        if self.status == 200:
            self.settle()
        return self

    def settle(self):
        """Wait until all is drawn; return when that was, by the page's clock. Fail on a crash."""
        deadline, asked = time.monotonic() + PATIENCE_SECONDS, None
        while asked != self._reruns.asked:
            assert time.monotonic() < deadline, f"The server did not finish {self.page.url}"
            if self._reruns.owed:
                self.page.wait_for_timeout(10)
            else:
                asked = self._reruns.asked
                self.settled = self.page.evaluate(_SETTLE, [_QUIET_MS, PATIENCE_SECONDS * 1000])
        crashes = self.page.get_by_test_id("stException").all_inner_texts()
        assert not crashes, f"{self.page.url} crashed (the server's log has the cause): {crashes}"
        return self.settled

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def confirm(self, name):
        """Click an action that asks first, and say yes."""
        self.click(name)
        self.click("Yes, ")

    def wait_for(self, text):
        """Wait until the page says `text`, as when a job ends, and has settled."""
        expect(self.main).to_contain_text(text, timeout=PATIENCE_SECONDS * 1000)
        self.settle()

    def download(self, name):
        """Click the button `name`, and return Playwright's download."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return started.value

    @property
    def query(self):
        """The address's values; of a key that has several, the last."""
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def menu_item(self, title):
        """Return the link to a page. If it is a tab of another, go to that one first."""
        titles = {entry.url: entry.title for entry in PAGES}
        if under := next(entry.under for entry in PAGES if entry.title == title):
            tab = self.page.locator(".st-key-tabs a").filter(has_text=title)
            if not tab.count():
                self.go(titles[under])
            return tab
        items = self.page.get_by_test_id("stSidebarNavLink")
        return items.filter(has=self.page.get_by_text(title, exact=True))

    def go(self, title):
        """Move to a page by the menu, which is much quicker than loading its address."""
        self.menu_item(title).click()
        self.page.wait_for_function("title => document.title.startsWith(`${title} ·`)", arg=title)
        self.settle()
        return self

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.scroll_into_view_if_needed()
        self.settle()  # a scroll that is still under way would close the list
        box.click()
        self.click(option, "option")

    def text(self):
        return self.main.inner_text()

    def illegible(self):
        """List the text on the page that is tiny, printed over other text, or cut off."""
        return self.page.evaluate(Path(__file__).with_name("legibility.js").read_text("utf-8"))

    def screenshot(self, path):
        """Save the whole page, however long."""
        size = self.page.viewport_size
        height = self.main.evaluate("main => main.scrollHeight")
        self.page.set_viewport_size(size | {"height": max(height, size["height"])})
        self.settle()
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)

    def close(self):
        self.context.close()


def assert_is_page(visitor, url):
    (title,) = (entry.title for entry in PAGES if entry.url == url)
    assert visitor.page.title().startswith(title)
    assert visitor.main.get_by_role("heading", level=1).count() == 1
    assert visitor.page.get_by_role("dialog").count() == 0
    assert visitor.page.get_by_test_id("stAlertContentError").all_inner_texts() == []
