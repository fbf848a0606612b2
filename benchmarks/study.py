"""The whole study beside the same work glued from libraries, on all cores and without edgeflow.

Both sides start from undecoded files, with their libraries loaded and nothing cached. Ours runs
in a new workspace, and stores its results. Importing has no peer, and is timed apart.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchmarks.harness import Result, sample_photos
from benchmarks.peers.study import CLASSES, SEGMENTERS, glued_study
from db.results import view_records
from db.workspace import Workspace
from engine.arrays import SizeWH
from engine.workflows.importing import import_paths
from engine.workflows.study.execute import execute_run
from engine.workflows.study.plan import queue_run
from engine.workflows.study.settings import Settings, size_text
from engine.workflows.study.stages import STAGES

Value = TypeVar("Value")

PHOTOS_AT_SIZE = {(64, 48): 1248, (256, 192): 156}
_STAGES = [STAGES[name] for name in ("scores", "bases", "subsets", "table2")]


def measure() -> Iterator[Result]:
    """Time the study at both working sizes."""
    with tempfile.TemporaryDirectory() as folder:
        _run(_imported(_copied(sample_photos(24), Path(folder))), (64, 48))  # loads every kernel
    for size_wh, count in PHOTOS_AT_SIZE.items():
        with tempfile.TemporaryDirectory() as folder:
            yield _compare(sample_photos(count), size_wh, Path(folder))


def _compare(paths: Sequence[Path], size_wh: SizeWH, folder: Path) -> Result:
    def glued() -> dict[str, object]:
        with ProcessPoolExecutor() as pool:
            return glued_study(paths, size_wh, pool)

    workspace, import_ms, _ = _timed(partial(_imported, _copied(paths, folder)))
    run_id, ours_ms, ours_processor = _timed(lambda: _run(workspace, size_wh))
    theirs, peer_ms, peer_processor = _timed(glued)
    with workspace.read() as cursor:
        scores = view_records(cursor, "scores", run_id)
    fits = {name: theirs[f"scores {name}"].set_index("segmenter")["fit"] for name in CLASSES}
    gap = max(
        abs(row["fit"] - fits[row["class"]][row["segmenter"]])
        for row in scores
        if row["segmenter"] in SEGMENTERS
    )
    note = (
        f"{peer_processor / ours_processor:.1f} times in processor time; "
        f"{peer_ms / (import_ms + ours_ms):.1f} times with the import's {import_ms:,.0f} ms; "
        f"fits agree within {gap:.2f}"
    )
    work = f"{len(paths):,} photos at {size_text(size_wh)}, {os.cpu_count()} cores"
    return Result("whole study", work, ours_ms, {"glued libraries": peer_ms}, 5, note)


def _copied(paths: Sequence[Path], folder: Path) -> Path:
    for path in paths:
        source = path.parents[1]
        for name in (f"images/{path.name}", f"masks/{path.stem}.png", "classes.csv"):
            target = folder / "photos" / source.name / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, target)
    return folder


def _imported(folder: Path) -> Workspace:
    workspace = Workspace(folder / "workspace")
    import_paths(workspace, [folder / "photos"])
    return workspace


def _run(workspace: Workspace, size_wh: SizeWH) -> int:
    settings = Settings.checked(classes=CLASSES, segmenters=SEGMENTERS, size_wh=size_wh)
    run_id = queue_run(workspace, settings)
    execute_run(workspace, run_id, stages=_STAGES)
    return run_id


def _timed(work: Callable[[], Value]) -> tuple[Value, float, float]:
    """Return what `work` gives, its milliseconds, and its processor time, children included."""
    start, processor = time.perf_counter(), sum(os.times()[:4])
    value = work()
    return value, 1000 * (time.perf_counter() - start), sum(os.times()[:4]) - processor
