"""What the names of files and folders say: photo, mask, by-product, or a class."""

import re
from functools import lru_cache

from ...photos.batch import folded

JPEG_SUFFIXES = (".jpg", ".jpeg")
PHOTO_WORDS = frozenset(
    {"image", "images", "img", "imgs", "photo", "photos", "pictures", "jpeg", "jpegimages"}
    | {"input", "inputs", "original", "originals", "frames", "leftimg8bit", "sat"}
)
MASK_WORDS = frozenset(
    {"mask", "masks", "label", "labels", "labelids", "labelmap", "labelmaps", "annotation"}
    | {"annotations", "ann", "anno", "annot", "gt", "gtfine", "groundtruth", "truth", "seg"}
    | {"segs", "segmentation", "segmentations", "segmentationclass", "semantic", "matte", "mattes"}
)
ASIDE_WORDS = frozenset(
    {"prediction", "predictions", "pred", "preds", "visualization", "visualizations", "viz", "vis"}
    | {"overlay", "overlays", "segmentationobject", "instanceids", "instance", "instances"}
)
_SPLIT = re.compile(r"(?<![a-z])(train|val|test|dev)(?:ing|id|idation|val)?(?![a-z])")
_FILLER_WORDS = frozenset(
    {"binary", "png", "segmentationclasspng", "class", "classes", "regions", "pixel", "level"}
)
_PLAIN_WORDS = PHOTO_WORDS | MASK_WORDS | _FILLER_WORDS
_WORD = re.compile(r"[^\s_.\-]+")
_COMPOUND_GAP = re.compile(r"(?:(?<=ground)|(?<=segmentation))[\W_]+(?=truth|class|object)")


@lru_cache(maxsize=2**17)
def words(name: str) -> tuple[str, ...]:
    """Cut a name at spaces and punctuation, and fold its case."""
    return tuple(_WORD.findall(_COMPOUND_GAP.sub("", folded(name))))


def stem(path: str) -> str:
    """Return the last part of a path without its suffix."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def suffix(path: str) -> str:
    """Return the suffix of a path, in lower case."""
    return path[path.rfind(".") :].lower() if "." in path else ""


def says(name: str, kind: frozenset[str]) -> bool:
    """Say whether a word of `name` is one of `kind`, or begins like one of the longer ones."""
    return any(
        word in kind or (word.startswith("segmentation") and _ends_as(word, kind))
        for word in words(name)
    )


def _ends_as(word: str, kind: frozenset[str]) -> bool:
    """Know VOC's many folders, such as SegmentationClassPNG and SegmentationClassVisualization."""
    aside = "object" in word or "visualization" in word
    return kind is (ASIDE_WORDS if aside else MASK_WORDS)


def lies_in(path: str, kind: frozenset[str]) -> bool:
    """Say whether one of the folders of `path` is named with a word of `kind`."""
    return _folder_says(path.rpartition("/")[0], kind)


@lru_cache(maxsize=4096)
def _folder_says(folder: str, kind: frozenset[str]) -> bool:
    return any(says(name, kind) for name in folder.split("/"))


def splits(path: str) -> frozenset[str]:
    """Return the splits that a path mentions: ``instances_val2017.json`` gives ``val``."""
    return frozenset(_SPLIT.findall(path.lower()))


def telling(name: str) -> str:
    """Return `name` without the words at its ends that say only "photo" or "mask"."""
    kept = [word for word in words(name) if word not in _PLAIN_WORDS]
    if not kept:
        return ""
    text = folded(name)
    return text[text.find(kept[0]) : text.rfind(kept[-1]) + len(kept[-1])]


@lru_cache(maxsize=2**17)
def core(name: str) -> tuple[str, ...]:
    """Return the words of a stem that photo and mask share: ``img_7`` and ``7_mask`` give 7."""
    return tuple(word for word in words(name) if word not in _PLAIN_WORDS)
