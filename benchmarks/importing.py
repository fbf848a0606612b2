"""Whole imports of camera-sized JPEGs."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Result, sample_photos
from db.workspace import Workspace
from engine.photos.read import STORED_SIDE
from engine.workflows.importing import import_paths

_CAMERA_WH = (4000, 3000)
_CAMERA_PHOTOS = 24


def measure() -> Iterator[Result]:
    """Time an import beside a plain loop."""
    with tempfile.TemporaryDirectory() as scratch:
        yield _camera_import(Path(scratch))


def _camera_import(scratch: Path) -> Result:
    """Compare by the wall clock, since an import uses every core and the loop uses one."""
    folder = scratch / "camera"
    folder.mkdir()
    grain = np.random.default_rng(0).integers(0, 12, (*_CAMERA_WH[::-1], 1), np.uint8)
    for number, path in enumerate(sample_photos(_CAMERA_PHOTOS)[:_CAMERA_PHOTOS]):
        enlarged = Image.open(path).convert("RGB").resize(_CAMERA_WH, Image.Resampling.BILINEAR)
        pixels = np.minimum(np.asarray(enlarged), 243) + grain
        Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=90)
    files = sorted(folder.iterdir())
    import_paths(Workspace(scratch / "warm"), files[:1])
    workspace = Workspace(scratch / "timed")
    with workspace.read():
        pass  # makes the schema

    start = time.perf_counter()
    import_paths(workspace, [folder])
    middle = time.perf_counter()
    for file in files:
        Image.open(file).convert("RGB").resize((STORED_SIDE, STORED_SIDE * 3 // 4))
    seconds = {"ours": middle - start, "Pillow, open and resize": time.perf_counter() - middle}
    times = {name: 1000 * total / len(files) for name, total in seconds.items()}
    megabytes = sum(file.stat().st_size for file in files) / len(files) / 1e6
    note = f"wall clock, all cores; {megabytes:.1f} MB files; ours also hashes, stores and groups"
    return Result.of("import", "12 MP JPEG", times, target=4, note=note)
