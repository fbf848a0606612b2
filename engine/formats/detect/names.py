"""What the names of files and folders say: photo, mask, prediction, old version, or a split."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from ...photos.batch import folded
from ..choices import Split

Thing = TypeVar("Thing")

JPEG_SUFFIXES = (".jpg", ".jpeg")
PHOTO_WORDS = frozenset(
    {"image", "images", "img", "imgs", "photo", "photos", "pictures", "jpeg", "jpegimages"}
    | {"input", "inputs", "original", "originals", "frames", "leftimg8bit", "imgsfine", "sat"}
    | {"imagestr", "imagests"}
)
MASK_WORDS = frozenset(
    {"mask", "masks", "label", "labels", "labelids", "labelmap", "labelmaps", "annotation"}
    | {"annotations", "ann", "anno", "annot", "gt", "gtfine", "groundtruth", "truth", "seg"}
    | {"segs", "segmentation", "segmentations", "segmentationclass", "semantic", "matte", "mattes"}
    | {"labelstr", "labelsts"}
)
PREDICTION_WORDS = frozenset(
    {"prediction", "predictions", "pred", "preds", "predict", "predicted", "inference"}
    | {"detections", "pseudo", "pseudolabels"}
)
ASIDE_WORDS = PREDICTION_WORDS | frozenset(
    {"visualization", "visualizations", "visualisation", "visualisations", "viz", "vis"}
    | {"overlay", "overlays", "segmentationobject", "instanceids", "instance", "instances"}
)
OLD_WORDS = frozenset({"old", "older", "bak", "backup", "backups", "copy", "previous", "obsolete"})

_SPLITS: dict[str, Split] = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "dev": "val", "test": "test", "testing": "test",
}  # fmt: skip
_FILLER_WORDS = frozenset(
    {"binary", "png", "segmentationclasspng", "class", "classes", "regions", "pixel", "level"}
)
_PLAIN_WORDS = PHOTO_WORDS | MASK_WORDS | _FILLER_WORDS
_SPLIT_FILLER = _PLAIN_WORDS | {
    "set",
    "data",
    "dataset",
    "split",
    "obj",
    "extra",
    "trainval",
    "x",
    "y",
}
_LIST_FILLER = {"list", "lists", "id", "ids", "files", "names", "filenames", "autosplit"}
_GLUED_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD = re.compile(r"[^\s_.\-]+")
_COMPOUND_GAP = re.compile(r"(?:(?<=ground)|(?<=segmentation))[\W_]+(?=truth|class|object)")
_GLUED_SPLIT = re.compile(
    rf"(?<![a-z])({'|'.join(_SPLITS)})(?=(?:{'|'.join(sorted(_SPLIT_FILLER))})(?![a-z]))"
)


@lru_cache(maxsize=2**17)
def words(name: str) -> tuple[str, ...]:
    """Fold a name's case, and cut it at punctuation and after the split in ``trainannot``."""
    return tuple(_WORD.findall(_GLUED_SPLIT.sub(r"\1 ", _COMPOUND_GAP.sub("", folded(name)))))


def stem(path: str) -> str:
    """Return the last part of a path without its suffix."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


@lru_cache(maxsize=2**17)
def suffix(path: str) -> str:
    """Return the suffix of a path, in lower case."""
    return path[path.rfind(".") :].lower() if "." in path else ""


def parent(path: str) -> str:
    """Return a path without its last part."""
    return path.rpartition("/")[0]


def says(name: str, kind: frozenset[str]) -> bool:
    """Say whether a word of `name` is one of `kind`, or is one of VOC's folders of that kind."""
    return not kind.isdisjoint(_glued_warnings(name)) or any(
        word in kind or (word.startswith("segmentation") and _is_voc_folder(word, kind))
        for word in words(name)
    )


@lru_cache(maxsize=2**17)
def _glued_warnings(name: str) -> frozenset[str]:
    """Find the words for predictions and old versions in ``predict2`` or ``masksOld``."""
    return (PREDICTION_WORDS | OLD_WORDS).intersection(map(str.lower, _GLUED_WORD.findall(name)))


def _is_voc_folder(word: str, kind: frozenset[str]) -> bool:
    """Know VOC's many folders, such as SegmentationClassPNG and SegmentationClassVisualization."""
    aside = "object" in word or "visualization" in word
    return kind is (ASIDE_WORDS if aside else MASK_WORDS)


def lies_in(path: str, kind: frozenset[str]) -> bool:
    """Say whether one of the folders of `path` is named with a word of `kind`."""
    return _folder_says(parent(path), kind)


@lru_cache(maxsize=4096)
def _folder_says(folder: str, kind: frozenset[str]) -> bool:
    return any(says(name, kind) for name in folder.split("/"))


def mentions(path: str, kind: frozenset[str]) -> bool:
    """Say whether the name or a folder of `path` has a word of `kind`."""
    return lies_in(path, kind) or says(stem(path), kind)


@lru_cache(maxsize=4096)
def folder_split(folder: str) -> Split | None:
    """Return the split that the innermost such folder stands for.

    ``val2017`` and ``test_images`` stand for one; ``train station`` does not.
    """
    for name in reversed(folder.split("/")):
        kept = [word for word in _letters(name) if word not in _SPLIT_FILLER]
        if len(kept) == 1 and kept[0] in _SPLITS:
            return _SPLITS[kept[0]]
    return None


def file_split(path: str) -> Split | None:
    """Return the split of a file about many photos, such as ``instances_val2017.json``."""
    named = {_SPLITS[word] for word in _letters(stem(path)) if word in _SPLITS}
    if "trainval" in folded(stem(path)) or len(named) > 1:
        return None
    return named.pop() if named else folder_split(parent(path))


def list_split(path: str) -> Split | None:
    """Return the split of a list such as ``val_ids.txt``. ``train_log.txt`` is no such list."""
    return folder_split(" ".join(word for word in words(stem(path)) if word not in _LIST_FILLER))


def most_held_back(splits: Iterable[Split | None]) -> Split | None:
    """Return the split that counts for a photo that is in several: test, else val, else train."""
    return max(splits, key=[None, "train", "val", "test"].index, default=None)


def _letters(name: str) -> list[str]:
    return [part for word in words(name) for part in re.findall(r"[^\W\d]+", word)]


def strip_generic_words(name: str) -> str:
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


def spread(things: Sequence[Thing], most: int) -> list[Thing]:
    """Return up to `most` of `things`, evenly spaced."""
    count = min(most, len(things))
    return [things[number * len(things) // count] for number in range(count)]
