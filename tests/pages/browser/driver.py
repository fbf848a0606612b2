"""A served workspace, and a visitor in Chromium. The page benchmark uses these too."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from playwright.sync_api import sync_playwright

from eigenregions.pages.parts.navigation import PAGES

ROOT = Path(__file__).parents[3]
PATIENCE_SECONDS = 90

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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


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
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            self.command(options), stdout=self._log, stderr=self._log, cwd=tempfile.gettempdir()
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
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

    def _answers(self):
        try:
            return self.request("/_stcore/health").status == 200
        except OSError:
            return False

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()


class Visitor:
    """A fresh browser profile. `page` is Playwright's; `options` are those of its contexts."""

    def __init__(self, browser, **options):
        options.setdefault("viewport", {"width": 1400, "height": 1000})
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")

    def open(self, address):
        self.status = self.page.goto(address).status
        if self.status == 200:
            self.settle()
        return self

    def settle(self, quiet_ms=400):
        """Wait until all is drawn; return when that was, by the page's clock. Fail on a crash."""
        self.settled = self.page.evaluate(_SETTLE, [quiet_ms, PATIENCE_SECONDS * 1000])
        crashes = self.page.get_by_test_id("stException").all_inner_texts()
        assert not crashes, f"{self.page.url} crashed (the server's log has the cause): {crashes}"
        return self.settled

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def menu_item(self, title):
        """Return the link to a page. If it is a tab of another, go to that one first."""
        titles = {entry.url: entry.title for entry in PAGES}
        if under := next(entry.under for entry in PAGES if entry.title == title):
            self.go(titles[under])
            return self.page.locator(".st-key-tabs a").filter(has_text=title)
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
