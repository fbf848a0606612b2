"""Evaluating three models on the driving frames, beside torchmetrics and FiftyOne; and its memory.

The peers run in the Python that ``$PEERS_PYTHON`` names, and FiftyOne on the MongoDB server that
``$FIFTYONE_DATABASE_URI`` names. The times are wall clocks: run them on a quiet machine.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

import eigenregions as er
from benchmarks.harness import DATA, ROOT, Result

MODELS = ("shifted", "blurred", "coarse")
LEGEND = DATA / "driving/classes.csv"
LARGE_WH, LARGE_COUNTS = (2048, 1024), (200, 2000)
ROUNDS = 3
_VOID, _BUILDING = 11, 1


def measure() -> Iterator[Result]:
    """Time the function and the command from PNG files, boundary F included."""
    masks = sorted(DATA.glob("driving/*annot/*.png"))
    with TemporaryDirectory() as scratch:
        folders = write_frames(Path(scratch, "small"), masks)
        yield from function_results(folders)
        yield command_result(folders)
        yield memory_result(write_frames(Path(scratch, "large"), masks[::12], LARGE_WH))


def write_frames(
    folder: Path, masks: list[Path], size_wh: tuple[int, int] | None = None
) -> list[Path]:
    """Write the masks, and three models' maps that spoil them. Return the folders, truth first."""
    folders = [folder / name for name in ("truth", *MODELS)]
    for path in masks:
        truth = np.asarray(Image.open(path))
        if size_wh:
            truth = cv2.medianBlur(cv2.resize(truth, size_wh, interpolation=cv2.INTER_NEAREST), 5)
        filled = np.where(truth == _VOID, _BUILDING, truth).astype(np.uint8)
        coarse = filled[4::8, 4::8].repeat(8, 0).repeat(8, 1)
        maps = truth, np.roll(filled, (3, 4), (0, 1)), cv2.medianBlur(filled, 9), coarse
        for place, values in zip(folders, maps, strict=True):
            place.mkdir(parents=True, exist_ok=True)
            Image.fromarray(values).save(place / path.name)
    return folders


def function_results(folders: list[Path]) -> Iterator[Result]:
    """Set `er.evaluate`, on one thread and on all, against torchmetrics' IoU at its fastest."""
    counts = sorted({1, os.cpu_count() or 1})
    timed = [found for threads in counts if (found := _peer("torchmetrics", folders, threads))]
    peers, note = {}, ""
    evaluate = partial(er.evaluate, folders[0], folders[1:], classes=LEGEND)
    means = evaluate().scores.query("`class` == 'mean'")["pooled_iou"]
    if timed:
        peers["torchmetrics"], theirs = min(timed)
        note = f"mIoU differs by at most {np.abs(means - theirs).max():.0e}"
    for jobs in counts:
        ours = _best_ms(partial(evaluate, jobs=jobs))
        yield Result(f"er.evaluate, jobs={jobs}", _work(folders), ours, peers, 2, note)


def command_result(folders: list[Path]) -> Result:
    """Set the whole command, which stores its result, against FiftyOne's evaluation calls alone."""
    workspace = folders[0].parent / "workspace"
    _command(workspace, "import", DATA / "driving")
    rounds = iter(range(ROUNDS))

    def evaluate() -> None:  # in another order each time, so that nothing is stored already
        turn = next(rounds)
        _command(workspace, "evaluate", "driving", *folders[1 + turn :], *folders[1 : 1 + turn])

    found = os.environ.get("FIFTYONE_DATABASE_URI") and _peer("fiftyone", folders, 1)
    peers = {"FiftyOne": found[0]} if found else {}
    note = "ours includes starting Python; the peer's excludes that, and loading the samples"
    return Result("evaluate command", _work(folders), _best_ms(evaluate), peers, 2, note)


def memory_result(folders: list[Path]) -> Result:
    """Give the command's peak memory on a few hundred large frames, and on ten times as many."""
    peaks, originals = [], sorted(folders[0].iterdir())
    for count in LARGE_COUNTS:
        linked = [folder.with_name(f"{folder.name}{count}") for folder in folders]
        for folder, links in zip(folders, linked, strict=True):
            links.mkdir()
            for number in range(count):
                original = folder / originals[number % len(originals)].name
                (links / f"{number}.png").hardlink_to(original)
        started = time.perf_counter()
        peak = _command(folders[0].parent / f"w{count}", "evaluate", *linked, "--classes", LEGEND)
        peaks.append(f"{peak / 1e6:,.0f} MB for {count:,}")
    milliseconds = 1000 * (time.perf_counter() - started) / LARGE_COUNTS[-1]
    work = "{}x{} frame, 3 models".format(*LARGE_WH)
    return Result("evaluate command", work, milliseconds, note=f"peak memory {', '.join(peaks)}")


def _work(folders: list[Path]) -> str:
    return f"{len(list(folders[0].iterdir()))} frames, 3 models"


def _best_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return min(times)


def _command(workspace: Path, *arguments: object) -> int:
    """Run the command line, and return its peak memory in bytes."""
    command = [sys.executable, ROOT / "eigenregions.py", "--workspace", workspace, *arguments]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _peer(name: str, folders: list[Path], threads: int) -> tuple[float, list[float]] | None:
    if not (python := os.environ.get("PEERS_PYTHON")):
        return None
    command = [python, "-P", ROOT / "benchmarks/peers/evaluation.py", name, *folders]
    settings = os.environ | {"OMP_NUM_THREADS": str(threads), "FIFTYONE_DO_NOT_TRACK": "true"}
    done = subprocess.run(command, env=settings, capture_output=True, text=True, check=True)
    found = json.loads(done.stdout.splitlines()[-1])
    return 1000 * found["seconds"][0], found["scores"]
