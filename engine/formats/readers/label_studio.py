"""Label Studio's JSON and JSON-MIN exports: polygons, vectors, boxes, ellipses, brush strokes."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from ...arrays import Bools, SizeWH
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME
from ...masks.mask import Mask
from ...photos.batch import PHOTO_SUFFIXES
from ..dataset import Annotation, Found, label, some
from ..detect.folder import Folder
from ..detect.lookup import Lookup, listed_photos
from ..detect.names import file_split, stem, suffix
from ..detect.versions import check_files
from ..documents import read_json
from ..placing import Canvas
from ..rasters.files import decode_raster
from ..rasters.one_class import inside
from ..rasters.shapes import (
    Layer,
    Points,
    box,
    drawing_size,
    ellipse,
    filled,
    gathered,
    placed,
    rotated,
    stated_size,
)

Region = dict[str, Any]
"""A region's geometry, labels and frame, side by side as JSON-MIN has them."""

_CURVE_STEPS = np.linspace(0, 1, 24, endpoint=False)[:, None]


def find(folder: Folder) -> Found | None:
    """Find the photos of tasks. Of a task's annotations, the ground truth or the last counts."""
    files = folder.truth(folder.documents("label studio"))
    if not files or not folder.likely_photos:
        return None
    found = Found("Label Studio")
    lookup = Lookup(folder.likely_photos, folder.choices.pair_by)
    by_file: dict[str, dict[str, list[Region]]] = {}
    labels: set[str] = set()
    for file in files:
        with found.reading(folder.path, file):
            tasks = defaultdict(list)
            for reference, regions in _tasks(read_json(folder.path / file)):
                tasks[reference].append(regions)
            every = [region for each in tasks.values() for regions in each for region in regions]
            used = {name for region in every if _has_area(region) for name in _labels(region)}
            by_file[file] = {}
            for reference, photo in listed_photos(folder, lookup, file, tasks, found).items():
                first, *others = tasks[reference]
                if any(regions != first for regions in others):
                    found.skipped.append(f"{folder.path / file}: several tasks annotate {photo}")
                else:
                    by_file[file][photo] = list(filter(_has_area, first))
                    labels |= used
            if flat := sorted({name for r in every if not _has_area(r) for name in _labels(r)}):
                found.notes.append(f"{file}: points and open lines are left out: {some(flat)}.")
    check_files(folder, by_file, lambda a, b, photo: by_file[a][photo] != by_file[b][photo])
    found.classes = frozenset(labels)
    for file, drawn in by_file.items():
        for photo, regions in drawn.items():
            draw, size = partial(_draw, regions, found.classes), partial(_stated_size, regions)
            name = f"{folder.path / file}, {photo}"
            found.annotations[photo] = Annotation(
                name,
                draw,
                size,
                "upright",
                split=file_split(file),
                labels_in_use=frozenset(found.classes),
            )
    found.decide("legend", "the regions' labels", "the format says so")
    return found


def is_brush_file(file: str) -> bool:
    """Say whether a file is from an export of brush labels to PNG or NumPy."""
    return bool(re.match(r"task-\d+-annotation-\d+-by-", stem(file)))


def _tasks(document: Any) -> Iterator[tuple[str, list[Region]]]:
    """Yield the address of each annotated photo, and its regions."""
    tasks: dict[object, tuple[dict[str, Any], list[dict[str, Any]]]] = {}
    for position, row in enumerate(document if isinstance(document, list) else [document]):
        if "result" in row:  # one annotation, as sent to cloud storage
            row = {**row["task"], "annotations": [row]}
        if "data" in row:
            tasks[position] = row["data"], row.get("annotations") or row.get("completions") or []
            continue
        # JSON-MIN has a row for each annotation, the latest first.
        lists = [value for value in row.values() if isinstance(value, list)]
        regions = [region for each in lists for region in each if isinstance(region, dict)]
        if regions or row.get("annotation_id"):
            key = (row["id"], *_addresses(row).values()) if "id" in row else position
            annotation = {"updated_at": row.get("updated_at"), "regions": regions}
            tasks.setdefault(key, (row, []))[1].append(annotation)
    for fields, annotations in tasks.values():
        if done := [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]:
            best = max(done, key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or ""))
            regions = best["regions"] if "regions" in best else _regions(best["result"])
            yield from _by_photo(fields, regions)


