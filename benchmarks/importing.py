"""Importing: 12-megapixel JPEGs beside a plain Pillow loop, and COCO files of two sizes.

These are wall clocks, since an import uses every core: run them on a quiet machine.
"""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
from PIL import Image

from benchmarks.harness import Result, sample_photos
from eigenregions.db.workspace import Workspace
from eigenregions.engine.photos.read import STORED_SIDE
from eigenregions.engine.workflows.data.importing import import_paths

LARGE_PHOTOS = 64
COCO_PHOTOS = (500, 5000)
ROUNDS = 3


def measure() -> Iterator[Result]:
    """Time whole imports into new workspaces: reading, hashing, storing, grouping, committing."""
    with TemporaryDirectory() as scratch:
        yield _large_photos(Path(scratch))
        yield from _coco(Path(scratch))


def _large_photos(scratch: Path) -> Result:
    folder = scratch / "large"
    folder.mkdir()
    grain = np.random.default_rng(0).integers(0, 8, (3024, 4032, 1), np.uint8)
    for number, path in enumerate(sample_photos(LARGE_PHOTOS)):
        photo = Image.open(path).convert("RGB").resize((4032, 3024), Image.Resampling.BILINEAR)
        pixels = np.asarray(photo).clip(0, 248) + grain
        Image.fromarray(pixels).save(folder / f"{number}.jpg", quality=92)
    paths = sorted(folder.iterdir())

    def pillow() -> None:
        for path in paths:
            Image.open(path).resize((STORED_SIDE, STORED_SIDE * 3 // 4))

    rounds = [(_clocks(partial(_import, folder)), _clocks(pillow)) for _ in range(ROUNDS)]
    ours, peer = (np.min(rounds, axis=0) / len(paths)).tolist()
    megabytes = sum(path.stat().st_size for path in paths) / len(paths) / 1e6
    note = f"files of {megabytes:.1f} MB; processor time {ours[1]:.0f} ms against {peer[1]:.0f} ms"
    return Result("import", "12 MP JPEG", ours[0], {"Pillow open and resize": peer[0]}, 4, note)


def _coco(scratch: Path) -> Iterator[Result]:
    for count in COCO_PHOTOS:
        wall, processor = _clocks(partial(_import, _write_coco(scratch / f"coco{count}", count)))
        note = f"processor time {processor / count:.1f} ms"
        yield Result("import", f"photo, of {count:,} in COCO", wall / count, note=note)


def _write_coco(folder: Path, count: int) -> Path:
    """Write `count` distinct crops of real photos, each with 7 polygons among 80 categories."""
    folder.mkdir()
    random = np.random.default_rng(0)
    photos = [Image.open(path).convert("RGB") for path in sample_photos(500)]
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    images, annotations = [], []
    for number in range(count):
        photo, cut = photos[number % len(photos)], 4 * (number // len(photos))
        photo.crop((cut, 0, *photo.size)).resize((320, 240)).save(folder / f"{number}.jpg")
        images.append({"id": number, "file_name": f"{number}.jpg", "width": 320, "height": 240})
        for category in random.integers(0, 80, 7).tolist():
            radii = random.uniform(20, 50, (len(angles), 1))
            outline = random.uniform(50, 190, 2) + radii * np.c_[np.cos(angles), np.sin(angles)]
            shape = {"segmentation": [outline.round(2).ravel().tolist()]}
            annotations.append({"image_id": number, "category_id": category, **shape})
    categories = [{"id": number, "name": f"class {number}"} for number in range(80)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "instances.json").write_text(json.dumps(document))
    return folder


def _import(folder: Path) -> None:
    (report,) = import_paths(Workspace(Path(mkdtemp(dir=folder.parent))), [folder])
    if report.problems:
        raise SystemExit(report.problems[0])


def _clocks(work: Callable[[], None]) -> tuple[float, float]:
    """Return the milliseconds that `work` takes on the wall and in the processors."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)
