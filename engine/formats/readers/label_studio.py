"""Label Studio's JSON and JSON-MIN exports: polygons, rectangles, ellipses and brush strokes."""

import base64
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from ...arrays import Bools, SizeWH
from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME
from ...masks.mask import Mask
from ...photos.batch import PHOTO_SUFFIXES
from ..dataset import Annotation, Found, blaming, label, some
from ..detect.folder import Folder, read_json
from ..detect.names import stem, suffix
from ..rasters.files import decode_raster
from ..rasters.meanings import inside
from ..rasters.shapes import Layer, filled, frame_size, gathered

Region = dict[str, Any]
"""A region's geometry, labels and frame, side by side as JSON-MIN has them."""


def find(folder: Folder) -> Found | None:
    """Find the photos of tasks. Of a task's annotations, the ground truth or the last counts."""
    if not folder.json_files("label studio") or not folder.photos:
        return None
    found = Found("Label Studio")
    drawn: dict[str, tuple[str, list[Region]]] = {}
    labels: set[str] = set()
    for file in folder.json_files("label studio"):
        path, missing, before = folder.path / file, [], len(drawn)
        own_labels: set[str] = set()
        try:
            with blaming(path):
                for reference, regions in _tasks(read_json(path)):
                    own_labels.update(name for region in regions for name in _labels(region))
                    photo = folder.photos.find(reference, file)
                    if photo is None:
                        missing.append(reference.rpartition("/")[2])
                    elif photo in drawn:
                        found.skipped.append(
                            f"{path}: {photo} already has a mask, from another task"
                        )
                    else:
                        drawn[photo] = f"{path}, {photo}", regions
        except InputError as error:
            found.skipped.append(str(error))
        if len(drawn) > before:
            labels |= own_labels
        if missing:
            found.notes.append(f"{file} lists photos that are not there: {some(missing, 3)}.")
    found.classes = frozenset(labels)
    for photo, (name, regions) in drawn.items():
        found.annotations[photo] = Annotation(name, partial(_draw, regions, found.classes))
    return found if drawn or found.skipped else None


def is_brush_file(file: str) -> bool:
    """Say whether a file is from an export of brush labels to PNG or NumPy."""
    return bool(re.match(r"task-\d+-annotation-\d+-by-", stem(file)))


def _tasks(document: Any) -> Iterator[tuple[str, list[Region]]]:
    """Yield the address of each annotated task's photo, and its regions that have an area."""
    for task in document if isinstance(document, list) else [document]:
        if "result" in task:  # one annotation, as sent to cloud storage
            task = {**task["task"], "annotations": [task]}
        if "data" in task:
            annotations = task.get("annotations") or task.get("completions") or []
            done = [each for each in annotations if not each.get("was_cancelled")]
            if not done:
                continue
            best = max(done, key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or ""))
            fields, regions = task["data"], _regions(best["result"])
        else:
            lists = [value for value in task.values() if isinstance(value, list)]
            fields, regions = task, [r for each in lists for r in each if isinstance(r, dict)]
            if not regions and not task.get("annotation_id"):
                continue
        texts = [unquote(value) for value in fields.values() if isinstance(value, str)]
        addresses = [address for text in texts if suffix(address := _path(text)) in PHOTO_SUFFIXES]
        yield (addresses or [fields["image"]])[0], [r for r in regions if _has_area(r)]


def _regions(results: list[dict[str, Any]]) -> list[Region]:
    """Join the results that share an id: a shape and its labels may come separately."""
    regions: dict[object, Region] = defaultdict(dict)
    for position, result in enumerate(results):
        if "original_width" in result:
            frame = {key: result[key] for key in ("original_width", "original_height")}
            key = result.get("id", position)
            is_new_shape = _has_area(result["value"]) and _labels(result["value"])
            key = position if is_new_shape and _labels(regions.get(key, {})) else key
            regions[key].update(result["value"], **frame)
    return list(regions.values())


