"""Finding near-copies among real photos."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from benchmarks.harness import Result, race, sample_photos
from eigenregions.engine.photos.copies import copy_groups, signature
from eigenregions.engine.photos.read import read_photo


def measure() -> Iterator[Result]:
    """Group photos with changed copies of themselves."""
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
    yield Result("near-copies", "photo", milliseconds, note=note)


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(pixels).reduce(2).save(file, "JPEG", quality=40)
    return np.asarray(Image.open(file))


def _moved(pixels: np.ndarray) -> np.ndarray:
    top, left = (round(0.03 * side) for side in pixels.shape[:2])
    return (0.9 * pixels[top:, left:]).astype(np.uint8)
