"""How long each page takes to settle in Chromium, from the click to the last chart.

    python -m benchmarks.pages WORKSPACE [--wait 15] [--repeats 3] [--page URL]...

*first* is the first visit, ``--wait`` seconds after the server has started, in a browser that has
seen only the Share page. *again* is the median of later visits. *control* is the median over
choices that are made for the first time, in the page's first row of buttons or else its last
select box. All three are by clicks in an open dashboard. *link* loads the page's address anew,
scripts included. Store an evaluation and an audit first, or their pages have nothing to show.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator

from eigenregions.pages.parts.navigation import PAGES, Entry
from tests.pages.browser.driver import Server, Visitor, chromium

KINDS = ("first", "again", "control", "link")
Timing = tuple[str, str, float]
"""A page's title, one of `KINDS`, and seconds."""


def time_click(visitor: Visitor, target: Locator) -> float:
    """Return the seconds from a click until the page has settled."""
    visitor.page.evaluate(
        "addEventListener('click', event => window.clicked = event.timeStamp, {capture: true})"
    )
    target.click()
    return float(visitor.settle() - visitor.page.evaluate("window.clicked")) / 1000


def time_controls(visitor: Visitor, most: int) -> Iterator[float]:
    """Yield the seconds that each of up to `most` new choices takes on the open page."""
    buttons = visitor.main.get_by_role("radiogroup").first.get_by_role("radio", checked=False)
    boxes = visitor.main.get_by_test_id("stSelectbox").get_by_role("combobox")
    if names := buttons.all_inner_texts():
        for name in names[:most]:
            yield time_click(visitor, buttons.filter(has_text=name).first)
    elif boxes.count():
        for place in range(1, most + 1):
            boxes.last.click()
            options = visitor.page.get_by_role("option")
            options.first.wait_for()
            if options.count() <= place:
                visitor.page.keyboard.press("Escape")
                return
            yield time_click(visitor, options.nth(place))


def browse(visitor: Visitor, entries: list[Entry], repeats: int) -> Iterator[Timing]:
    """Go through the pages by the menu, and then change their controls."""
    for kind in ["first", *["again"] * repeats]:
        for entry in entries:
            yield entry.title, kind, time_click(visitor, visitor.menu_item(entry.title))
    for entry in entries:
        visitor.go(entry.title)
        for seconds in time_controls(visitor, repeats):
            yield entry.title, "control", seconds


def main() -> None:
    """Print a Markdown table of seconds."""
    parser = argparse.ArgumentParser("python -m benchmarks.pages", description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--wait", type=float, default=15)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--page", action="append", choices=[entry.url for entry in PAGES])
    options = parser.parse_args()
    entries = [entry for entry in PAGES if not options.page or entry.url in options.page]
    seconds = defaultdict(list)
    with Server(options.workspace.resolve()) as server, chromium() as browser:
        visitor = Visitor(browser).open(f"{server.url}/share")
        time.sleep(options.wait)
        for title, kind, taken in browse(visitor, entries, options.repeats):
            seconds[title, kind].append(taken)
        for entry in entries:
            visitor.open(f"{server.url}/{entry.url}")
            seconds[entry.title, "link"].append(visitor.settled / 1000)
    print(f"| page | {' | '.join(KINDS)} |\n|---{'|--:' * len(KINDS)}|")
    for entry in entries:
        samples = [seconds[entry.title, kind] for kind in KINDS]
        cells = [f"{statistics.median(taken):.2f}" if taken else "" for taken in samples]
        print(f"| {entry.title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
