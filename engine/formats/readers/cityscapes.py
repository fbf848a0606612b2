"""Cityscapes, as it is published and as CVAT exports it."""

import re
from collections import defaultdict
from pathlib import Path

from ...errors import InputError
from ...masks.legend import UNKNOWN_NAME, Names
from ..choices import AmbiguityError, Choices
from ..dataset import Found, label
from ..detect.folder import Folder
from ..detect.names import folder_split, parent, stem
from ..detect.pairing import Pair
from ..detect.versions import check_pairs
from ..legends.class_files import Classes, read_text
from .mask_files import add_by_legend, find_legend

_MASK = re.compile(r"(.+)_gt(Fine|Coarse)_(labelIds|labelTrainIds|trainIds|color)")
_PHOTO = re.compile(r"(.+)_leftImg8bit")
_KINDS = (
    "labelIds",
    "labelTrainIds",
    "trainIds",
    "color",
)  # the same annotation, the most exact first

# The 19 classes that the benchmark scores, in the order of their train ids: id, name, colour.
# Cordts et al., "The Cityscapes Dataset for Semantic Urban Scene Understanding", 2016.
_CLASSES = (
    (7, "road", 0x804080), (8, "sidewalk", 0xF423E8), (11, "building", 0x464646),
    (12, "wall", 0x66669C), (13, "fence", 0xBE9999), (17, "pole", 0x999999),
    (19, "traffic light", 0xFAAA1E), (20, "traffic sign", 0xDCDC00), (21, "vegetation", 0x6B8E23),
    (22, "terrain", 0x98FB98), (23, "sky", 0x4682B4), (24, "person", 0xDC143C),
    (25, "rider", 0xFF0000), (26, "car", 0x00008E), (27, "truck", 0x000046), (28, "bus", 0x003C64),
    (31, "train", 0x005064), (32, "motorcycle", 0x0000E6), (33, "bicycle", 0x770B20),
)  # fmt: skip
_IGNORED_IDS = (-1, *range(34), 255)
_IGNORED_COLOURS = (
    0x000000, 0x6F4A00, 0x510051, 0xFAAAA0, 0xE6968C, 0xB4A5B4, 0x966464, 0x96785A, 0x00005A,
    0x00006E,
)  # fmt: skip


def find(folder: Folder) -> Found | None:
    """Pair ``X_leftImg8bit`` with ``X_gtFine_labelIds``, or with the next best rendering of it."""
    named = {f: m for f in folder.pictures if "_gt" in f and (m := _MASK.fullmatch(stem(f)))}
    masks = {file: named[file] for file in folder.truth(named)}
    photos = defaultdict(list)
    for file in (folder.given_photos or folder.pictures) if masks else ():
        if match := _PHOTO.fullmatch(stem(file)):
            photos[match[1]].append(file)
    if not photos:
        return None
    found = Found("Cityscapes")
    found.not_photos = {file for file in folder.pictures if re.search("_gt(Fine|Coarse)_", file)}
    best: dict[str, tuple[bool, int]] = {}
    for match in masks.values():
        best[match[1]] = min(_rank(match), best.get(match[1], _rank(match)))
    by_photo = defaultdict(list)
    for file, match in masks.items():
        if _rank(match) != best[match[1]]:
            found.passed_over[file] = f"another rendering of the _{_KINDS[best[match[1]][1]]} masks"
            continue
        split = folder_split(parent(file))
        fitting = [p for p in photos.get(match[1], ()) if folder_split(parent(p)) in (split, None)]
        if len(fitting) == 1:
            by_photo[fitting[0]].append(Pair(file, (fitting[0],)))
        else:
            cause = "fits several photos" if fitting else "has no photo"
            found.skipped.append(f"{folder.path / file}: this mask {cause}")
            found.used.add(file)
    check_pairs(folder, by_photo)
    for kind in _KINDS:
        files = {
            p: pairs[0].mask for p, pairs in by_photo.items() if masks[pairs[0].mask][3] == kind
        }
        if files:
            found.decide("pairing", f"X_leftImg8bit with X_gtFine_{kind}", "the format says so")
            add_by_legend(found, folder, files, _legend(folder, masks, kind, found), "upright")
    return found


def _rank(match: re.Match[str]) -> tuple[bool, int]:
    return match[2] == "Coarse", _KINDS.index(match[3])


def _legend(folder: Folder, masks: dict[str, re.Match[str]], kind: str, found: Found) -> Classes:
    listed = [*folder.legends(), *folder.legends_above]
    exported = [path for path in listed if path.name == "label_colors.txt"]
    if exported and not folder.classes.names:
        found.decide("legend", folder.from_top(exported[0]), "CVAT numbers its lines from 0")
        legend = _label_colours(exported[0])
        return Classes(colours=legend.colours) if kind == "color" else Classes(legend.values)
    if (legend := find_legend(folder, list(masks), found)).names:
        numbered = sorted({match[3] for match in masks.values()} - {"color"})
        if legend.values and len(numbered) > 1:
            raise AmbiguityError(
                f"{legend.source}: Cityscapes numbers its classes in two ways. "
                "Which does this legend list?",
                {f"the {each}": Choices(masks=[f"*_{each}.*"]) for each in numbered},
            )
        return legend
    found.decide("legend", "Cityscapes' 19 classes; the rest is unknown", "the format says so")
    unknown: Names = (UNKNOWN_NAME,)
    if kind == "color":
        colours: dict[int, Names] = {colour: (name,) for _, name, colour in _CLASSES}
        return Classes(colours=dict.fromkeys(_IGNORED_COLOURS, unknown) | colours)
    if kind == "labelIds":
        ids: dict[int, Names] = {value: (name,) for value, name, _ in _CLASSES}
        return Classes(dict.fromkeys(_IGNORED_IDS, unknown) | ids)
    return Classes({255: unknown} | {n: (name,) for n, (_, name, _) in enumerate(_CLASSES)})


def _label_colours(path: Path) -> Classes:
    """Read lines of ``red green blue name``. A name may be a number."""
    legend = Classes()
    lines = [line.strip() for line in read_text(path).splitlines()]
    for value, line in enumerate(line for line in lines if line and not line.startswith("#")):
        match = re.fullmatch(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})\s+(.+)", line)
        if not match or max(map(int, match.groups()[:3])) > 255:
            raise InputError(f"{path}: '{line}' is not of the form `70 130 180 sky`")
        legend.values[value] = (label(match[4]),)
        legend.colours.setdefault(int.from_bytes(map(int, match.groups()[:3])), (label(match[4]),))
    return legend
