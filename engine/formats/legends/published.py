"""Published data sets whose layout says what their values mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, Names, class_name
from ...photos.pictures import read_bytes
from ..rasters.matlab import name_list
from .class_files import MAX_LEGEND_BYTES, Classes, read_classes

_UNKNOWN = (UNKNOWN_NAME,)
_VOC = (
    "other aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse "
    "motorbike person pottedplant sheep sofa train tvmonitor"
)
_ADE20K_PHRASES = (
    "chest of drawers", "pool table", "screen door", "coffee table", "kitchen island",
    "swivel chair", "arcade machine", "dirt track", "conveyer belt", "swimming pool",
    "trade name", "traffic light", "crt screen", "bulletin board",
)  # fmt: skip
_STANFORD = "sky vegetation road vegetation water building mountain other"
_MSRC = {
    0x000000: "unknown", 0x800000: "building", 0x008000: "grass", 0x808000: "tree",
    0x000080: "cow", 0x800080: "horse", 0x008080: "sheep", 0x808080: "sky",
    0x400000: "mountain", 0xC00000: "aeroplane", 0x408000: "water", 0xC08000: "face",
    0x400080: "car", 0xC00080: "bicycle", 0x408080: "flower", 0xC08080: "sign",
    0x004000: "bird", 0x804000: "book", 0x00C000: "chair", 0x804080: "road",
    0x00C080: "cat", 0x80C080: "dog", 0x404000: "body", 0xC04000: "boat",
}  # fmt: skip


@dataclass(frozen=True)
class Layout:
    """A published layout.

    Attributes
    ----------
    masks
        Matches the paths of its masks.
    photos
        Matches the paths of its photos; other pictures are its documentation or by-products.
    complete
        Turns the legend that was found, which may be empty, into the one to use.
    """

    name: str
    masks: re.Pattern[str]
    photos: re.Pattern[str]
    complete: Callable[[Classes], Classes]


def read_class_file(path: Path) -> Classes:
    """Read any class file, or the list of classes of ADE20K or Clothing Co-Parsing."""
    if path.suffix.lower() == ".mat":
        return _matlab_list(path)
    classes = read_classes(path)
    if path.stem.lower() != "objectinfo150":
        return classes
    values: dict[int, Names] = {0: _UNKNOWN}
    for value, (synonyms, *_) in classes.values.items():
        # The CSV has semicolons for spaces as well as for commas.
        spaced = synonyms.replace(";", " ")
        phrases = (phrase for phrase in _ADE20K_PHRASES if f"{spaced} ".startswith(f"{phrase} "))
        values[value] = (next(phrases, re.split("[,;]", synonyms)[0]),)
    return Classes(values, source=path)


def _matlab_list(path: Path) -> Classes:
    data = read_bytes(path, MAX_LEGEND_BYTES)
    try:
        names = list(map(class_name, name_list(data)))
    except MemoryError:
        raise
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(f"{path}: holds no readable list of classes") from error
    values = _numbered([OTHER_NAME if name == "null" else name for name in names])
    return Classes(values, counted=True, source=path)


def _numbered(names: list[str]) -> dict[int, Names]:
    return {value: (name,) for value, name in enumerate(names)}


def _voc_colour(value: int) -> int:
    """Deal the value's bits out to red, green and blue, from the top of each."""
    return sum((value >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(8))


def _voc(found: Classes) -> Classes:
    if found.colours:
        return found
    values = {255: _UNKNOWN, -1: _UNKNOWN} | (found.values or _numbered(_VOC.split()))
    colours = {_voc_colour(value): names for value, names in values.items() if 0 <= value < 256}
    return replace(found, values=values, colours=colours)


def _stanford(found: Classes) -> Classes:
    negative = dict.fromkeys(range(-256, 0), _UNKNOWN)
    return replace(found, values=negative | (found.values or _numbered(_STANFORD.split())))


def _msrc(found: Classes) -> Classes:
    colours: dict[int, Names] = {colour: (name,) for colour, name in _MSRC.items()}
    built_in = Classes(colours=colours, may_contain={"body": ("skin",), "face": ("skin",)})
    return found if found.names else built_in


def _layout(name: str, masks: str, photos: str, complete: Callable[[Classes], Classes]) -> Layout:
    return Layout(name, re.compile(masks, re.I), re.compile(photos, re.I), complete)


VOC = _layout("Pascal VOC", r"SegmentationClass(PNG)?/.+\.png", r"(JPEGImages|images)/.+", _voc)
LAYOUTS = (
    VOC,
    _layout("Stanford Background", r"labels/.+\.regions\.txt", r"images/.+", _stanford),
    _layout("Clothing Co-Parsing", r"annotations/pixel-level/.+\.mat", r"photos/.+", lambda c: c),
    _layout("MSRC", r"GroundTruth/\d+_\d+_s_GT\.\w+", r"Images/.+", _msrc),
    _layout("ADE20K", r"annotations/(.+/)?ADE_\w+_\d+\.png", r"images/.+", lambda c: c),
)
