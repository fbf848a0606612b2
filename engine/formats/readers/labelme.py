"""LabelMe: a JSON file of shapes for each photo, which it may also embed."""

import base64
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from posixpath import normpath
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ...arrays import Bools, SizeWH
from ...masks.mask import Mask
from ...photos.batch import folded
from ..dataset import Annotation, Found, blaming, label
from ..detect.folder import Folder
from ..detect.names import folder_split, parent, stem, suffix
from ..detect.pairing import Pair, Photos
from ..detect.versions import check_pairs
from ..documents import read_json
from ..legends.class_files import read_classes
from ..placing import Canvas
from ..rasters.files import decode_raster
from ..rasters.shapes import Layer, checked_points, drawing_size, gathered, placed, stated_size

_LINE_WIDTH, _POINT_RADIUS = 10, 5  # as LabelMe's own export draws them


def find(folder: Folder) -> Found | None:
    """Pair LabelMe files with photos. Every label in use counts as looked for in every photo."""
    files = folder.truth(folder.documents("labelme"))
    if not files:
        return None
    found = Found("LabelMe")
    labels: dict[str, set[str]] = {}
    stated: dict[str, tuple[str, bool]] = {}
    for file in files:
        with found.reading(folder.path, file):
            document = read_json(folder.path / file)
            labels[file] = {label(shape["label"]) for shape in document["shapes"]}
            image_path = (document["imagePath"] or "").replace("\\", "/")
            stated[file] = image_path, bool(document.get("imageData"))
    by_photo = _paired(folder, stated, found)
    check_pairs(folder, by_photo)
    read = [pairs[0].mask for pairs in by_photo.values()]
    found.classes = frozenset().union(*(labels[file] for file in read), _listed_classes(folder))
    for photo, file in zip(by_photo, read, strict=True):
        path = folder.path / file
        draw, size = partial(_draw, path, found.classes), partial(_stated_size, path)
        split = folder_split(parent(file))
        found.annotations[photo] = Annotation(
            str(path), draw, size, "upright", split=split, labels_in_use=frozenset(found.classes)
        )
    found.decide("pairing", "by the file's name, else by its imagePath", "the format says so")
    found.decide("legend", "the shapes' labels", "the format says so")
    return found


def _paired(
    folder: Folder, stated: dict[str, tuple[str, bool]], found: Found
) -> dict[str, list[Pair]]:
    """Pair files, given their ``imagePath`` and whether they embed a photo.

    A file's own name comes first, since renaming a pair leaves ``imagePath`` behind.
    """
    beside, by_path = defaultdict(list), {folded(photo): photo for photo in folder.likely_photos}
    for photo in folder.likely_photos:
        beside[parent(photo), folded(stem(photo))].append(photo)
    pairs = Photos(folder.likely_photos, folder.choices.pair_by).pair_all(stated)
    by_photo = defaultdict(list)
    for pair, (image_path, embeds) in zip(pairs, stated.values(), strict=True):
        file = pair.mask
        named = beside.get((parent(file), folded(stem(file))))
        listed = by_path.get(folded(normpath(f"{parent(file) or '.'}/{image_path}")))
        echoes = pair.photos if not (pair.tag and (embeds or listed)) else ()
        photos = named or echoes or ([listed] if listed else [])
        if len(photos) > 1:
            alike = [photo for photo in photos if suffix(photo) == suffix(image_path)]
            photos = [listed] if listed and listed in photos else alike
        if len(photos) == 1:
            by_photo[photos[0]].append(Pair(file, (photos[0],), "" if named else pair.tag))
        elif embeds:
            found.embedded[file] = _embedded_photo
            by_photo[file].append(Pair(file, (file,)))
        else:
            cause = "is not there" if not pair.photos else "could be any of several"
            found.skipped.append(f"{folder.path / file}: its photo {cause} ({image_path})")
    return by_photo


def _listed_classes(folder: Folder) -> frozenset[str]:
    """Return the classes of a list such as ``labels.txt``, if there is one."""
    for path in (*folder.legends(), *folder.legends_above):
        if path.suffix.lower() == ".txt":
            return read_classes(path).names
    return frozenset()


def _embedded_photo(path: Path) -> bytes:
    with blaming(path):
        return base64.b64decode(read_json(path)["imageData"])


def _stated_size(path: Path) -> SizeWH | None:
    document = read_json(path)
    return stated_size(document.get("imageWidth"), document.get("imageHeight"))


def _draw(path: Path, looked_for: frozenset[str], canvas: Canvas) -> Mask:
    """Draw the shapes in order, each covering the earlier ones, as LabelMe's export does."""
    document = read_json(path)
    stated_wh = stated_size(document.get("imageWidth"), document.get("imageHeight"))
    size_wh = drawing_size(stated_wh, canvas)

    def layers() -> Iterator[Layer]:
        for shape in document["shapes"]:
            yield label(shape["label"]), _area(shape, size_wh, str(path))

    return placed(gathered(layers(), size_wh, looked_for, cover=True), canvas)


def _area(shape: dict[str, Any], size_wh: SizeWH, name: str) -> Bools:
    points = checked_points(shape["points"], size_wh)
    xy = [(x, y) for x, y in points.tolist()]
    picture = Image.new("1", size_wh)
    pen = ImageDraw.Draw(picture)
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
            picture.paste(Image.fromarray(patch), (int(xy[0][0]), int(xy[0][1])))
        case other:
            raise ValueError(f"a shape of the unknown type '{other}'")
    return np.asarray(picture).view(np.uint8) > 0
