"""What benchmarks share: their photos, a fair clock, and the form of a result."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from eigenregions.engine.arrays import Pixels, SizeWH
from eigenregions.engine.photos.read import read_photo, working_image

Item = TypeVar("Item")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("EIGENREGIONS_TEST_DATA", ROOT.parent / "shared"))


@dataclass(frozen=True)
class Result:
    """The time of one stage, beside the times of its peers on the same work."""

    stage: str
    work: str
    """What one timing covers, such as ``64x48 photo``."""
    ours_ms: float
    peers_ms: Mapping[str, float] = field(default_factory=dict)
    target: float | None = None
    """How many times faster than the fastest peer the stage is meant to be."""
    note: str = ""
    """How well the outputs agree, or anything else that the ratio needs beside it."""

    @classmethod
    def of(
        cls,
        stage: str,
        work: str,
        times_ms: Mapping[str, float],
        target: float | None = None,
        note: str = "",
    ) -> "Result":
        """Make a result from `race`'s times, of which one is called ``ours``."""
        peers = {name: ms for name, ms in times_ms.items() if name != "ours"}
        return cls(stage, work, times_ms["ours"], peers, target, note)


def sample_photos(count: int) -> list[Path]:
    """Return about `count` real photos, spread evenly over the data sets."""
    paths = sorted(DATA.glob("photos/*/images/*"))
    if not paths:
        raise SystemExit(f"No photos in {DATA}/photos/*/images: set EIGENREGIONS_TEST_DATA.")
    return paths[:: max(len(paths) // count, 1)][:count]


def working_images(count: int, size_wh: SizeWH) -> list[Pixels]:
    """Return `sample_photos` at a working size."""
    return [working_image(read_photo(path).pixels, size_wh) for path in sample_photos(count)]


def race(
    runners: Mapping[str, Callable[[Item], object]], items: Sequence[Item], rounds: int = 3
) -> dict[str, float]:
    """Return each runner's milliseconds of processor time per item, in its best round.

    Each is warmed up first, and they take turns, so that a busy machine slows them alike.
    """
    for run in runners.values():
        run(items[0])
    best = dict.fromkeys(runners, float("inf"))
    for _ in range(rounds):
        for name, run in runners.items():
            start = time.process_time()
            for item in items:
                run(item)
            best[name] = min(best[name], 1000 * (time.process_time() - start) / len(items))
    return best
