"""Whole imports of camera-sized JPEGs, and finding near-copies."""

import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Result, race, sample_photos
from db.workspace import Workspace
from engine.photos.copies import copy_groups, signature
from engine.photos.read import STORED_SIDE, read_photo
from engine.workflows.importing import import_paths

_CAMERA_WH = (4000, 3000)
_CAMERA_PHOTOS = 24


def measure() -> Iterator[Result]:
    """Time both."""
    with tempfile.TemporaryDirectory() as scratch:
        yield _camera_import(Path(scratch))
    yield _near_copies()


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


def _near_copies() -> Result:
    photos = [read_photo(path).pixels for path in sample_photos(300)]
    changed = [*map(_shrunk, photos), *map(_moved, photos)]
    rows = np.array([np.frombuffer(signature(each), np.uint8) for each in [*photos, *changed]])
    originals, shrunk, moved = copy_groups(rows).reshape(3, -1)
    note = (
        f"found {np.mean(shrunk == originals):.0%} of halved copies at JPEG quality 40 and "
        f"{np.mean(moved == originals):.0%} of those cropped by 3% and darkened; "
        f"{len(photos) - len(set(originals))} of {len(photos)} different photos were joined"
    )
    milliseconds = race({"ours": copy_groups}, [rows])["ours"] / len(rows)
    return Result("near-copies", "photo", milliseconds, note=note)


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(pixels).reduce(2).save(file, "JPEG", quality=40)
    return np.asarray(Image.open(file))


def _moved(pixels: np.ndarray) -> np.ndarray:
    top, left = (round(0.03 * side) for side in pixels.shape[:2])
    return (0.9 * pixels[top:, left:]).astype(np.uint8)
