"""Writing masks for other tools: mask images with a legend, or COCO."""

import csv
import io
import json
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Ints, SizeWH
from ..masks.legend import OTHER_NAME, Legend
from ..masks.mask import Mask
from ..photos.write import encode_png

_PLAIN_NAME = re.compile(r"[^\W\d_][\w ,./()-]*")

Annotation = dict[str, Any]
CocoPhoto = tuple[str, SizeWH, list[Annotation]]
"""A file name, the size, and what is marked."""


@dataclass(frozen=True)
class Numbering:
    """One value for each way in which several legends name a pixel. ``other`` is 0."""

    values: dict[tuple[str, ...], int]

    @classmethod
    def of(cls, legends: Iterable[Legend], looked_for: Iterable[str]) -> "Numbering":
        """Number the names of `legends`, and the classes looked for, in alphabetical order."""
        named = {names for legend in legends for names in legend.names.values()}
        named = (named | {(name,) for name in looked_for}) - {(OTHER_NAME,)}
        return cls({names: value for value, names in enumerate([(OTHER_NAME,), *sorted(named)])})

    @property
    def categories(self) -> dict[str, int]:
        """COCO's id of each class. ``unknown`` is one of them; ``other`` is what is left."""
        classes = {name for names in self.values for name in names} - {OTHER_NAME}
        return {name: number for number, name in enumerate(sorted(classes), start=1)}

    def renumbered(self, mask: Mask) -> NDArray[np.int32]:
        """Return the values of `mask` in this numbering."""
        return mask.painted(np.array([self.values[names] for names in mask.present], np.int32))


def legend_name(name: str) -> str:
    """Return what ``classes.csv`` calls a class whose name may read as a number or a formula."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    return f"class {'_'.join(re.findall(r'[a-z0-9]+', name))}_{zlib.crc32(name.encode()):08x}"


def write_legend(folder: Path, numbering: Numbering) -> None:
    """Write ``classes.csv``. Classes that overlap share a cell: ``person + tie``."""
    with (folder / "classes.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["value", "class"])
        for names, value in numbering.values.items():
            writer.writerow([value, " + ".join(map(legend_name, names))])


def mask_image(mask: Mask, numbering: Numbering) -> bytes:
    """Return the PNG file that goes with `write_legend`'s legend."""
    return encode_png(numbering.renumbered(mask))


def segmentations_file(masks: Sequence[Mask]) -> bytes:
    """Return annotators' segmentations without classes as a MATLAB file, laid out as BSDS's are."""
    from scipy.io import savemat

    cells = np.empty((1, len(masks)), object)
    cells[0] = [{"Segmentation": mask.values} for mask in masks]
    file = io.BytesIO()
    savemat(file, {"groundTruth": cells}, do_compression=True)
    return file.getvalue()


def coco_annotations(mask: Mask, numbering: Numbering) -> list[Annotation]:
    """Return one annotation for each class that is marked, still without ids.

    They are polygons, since Label Studio reads no run lengths, and still exact to the pixel.
    """
    annotations = []
    for name, category in numbering.categories.items():
        if (named := np.array([name in names for names in mask.present])).any():
            inside = mask.painted(named)
            annotations.append(
                {
                    "category_id": category,
                    "segmentation": pixel_polygons(inside),
                    "area": int(np.count_nonzero(inside)),
                    "bbox": list(cv2.boundingRect(inside.view(np.uint8))),
                    "iscrowd": 0,
                }
            )
    return annotations


def pixel_polygons(inside: Bools) -> list[list[int]]:
    """Trace an area along the edges of its pixels.

    Parameters
    ----------
    inside : ndarray of bool, shape (height, width)

    Returns
    -------
    list of list of int
        ``[x0, y0, x1, y1, ...]`` for each connected part, with (0, 0) at the top left corner of the
        first pixel. COCO's polygons have no holes, so the outline goes to each hole and back along
        one line. Filling them by COCO's rule gives `inside` exactly.
    """
    # At twice the size, each pixel on a contour lies beside exactly one corner of the first grid.
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    if not width:
        return []
    box = inside[top : top + height, left : left + width].view(np.uint8)
    doubled = cv2.resize(box, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST)
    contours, hierarchy = cv2.findContours(
        doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(2 * left, 2 * top)
    )
    rings: dict[int, list[Ints]] = {}
    for number, parent in sorted(enumerate(hierarchy[0, :, 3].tolist()), key=lambda pair: pair[1]):
        corners = (contours[number][:, 0] + 1) // 2
        corners = corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)]
        rings.setdefault(number if parent < 0 else parent, []).append(corners)
    return [_with_holes(outer, holes).ravel().tolist() for outer, *holes in rings.values()]


def _with_holes(outer: Ints, holes: Sequence[Ints]) -> Ints:
    """Splice each hole into the outline at the nearest corner, by a level and an upright line."""
    if not holes:
        return outer
    from scipy.spatial import KDTree

    nearest = np.atleast_1d(KDTree(outer).query([hole[0] for hole in holes])[1])
    detours = [
        np.vstack([start, bend := (hole[0, 0], start[1]), hole, hole[0], bend])
        for start, hole in zip(outer[nearest], holes, strict=True)
    ]
    places = np.repeat(nearest, [len(detour) for detour in detours])
    return np.insert(outer, places, np.vstack(detours), axis=0)


def write_coco(folder: Path, numbering: Numbering, photos: Sequence[CocoPhoto]) -> None:
    """Write ``annotations/instances_default.json``, which is where CVAT looks."""
    images: list[dict[str, Any]] = []
    annotations: list[Annotation] = []
    for image_id, (file_name, (width, height), marked) in enumerate(photos, start=1):
        images.append({"id": image_id, "file_name": file_name, "width": width, "height": height})
        for annotation in marked:
            annotations.append({"id": len(annotations) + 1, "image_id": image_id, **annotation})
    categories = [
        {"id": number, "name": name, "supercategory": ""}
        for name, number in numbering.categories.items()
    ]
    document = {"info": {}, "licenses": [], "images": images, "categories": categories}
    (folder / "annotations").mkdir()
    text = json.dumps(document | {"annotations": annotations}, separators=(",", ":"))
    (folder / "annotations" / "instances_default.json").write_text(text, encoding="ascii")
