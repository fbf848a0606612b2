"""Writing masks for other tools: mask images with a legend, or COCO."""

import csv
import json
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_masks

from ..arrays import SizeWH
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
        return np.array([self.values[names] for names in mask.present], np.int32)[mask.regions]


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


def coco_annotations(mask: Mask, numbering: Numbering) -> list[Annotation]:
    """Return one run-length annotation for each class that is marked, still without ids."""
    annotations = []
    for name, category in numbering.categories.items():
        inside = np.array([name in names for names in mask.present], np.uint8)
        if inside.any():
            runs = coco_masks.encode(np.asfortranarray(inside[mask.regions]))
            annotations.append(
                {
                    "category_id": category,
                    "segmentation": {"size": runs["size"], "counts": runs["counts"].decode()},
                    "area": int(coco_masks.area(runs)),
                    "bbox": coco_masks.toBbox(runs).tolist(),
                    "iscrowd": 0,
                }
            )
    return annotations


def write_coco(folder: Path, numbering: Numbering, photos: Sequence[CocoPhoto]) -> None:
    """Write ``annotations.json``."""
    images: list[dict[str, Any]] = []
    annotations: list[Annotation] = []
    for image_id, (file_name, (width, height), marked) in enumerate(photos, start=1):
        images.append({"id": image_id, "file_name": file_name, "width": width, "height": height})
        for annotation in marked:
            annotations.append({"id": len(annotations) + 1, "image_id": image_id, **annotation})
    categories = [{"id": number, "name": name} for name, number in numbering.categories.items()]
    document = {"info": {}, "images": images, "categories": categories, "annotations": annotations}
    with (folder / "annotations.json").open("w", encoding="ascii") as file:
        json.dump(document, file)
