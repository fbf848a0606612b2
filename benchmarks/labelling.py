"""``python -m benchmarks.labelling WORKSPACE``: how soon a click on the Label page shows.

It labels a few photos under the name ``benchmark``, so give it a copy of a workspace.
"""

import argparse
import statistics
from pathlib import Path

from tests.pages.browser.driver import Server, Visitor, chromium

# Notes, for each press, the time until the frame that shows it has been drawn.
_WATCH = """() => {
    window.shown = [];
    addEventListener('pointerdown', event => requestAnimationFrame(
        () => setTimeout(() => window.shown.push(performance.now() - event.timeStamp))
    ), {capture: true});
}"""


def main() -> None:
    """Print the median and the worst time from a click to its colour."""
    parser = argparse.ArgumentParser("python -m benchmarks.labelling", description=main.__doc__)
    parser.add_argument("workspace", type=Path)
    with Server(parser.parse_args().workspace.resolve()) as server, chromium() as browser:
        visitor = Visitor(browser).open(f"{server.url}/label?order=all&labeller=benchmark")
        visitor.page.evaluate(_WATCH)
        for _ in range(3):
            for step in range(1, 8):
                position = {"x": 40 * step, "y": 40 * step}
                visitor.page.locator(".labeller canvas").click(position=position)
                visitor.page.wait_for_timeout(250)
            visitor.page.keyboard.press("ArrowRight")
            visitor.settle()
        shown = visitor.page.evaluate("window.shown")
    print(
        f"{len(shown)} clicks: median {statistics.median(shown):.0f} ms, worst {max(shown):.0f} ms"
    )


if __name__ == "__main__":
    main()
