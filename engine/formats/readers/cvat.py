"""CVAT's XML, for images or for video: polygons, masks, boxes and ellipses."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Bools, SizeWH
from ...errors import InputError
from ...masks.mask import Mask
from ..dataset import Annotation, Found, label, some
from ..detect.folder import Folder
from ..detect.lookup import Lookup, listed_photos
from ..detect.names import file_split, folder_split
from ..detect.versions import check_files
from ..documents import read_xml
from ..placing import Canvas
from ..rasters.shapes import (
    Layer,
    box,
    drawing_size,
    ellipse,
    filled,
    from_runs,
    gathered,
    placed,
    rotated,
    stated_size,
)
from .common import ONLY_BOXES, keeps_unannotated

_AREAS = ("polygon", "mask", "box", "ellipse")

Shape = tuple[str, dict[str, str]]
"""An element's tag and attributes."""


@dataclass
class _Frame:
    """What a file says about one photo."""

    size: tuple[Any, Any]
    subset: str = field(default="", compare=False)
    shapes: list[Shape] = field(default_factory=list)


def find(folder: Folder) -> Found | None:
    """Find the photos that CVAT's files list. Every label of the task counts as looked for."""
    files = folder.truth(folder.documents("cvat"))
    if not files or not folder.likely_photos:
        return None
    found = Found("CVAT")
    lookup = Lookup(folder.likely_photos, folder.choices.pair_by)
    by_file: dict[str, dict[str, _Frame]] = {}
    labels: dict[str, frozenset[str]] = {}
    for file in files:
        with found.reading(folder.path, file):
            root = read_xml(folder.path / file)
            frames = _frames(root)
            labels[file] = _labels(root, frames, folder, file, found)
            paired = listed_photos(folder, lookup, file, frames, found)
            bare = [photo for name, photo in paired.items() if not frames[name].shapes]
            keep = keeps_unannotated(folder, found, file, bare, "unlabelled", "CVAT")
            by_file[file] = {p: frames[n] for n, p in paired.items() if keep or frames[n].shapes}
    check_files(folder, by_file, lambda a, b, photo: by_file[a][photo] != by_file[b][photo])
    for file, frames in by_file.items():
        for photo, frame in frames.items():
            found.annotations[photo] = Annotation(
                f"{folder.path / file}, {photo}",
                partial(_draw, frame, labels[file]),
                partial(stated_size, *frame.size),
                "upright",
                split=folder_split(frame.subset) or file_split(file),
            )
    found.classes = frozenset().union(*labels.values())
    found.decide("legend", "the task's labels", "the format says so")
    return found


def _frames(root: Element) -> dict[str, _Frame]:
    """Return each listed photo by its path. A project's export has a folder for each subset."""
    images, task_subset = root.findall("image"), root.findtext("meta/*/subset", "")
    in_subsets = len({image.get("subset") for image in images}) > 1
    frames: dict[str, _Frame] = {}
    for image in images:
        subset = image.get("subset", task_subset)
        name = f"{subset}/{image.attrib['name']}" if in_subsets else image.attrib["name"]
        if name in frames:
            raise ValueError(f"it lists {name} more than once")
        size = image.get("width"), image.get("height")
        frames[name] = _Frame(size, subset, [(shape.tag, shape.attrib) for shape in image])
    tracks = root.findall("track")
    if len({track.get("task_id") for track in tracks}) > 1:
        raise ValueError("it holds the videos of several tasks; export each by itself")
    size = root.findtext(".//original_size/width"), root.findtext(".//original_size/height")
    subset = tracks[0].get("subset", task_subset) if tracks else ""
    video: dict[str, _Frame] = defaultdict(lambda: _Frame(size, subset))
    for track in tracks:
        for shape in track:
            if shape.get("outside") != "1":
                name = f"frame_{int(shape.attrib['frame']):06d}.png"
                video[name].shapes.append((shape.tag, track.attrib | shape.attrib))
    return frames | video


def _labels(
    root: Element, frames: dict[str, _Frame], folder: Folder, file: str, found: Found
) -> frozenset[str]:
    """Return the labels that are, or may be, drawn with an area."""
    shapes = [shape for frame in frames.values() for shape in frame.shapes if shape[0] != "tag"]
    if {tag for tag, _ in shapes if tag in _AREAS} == {"box"} and not folder.given_masks:
        raise InputError(f"{folder.path / file}: {ONLY_BOXES}")
    drawn = {label(fields["label"]) for tag, fields in shapes if tag in _AREAS}
    if flat := {label(fields["label"]) for tag, fields in shapes if tag not in _AREAS}:
        found.notes.append(f"{file}: points and open lines are left out: {some(sorted(flat))}.")
    declared = {
        label(each.findtext("name", ""))
        for each in root.iterfind("meta//labels/label")
        if each.findtext("type", "any") in ("any", "rectangle", *_AREAS)
    }
    tags = {label(each.attrib["label"]) for each in root.iterfind("image/tag")}
    return frozenset(drawn | (declared - flat - tags))


def _draw(frame: _Frame, looked_for: frozenset[str], canvas: Canvas) -> Mask:
    """Draw the shapes by ``z_order``, each covering those below, as CVAT's mask export does."""
    size_wh = drawing_size(stated_size(*frame.size), canvas)

    def layers() -> Iterator[Layer]:
        for tag, fields in sorted(frame.shapes, key=lambda shape: int(shape[1].get("z_order", 0))):
            if tag in _AREAS:
                yield label(fields["label"]), _area(tag, fields, size_wh)

    return placed(gathered(layers(), size_wh, looked_for, cover=True), canvas)


def _area(tag: str, fields: dict[str, str], size_wh: SizeWH) -> Bools:
    def numbers(*keys: str) -> list[float]:
        return [float(fields[key]) for key in keys]

    if tag == "mask":
        left, top, width, height = map(int, numbers("left", "top", "width", "height"))
        return _mask(list(map(int, fields["rle"].split(","))), left, top, (width, height), size_wh)
    if tag == "polygon":
        return filled([list(map(float, fields["points"].replace(";", ",").split(",")))], size_wh)
    if tag == "box":
        outline = box(*numbers("xtl", "ytl", "xbr", "ybr"))
    else:
        outline = ellipse(*numbers("rx", "ry")) + numbers("cx", "cy")
    centre = outline.mean(axis=0)
    return filled([rotated(outline - centre, float(fields.get("rotation", 0))) + centre], size_wh)


def _mask(runs: list[int], left: int, top: int, patch_wh: SizeWH, size_wh: SizeWH) -> Bools:
    """Decode run lengths, which go along the rows of the mask's bounding box."""
    width, height = stated_size(*patch_wh) or (0, 0)
    if min(left, top) < 0:
        raise ValueError("a mask starts outside the photo")
    area = np.zeros(size_wh[::-1], bool)
    window = area[top : top + height, left : left + width]
    window[:] = from_runs(runs, (height, width)).T[: window.shape[0], : window.shape[1]]
    return area
