"""``python -m benchmarks.commands WORKSPACE PHOTOS``: time each command, twice in a row.

WORKSPACE has a finished run that studied sky; it gains tunings and a pick. PHOTOS is a folder of
photos for the commands that take files.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import ROOT

COMMANDS = [
    "--help",
    "results scores",
    "results masks",
    "results rates --by dataset",
    "runs list",
    "datasets list",
    "segment {photos} --segmenter meanshift --out {out}",
    "classify {photos}",
    "correct {photos} --out {out}",
    "report --out {out}.html",
    "export tables --out {out}",
    "export manifest --out {out}.json",
    "compare 1:kmeans 1:meanshift",
    "tune --segmenter felzenszwalb --class sky",
    "pick --class sky --photos 5",
    "backup {out}.zip",
]


def seconds(workspace: Path, command: str, photos: Path) -> str:
    """Run a command in a new process, and return its time, or that it failed."""
    with TemporaryDirectory() as scratch:
        arguments = [word.format(photos=photos, out=f"{scratch}/out") for word in command.split()]
        started = time.perf_counter()
        program = [sys.executable, ROOT / "eigenregions.py", "--workspace", workspace]
        done = subprocess.run([*program, *arguments], capture_output=True)
        return "refused" if done.returncode else f"{time.perf_counter() - started:.2f}"


def main() -> None:
    """Print a Markdown table of seconds."""
    parser = argparse.ArgumentParser("python -m benchmarks.commands", description=main.__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--skip", action="append", default=[], metavar="COMMAND")
    options = parser.parse_args()
    print("| Command | First | Again |\n|---|--:|--:|")
    for command in COMMANDS:
        if command.split()[0] not in options.skip:
            times = [seconds(options.workspace, command, options.photos) for _ in range(2)]
            print(f"| `{command}` | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