def _addresses(fields: dict[str, Any]) -> dict[object, str]:
    """Return a task's photos by their field, with the position where a field lists several."""
    texts: dict[object, Any] = {}
    for key, value in fields.items():
        texts[key] = value
        if isinstance(value, list):
            texts |= {(key, position): text for position, text in enumerate(value)}
    paths = {key: _path(unquote(text)) for key, text in texts.items() if isinstance(text, str)}
    return {key: path for key, path in paths.items() if suffix(path) in PHOTO_SUFFIXES}


def _by_photo(fields: dict[str, Any], regions: list[Region]) -> Iterator[tuple[str, list[Region]]]:
    """Give each region to the photo that its ``to_name`` and ``item_index`` say."""
    addresses = _addresses(fields) or {"image": fields["image"]}
    if len(distinct := set(addresses.values())) == 1:
        yield distinct.pop(), regions
        return
    lists = {key[0] for key in addresses if isinstance(key, tuple)}
    by_key = defaultdict(list)
    for region in regions:
        name, position = region.get("to_name"), region.get("item_index")
        name = next(iter(lists)) if position is not None and len(lists) == 1 else name
        key = name if position is None else (name, position)
        if key not in addresses:
            raise ValueError(
                f"a task shows several photos, {some(distinct, 3)}, and does not say which a "
                "region is on. Export as JSON, with each Image tag named like its data field"
            )
        by_key[key].append(region)
    yield from ((addresses[key], drawn) for key, drawn in by_key.items())


def _regions(results: list[dict[str, Any]]) -> list[Region]:
    """Join the results that share an id: a shape and its labels may come separately."""
    regions: dict[object, Region] = defaultdict(dict)
    for position, result in enumerate(results):
        if "original_width" in result:
            kept = ("original_width", "original_height", "to_name", "item_index")
            key = result.get("id", position)
            is_new_shape = _has_area(result["value"]) and _labels(result["value"])
            key = position if is_new_shape and _labels(regions.get(key, {})) else key
            regions[key].update(result["value"], **{name: result.get(name) for name in kept})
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
    if "vertices" in region:
        return bool(region.get("closed"))
    return any(key in region for key in ("rle", "points", "radiusX", "height", "imageDataURL"))


def _stated_size(regions: list[Region]) -> SizeWH | None:
    sizes = {stated_size(r.get("original_width"), r.get("original_height")) for r in regions}
    if len(sizes) > 1:
        raise ValueError("its regions were drawn on photos of different sizes")
    return sizes.pop() if sizes else None


def _draw(regions: list[Region], looked_for: frozenset[str], canvas: Canvas) -> Mask:
    size_wh = drawing_size(_stated_size(regions), canvas)

    def layers() -> Iterator[Layer]:
        for region in sorted(regions, key=lambda r: not {*_labels(r)} <= {OTHER_NAME}):
            area = _area(region, size_wh)
            yield from ((name, area) for name in _labels(region) or [UNKNOWN_NAME])

    return placed(gathered(layers(), size_wh, looked_for), canvas)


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
    if "vertices" in region:
        return filled([_vector_outline(region["vertices"]) * percent], size_wh)
    if "radiusX" in region:
        outline = ellipse(region["radiusX"], region["radiusY"])
    else:
        outline = box(0, 0, region["width"], region["height"])
    turned = rotated(outline * percent, region.get("rotation") or 0)
    return filled([turned + percent * [region["x"], region["y"]]], size_wh)


def _vector_outline(vertices: list[dict[str, Any]]) -> Points:
    """Follow a closed path's links. A Bezier vertex has a control point towards each neighbour."""
    following = {vertex.get("prevPointId"): vertex for vertex in vertices}
    if any(following):
        ordered = [following.get(None, vertices[0])]
        while len(ordered) < len(vertices):
            if len(following) < len(vertices) or ordered[-1]["id"] not in following:
                raise ValueError("a closed vector branches, or is in pieces")
            ordered.append(following[ordered[-1]["id"]])
        vertices = ordered

    def xy(vertex: dict[str, Any], control: str = "") -> Points:
        point = (vertex.get("isBezier") and vertex.get(control)) or vertex
        return np.array([point["x"], point["y"]], np.float64)

    t = _CURVE_STEPS
    return np.concatenate([
        (1 - t) ** 3 * xy(start) + 3 * (1 - t) ** 2 * t * xy(start, "controlPoint2")
        + 3 * (1 - t) * t**2 * xy(end, "controlPoint1") + t**3 * xy(end)
        for start, end in zip(vertices, [*vertices[1:], vertices[0]], strict=True)
    ])  # fmt: skip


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