def _path(address: str) -> str:
    """Return the file's path from an upload's, a local storage's or a bucket's address."""
    if "?" not in address:
        return address
    parts = urlsplit(address.replace("+", "%2B"))
    query = parse_qs(parts.query)
    if "fileuri" in query:
        return base64.urlsafe_b64decode(query["fileuri"][0] + "==").decode()
    return query.get("d", query.get("filepath", [unquote(parts.path)]))[0]


def _labels(region: Region) -> list[str]:
    lists = [value for key, value in region.items() if key.endswith("labels")]
    return [label(text) for texts in lists for text in texts]


def _has_area(region: Region) -> bool:
    return any(key in region for key in ("rle", "points", "radiusX", "height", "imageDataURL"))


def _draw(regions: list[Region], looked_for: frozenset[str], photo_wh: SizeWH) -> Mask:
    sizes = {
        frame_size(r.get("original_width"), r.get("original_height"), photo_wh) for r in regions
    }
    if len(sizes) > 1:
        raise ValueError(f"its regions were drawn on photos of different sizes, {sorted(sizes)}")
    size_wh = sizes.pop() if sizes else frame_size(*photo_wh, photo_wh)

    def layers() -> Iterator[Layer]:
        for region in sorted(regions, key=lambda r: not {*_labels(r)} <= {OTHER_NAME}):
            area = _area(region, size_wh)
            yield from ((name, area) for name in _labels(region) or [UNKNOWN_NAME])

    return gathered(layers(), size_wh, looked_for)


def _area(region: Region, size_wh: SizeWH) -> Bools:
    if "rle" in region:
        return decode_brush(region["rle"], size_wh)
    if "imageDataURL" in region:
        picture = base64.b64decode(region["imageDataURL"].partition(",")[2])
        area = inside(decode_raster(picture, "a bitmask"), "a bitmask")
        if area.shape != size_wh[::-1]:
            raise ValueError("a bitmask is not of the photo's size")
        return area
    percent = np.array(size_wh) / 100
    if "points" in region:
        return filled([np.array(region["points"], float).reshape(-1, 2) * percent], size_wh)
    if "radiusX" in region:
        angles = np.linspace(0, 2 * math.pi, 180, endpoint=False)
        outline = np.c_[np.cos(angles) * region["radiusX"], np.sin(angles) * region["radiusY"]]
    else:
        outline = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [region["width"], region["height"]]
    turn = math.radians(region.get("rotation") or 0)  # clockwise, about (x, y)
    rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
    return filled([outline * percent @ rotation + percent * [region["x"], region["y"]]], size_wh)


def decode_brush(data: bytes, size_wh: SizeWH) -> Bools:
    """Decode a brush stroke: the RGBA bytes of a canvas, packed by thi.ng's ``rle-pack``.

    The stream has the number of bytes, their width in bits and four widths of lengths. Each packet
    then has a flag for a run, which width its length has, the length less one, and its values.
    """
    bits, position = f"{int.from_bytes(data):0{8 * len(data)}b}", 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        if position > len(bits):
            raise ValueError("a brush stroke is cut short")
        return int(bits[position - count : position], 2)

    total, word = take(32), take(5) + 1
    widths = [take(4) + 1 for _ in range(4)]
    if total != 4 * size_wh[0] * size_wh[1]:
        raise ValueError(f"a brush stroke does not cover {size_wh[0]}x{size_wh[1]} pixels")
    alpha, done = np.zeros(total // 4, np.uint8), 0
    while done < total:
        is_run, length = take(1), take(widths[take(2)]) + 1
        for count in [length] if is_run else [1] * length:
            if value := take(word):
                alpha[done // 4 : (done + count) // 4] = min(value, 255)
            done += count
    # Strokes are anti-aliased, and some versions paint them half transparent.
    return alpha.reshape(size_wh[::-1]) > int(alpha.max()) // 2
