"""``classify`` beside DINOv2-small with a linear head, from the file to the answer, on one core.

The peer needs an environment of its own, named by ``DINOV2_PYTHON``::

    python3 -m venv /tmp/dinov2 && /tmp/dinov2/bin/pip install torch==2.13.0 transformers pillow
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import ROOT, Result, race, sample_photos
from eigenregions.engine.models.maps.files import builtin_model
from eigenregions.engine.photos.read import read_photo
from eigenregions.engine.workflows.apply.classifying import map_png

PEER = "DINOv2-small"


def _scores(path: Path) -> object:
    return builtin_model().predict(read_photo(path).pixels).scores()


def _maps(path: Path) -> object:
    photo = read_photo(path)
    prediction = builtin_model().predict(photo.pixels)
    return prediction.scores(), [
        map_png(plane, photo.size_wh) for plane in prediction.maps().values()
    ]


@contextmanager
def _peer() -> Iterator[Callable[[str, Path], float] | None]:
    """Yield a function that has the peer do some work, and returns its milliseconds."""
    if not (python := os.environ.get("DINOV2_PYTHON")):
        yield None
        return
    command = [python, "-I", ROOT / "benchmarks" / "peers" / "dinov2.py"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def ask(work: str, path: Path) -> float:
            print(work, path, file=peer.stdin, flush=True)
            return 1000 * float(peer.stdout.readline())

        yield ask


def _cold_ms(path: Path) -> float:
    with tempfile.TemporaryDirectory() as workspace:
        command = [
            sys.executable,
            ROOT / "eigenregions.py",
            "--workspace",
            workspace,
            "classify",
            path,
        ]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return 1000 * (time.perf_counter() - start)


def measure() -> Iterator[Result]:
    """Time scores alone, scores with maps, and a cold command."""
    paths = sample_photos(8)
    with _peer() as ask:
        for work, ours in (("scores", _scores), ("maps", _maps)):
            rounds = []
            for _ in range(2):
                times = race({"ours": ours}, paths, rounds=1)
                if ask:
                    times[PEER] = sum(ask(work, path) for path in paths) / len(paths)
                rounds.append(times)
            best = {name: min(times[name] for times in rounds) for name in rounds[0]}
            note = "decoding included" if ask else f"set DINOV2_PYTHON to time {PEER}"
            stage = "classify --maps" if work == "maps" else "classify"
            yield Result.of(stage, "photo", best, target=10, note=note)
    cold = min(_cold_ms(paths[0]) for _ in range(2))
    yield Result("classify, cold command", "one photo", cold, note="wall clock; the aim is 2 s")
