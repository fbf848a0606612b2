"""How long the playground takes in Chromium, from a slider's step to the new regions on screen.

python -m benchmarks.playground WORKSPACE
"""

import statistics
import sys
from pathlib import Path

from eigenregions.engine.segmenters.table import DEFAULT_SEGMENTERS
from tests.pages.browser.driver import Server, Visitor, chromium

STEPS = 3  # mean shift's first slider ends four steps above its default


def time_step(visitor: Visitor) -> float:
    """Return the seconds from a key on the first slider until the page has settled."""
    visitor.page.evaluate(
        "addEventListener('keydown', event => window.pressed = event.timeStamp, {capture: true})"
    )
    address = visitor.page.url
    visitor.main.get_by_role("slider").first.press("ArrowRight")
    visitor.page.wait_for_url(lambda url: url != address)
    return float(visitor.settle() - visitor.page.evaluate("window.pressed")) / 1000


def main() -> None:
    """Print a Markdown table of median seconds."""
    print("| segmenter | seconds |\n|---|--:|")
    with Server(Path(sys.argv[1]).resolve()) as server, chromium() as browser:
        visitor = Visitor(browser).open(f"{server.url}/playground")
        for name in DEFAULT_SEGMENTERS:
            visitor.select("Segmenter", name)
            print(f"| {name} | {statistics.median(time_step(visitor) for _ in range(STEPS)):.2f} |")


if __name__ == "__main__":
    main()
