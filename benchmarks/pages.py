"""How long each page takes to settle in Chromium, from the click to the last chart.

    python -m benchmarks.pages WORKSPACE [--people N] [--page URL]...

*cold* is the first visit after the server starts, when nothing is imported or remembered; *warm*
is the median of later visits; *control* is the median over choices made for the first time. All
three are by clicks in an open dashboard. *link* loads the page's address anew, scripts included.
With ``--people``, that many browsers do this at once, sharing the machine with the server.
"""

import argparse
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import Locator

from eigenregions.pages.parts.navigation import PAGES, Entry
from tests.pages.browser.driver import Server, Visitor, chromium

REPEATS = 3
KINDS = ("cold", "warm", "control", "link")
Timing = tuple[str, str, float]
"""A page's title, one of `KINDS`, and seconds."""


def time_click(visitor: Visitor, target: Locator) -> float:
    """Return the seconds from a click until the page has settled."""
    visitor.page.evaluate(
        "addEventListener('click', event => window.clicked = event.timeStamp, {capture: true})"
    )
    target.click()
    return float(visitor.settle() - visitor.page.evaluate("window.clicked")) / 1000


def browse(address: str, entries: list[Entry]) -> list[Timing]:
    """Go through the pages as one person."""
    timings = []
    with chromium() as browser:
        visitor = Visitor(browser).open(f"{address}/share")
        for kind in ["cold", *["warm"] * REPEATS]:
            for entry in entries:
                item = visitor.menu_item(entry.title)
                timings.append((entry.title, kind, time_click(visitor, item)))
        for entry in entries:
            settled = visitor.open(f"{address}/{entry.url}").settled
            timings.append((entry.title, "link", settled / 1000))
            choices = visitor.main.get_by_role("radiogroup").first.get_by_role("radio")
            for choice in choices.all()[1 : REPEATS + 1]:
                timings.append((entry.title, "control", time_click(visitor, choice)))
    return timings


def main() -> None:
    """Print a Markdown table of seconds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--people", type=int, default=1)
    parser.add_argument("--page", action="append", choices=[entry.url for entry in PAGES])
    options = parser.parse_args()
    entries = [entry for entry in PAGES if not options.page or entry.url in options.page]
    seconds = defaultdict(list)
    with Server(options.workspace.resolve()) as server, ThreadPoolExecutor(options.people) as pool:
        for person in [pool.submit(browse, server.url, entries) for _ in range(options.people)]:
            for title, kind, taken in person.result():
                seconds[title, kind].append(taken)
    print(f"| page | {' | '.join(KINDS)} |\n|---{'|--:' * len(KINDS)}|")
    for entry in entries:
        samples = [seconds[entry.title, kind] for kind in KINDS]
        cells = [f"{statistics.median(taken):.2f}" if taken else "" for taken in samples]
        print(f"| {entry.title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
