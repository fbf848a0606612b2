"""The whole study beside the same work glued from libraries, on all cores and without edgeflow.

Both sides have their libraries loaded and no regions cached. Ours is a run in a new workspace, and
stores its results. At the default size, importing has made its working images, so the peer starts
from those too; at another size both decode. The note also compares everything from the files on,
though our import stores, hashes and groups the photos, which the peer does not.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.harness import Result, sample_photos
from benchmarks.peers.study import CLASSES, SEGMENTERS, glued_study, read_photos
from eigenregions.db.queries.results import view_records
from eigenregions.db.workspace import Workspace
from eigenregions.engine.arrays import Floats, SizeWH
from eigenregions.engine.photos.read import WORKING_SIZE_WH
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings, size_text

Value = TypeVar("Value")

PHOTOS_AT_SIZE = {(64, 48): 1248, (256, 192): 156}
_ANALYSES = ("subsets", "classifiers")


def measure() -> Iterator[Result]:
    """Time the study at both working sizes."""
    with tempfile.TemporaryDirectory() as folder:
        _run(_imported(_copied(sample_photos(24), Path(folder))), (64, 48))  # loads every kernel
    for size_wh, count in PHOTOS_AT_SIZE.items():
        with tempfile.TemporaryDirectory() as folder:
            yield _compare(sample_photos(count), size_wh, Path(folder))


def _compare(paths: Sequence[Path], size_wh: SizeWH, folder: Path) -> Result:
    workspace, importing = _timed(_imported, _copied(paths, folder))
    run_id, ours = _timed(_run, workspace, size_wh)
    read, reading = _timed(_on_processes, read_photos, paths, size_wh)
    theirs, studying = _timed(_on_processes, glued_study, read)
    peer = studying if size_wh == WORKING_SIZE_WH else reading + studying
    with workspace.read() as cursor:
        scores = view_records(cursor, "scores", run_id)
    fits = {name: theirs[f"scores {name}"].set_index("segmenter")["fit"] for name in CLASSES}
    gap = max(
        abs(row["fit"] - fits[row["class"]][row["segmenter"]])
        for row in scores
        if row["segmenter"] in SEGMENTERS
    )
    from_files = (reading + studying) / (importing + ours)
    note = (
        f"{peer[1] / ours[1]:.1f} times in processor time; {from_files[0]:.1f} times from the "
        f"files, with our import's {importing[0]:,.0f} ms; fits agree within {gap:.2f}"
    )
    work = f"{len(paths):,} photos at {size_text(size_wh)}, {os.cpu_count()} cores"
    return Result("whole study", work, ours[0], {"glued libraries": peer[0]}, 5, note)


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
    settings = Settings.checked(
        classes=CLASSES, segmenters=SEGMENTERS, size_wh=size_wh, analyses=_ANALYSES
    )
    run_id = queue_run(workspace, settings, afresh=True)
    execute_run(workspace, run_id)
    return run_id


def _on_processes(work: Callable[..., Value], *arguments: object) -> Value:
    with ProcessPoolExecutor() as pool:
        return work(*arguments, pool)


def _timed(work: Callable[..., Value], *arguments: object) -> tuple[Value, Floats]:
    """Return what `work` gives, and its milliseconds by the clock and on the processors."""

    def now() -> Floats:
        return 1000 * np.array([time.perf_counter(), sum(os.times()[:4])])

    start = now()
    return work(*arguments), now() - start
