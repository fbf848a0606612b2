"""LabelMe: a JSON file of shapes for each photo, which it may also embed."""

import base64
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from posixpath import splitext
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ...arrays import Bools, SizeWH
from ...errors import InputError
from ...masks.mask import Mask
from ..dataset import Annotation, Found, blaming, label
from ..detect.folder import Folder, read_json
from ..rasters.files import decode_raster
from ..rasters.shapes import Layer, checked_points, frame_size, gathered

_LINE_WIDTH, _POINT_RADIUS = 10, 5  # as LabelMe's own export draws them


def find(folder: Folder) -> Found | None:
    """Pair LabelMe files with photos. Every label in use counts as looked for in every photo."""
    found = Found("LabelMe")
    labels: set[str] = set()
    files: dict[str, str] = {}
    for file in folder.json_files("labelme"):
        path = folder.path / file
        try:
            with blaming(path):
                document = read_json(path)
                labels.update(label(shape["label"]) for shape in document["shapes"])
                photo = _photo(folder, file, document["imagePath"] or "")
            if photo is None and not document.get("imageData"):
                raise InputError(f"{path}: its photo, {document['imagePath']}, is not there")
            if photo in files:
                raise InputError(f"{path}: its photo already has a mask, {files[photo]}")
        except InputError as error:
            found.skipped.append(str(error))
            continue
        files[photo or file] = file
        if photo is None:
            found.embedded[file] = _embedded_photo
    if not files:
        return None
    found.classes = frozenset(labels) | folder.listed_classes()
    for photo, file in files.items():
        path = folder.path / file
        found.annotations[photo] = Annotation(str(path), partial(_draw, path, found.classes))
    return found


def _photo(folder: Folder, file: str, image_path: str) -> str | None:
    """Trust the file's own name first: renaming a pair leaves ``imagePath`` behind."""
    by_name = folder.photos.find(splitext(file)[0] + splitext(image_path)[1], file)
    return by_name or folder.photos.find(image_path, file)


def _embedded_photo(path: Path) -> bytes:
    with blaming(path):
        return base64.b64decode(read_json(path)["imageData"])


def _draw(path: Path, looked_for: frozenset[str], photo_wh: SizeWH) -> Mask:
    document = read_json(path)
    size_wh = frame_size(document.get("imageWidth"), document.get("imageHeight"), photo_wh)

    def layers() -> Iterator[Layer]:
        for shape in document["shapes"]:
            yield label(shape["label"]), _area(shape, size_wh, str(path))

    return gathered(layers(), size_wh, looked_for)


def _area(shape: dict[str, Any], size_wh: SizeWH, name: str) -> Bools:
    points = checked_points(shape["points"], size_wh)
    xy = [(x, y) for x, y in points.tolist()]
    canvas = Image.new("1", size_wh)
    pen = ImageDraw.Draw(canvas)
    match shape.get("shape_type") or "polygon":
        case "polygon" | "oriented_rectangle" | "rotation":
            if len(xy) > 2:
                pen.polygon(xy, fill=1, outline=1)
        case "rectangle":
            pen.rectangle([*points.min(axis=0), *points.max(axis=0)], fill=1)
        case "circle":
            pen.circle(xy[0], math.dist(xy[0], xy[1]), fill=1)
        case "line" | "linestrip":
            pen.line(xy, fill=1, width=_LINE_WIDTH)
        case "point":
            pen.circle(xy[0], _POINT_RADIUS, fill=1)
        case "points":  # the clicks that prompted an automatic outline
            pass
        case "mask":
            patch = decode_raster(base64.b64decode(shape["mask"]), name).values > 0
            canvas.paste(Image.fromarray(patch), (int(xy[0][0]), int(xy[0][1])))
        case other:
            raise ValueError(f"a shape of the unknown type '{other}'")
    return np.asarray(canvas).view(np.uint8) > 0
