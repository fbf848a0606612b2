"""YOLO segmentation: a text file for each photo, with a class number and a polygon on each line."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, Names
from ...masks.mask import Mask
from ...photos.pictures import read_bytes
from ..choices import AmbiguityError, Choices, Split, Unannotated
from ..dataset import GIVEN, Annotation, Found, blaming, label, some
from ..detect.folder import YAML_SUFFIXES, Folder
from ..detect.headers import read_head
from ..detect.names import MASK_WORDS, folder_split, lies_in, parent, spread, stem, suffix
from ..detect.pairing import Photos
from ..detect.versions import check_pairs
from ..documents import read_yaml
from ..legends.class_files import read_classes, read_text
from ..placing import Canvas
from ..rasters.files import MAX_TEXT_BYTES
from ..rasters.shapes import Layer, box, drawing_size, filled, gathered, placed
from .common import HAS_SCORES, ONLY_BOXES, keeps_unannotated

_ROW = re.compile(rb"(\xef\xbb\xbf)?\s*\d+(\.0*)?([ \t]+[-+\d.e]+){4}")
_SAMPLED = 200


def find(folder: Folder) -> Found | None:
    """Pair label files with photos. Coordinates are fractions of the upright photo."""
    texts = folder.truth(file for file in folder.files if suffix(file) == ".txt")
    if not folder.likely_photos or not _has_labels(folder, texts):
        return None
    found = Found("YOLO")
    by_photo = defaultdict(list)
    for pair in Photos(folder.likely_photos, folder.choices.pair_by).pair_all(texts):
        if len(pair.photos) == 1:
            by_photo[pair.photos[0]].append(pair)
        elif _is_label_file(folder.path / pair.mask):
            cause = f"could be of {some(pair.photos)}" if pair.photos else "have no photo"
            found.skipped.append(f"{folder.path / pair.mask}: these labels {cause}")
            found.used.add(pair.mask)
    files = [pair.mask for pairs in by_photo.values() for pair in pairs]
    if not files:
        return None
    settings = _settings(folder)
    tracked = _are_tracks(folder, files)
    if reason := _not_masks(folder, files, settings, tracked):
        found.passed_over = dict.fromkeys(files, reason)
        if reason == ONLY_BOXES:
            found.notes.append(f"No masks were found in {some(files, 1)}: each {reason}.")
        return found
    check_pairs(folder, by_photo)
    found.used.update(files)
    names = _names(folder, settings, found)
    paths = {photo: folder.path / pairs[0].mask for photo, pairs in by_photo.items()}
    _add_annotations(folder, found, paths, names, settings, tracked)
    found.classes = {name for each in names.values() for name in each}
    found.decide("pairing", "by name", "the format says so")
    return found


def _add_annotations(
    folder: Folder,
    found: Found,
    paths: Mapping[str, Path],
    names: Mapping[int, Names],
    settings: Mapping[str, Any],
    tracked: bool,
) -> None:
    """Annotate the photos of labelled folders. To YOLO, one without labels is all background."""
    labelled = set(map(parent, paths))
    photos = [photo for photo in folder.likely_photos if parent(photo) in labelled]
    bare = [p for p in photos if p not in paths or _is_empty(paths[p])]
    notes = folder.path / "notes.json"
    tool = (
        "Label Studio"
        if "notes.json" in folder.files and b"Label Studio" in read_head(notes)
        else None
    )
    usual: Unannotated = "unlabelled" if tool else "empty"
    keep = keeps_unannotated(folder, found, "YOLO", bare, usual, tool)
    left_out = set() if keep else set(bare)
    splits = {place: _split(folder.path / place, settings) for place in labelled}
    for photo in photos:
        if photo not in left_out:
            draw = partial(_draw, paths.get(photo), names, bool(folder.given_masks), tracked)
            name = str(paths.get(photo, folder.path / photo))
            split = splits[parent(photo)]
            found.annotations[photo] = Annotation(name, draw, mask_frame="upright", split=split)


def _has_labels(folder: Folder, texts: Sequence[str]) -> bool:
    stems = set(map(stem, folder.likely_photos)) if texts else set()
    named = [file for file in texts if stem(file) in stems or folder.choices.pair_by]
    written = [file for file in named if not _is_empty(folder.path / file)]
    if written or not named:
        return any(_is_label_file(folder.path / file) for file in spread(written, _SAMPLED))
    # Empty files show no format, so what lies around them has to.
    lists = [*folder.settings(), *map(str, folder.legends_above)]
    return bool(
        folder.choices.read_as
        or all(lies_in(file, MASK_WORDS) for file in named)
        or ".names" in map(suffix, lists)
        or _settings(folder)
    )


def _is_empty(path: Path) -> bool:
    return not read_head(path, 64).removeprefix(b"\xef\xbb\xbf").strip()


def _is_label_file(path: Path) -> bool:
    """Know a row of a class number and fractions. A text matrix has only whole numbers."""
    head = read_head(path, 400)
    few_columns = any(len(line.split()) in range(5, 40) for line in head.splitlines()[:1])
    return bool(_ROW.match(head)) and (b"." in head or few_columns)


def _rows(path: Path) -> list[list[str]]:
    text = read_bytes(path, MAX_TEXT_BYTES).decode("utf-8-sig", "replace")
    return [cells for line in text.splitlines() if (cells := line.split())]


def _all_rows(folder: Folder, files: Sequence[str]) -> Iterator[list[str]]:
    for file in files:
        with suppress(InputError):  # reported when it is read
            yield from _rows(folder.path / file)


def _are_tracks(folder: Folder, files: Sequence[str]) -> bool:
    """Say whether the rows end in a score and a track's number, which pass for one more corner.

    Raises
    ------
    AmbiguityError
        If that number is always 1, which is also the photo's edge.
    """
    tracks, scores = set(), set()
    for cells in _all_rows(folder, files):
        if len(cells) >= 7 and len(cells) % 2:
            try:
                score, track = map(float, cells[-2:])
            except ValueError:
                continue  # reported when it is read
            if len(cells) == 7 and not track.is_integer():  # after a box, either may come first
                score, track = track, score
            if not (0 < score <= 1 and track.is_integer()):
                return False
            tracks.add(track)
            scores.add(score)
    if tracks == {1} and scores != {1} and not (folder.given_masks and folder.choices.read_as):
        places = {glob.escape(folder.prefix + f.removesuffix(f.split("/")[-1])) for f in files}
        patterns = [f"{place}*.txt" for place in sorted(places)]
        raise AmbiguityError(
            f"{folder.path}: every row of {some(files, 1)} ends in a fraction and 1. "
            "Is that a corner on the photo's edge, or a score and a track's number?",
            {
                "a corner": Choices(read_as="yolo", masks=patterns),
                "a tracker's predictions, to be left out": Choices(exclude=patterns),
            },
        )
    return max(tracks, default=0) > 1


def _not_masks(
    folder: Folder, files: Sequence[str], settings: Mapping[str, Any], tracked: bool
) -> str | None:
    """Say why the files hold no true masks. A prediction's row ends in its score."""
    if "kpt_shape" in settings:
        return "holds key points, not masks"
    reason = None
    for _, *cells in _all_rows(folder, files):
        extra = _extra_count(cells, tracked)
        if len(cells) - extra < 6:
            reason = reason or ONLY_BOXES
        elif extra and not folder.given_masks:
            reason = HAS_SCORES
        else:
            return None
    return reason


def _extra_count(cells: Sequence[str], tracked: bool) -> int:
    """Count the numbers after a row's coordinates: a score, a track's number, or both."""
    return len(cells) % 2 or (2 if tracked and len(cells) > 4 else 0)


def _settings(folder: Folder) -> Mapping[str, Any]:
    """Return the data set's YAML file, which lies here or in a folder above."""
    for place in map(folder.path.joinpath, folder.settings()), folder.legends_above:
        paths = [p for p in place if p.suffix in YAML_SUFFIXES and b"names" in read_head(p)]
        documents = {path: read_yaml(path) for path in paths}
        named = {p: d for p, d in documents.items() if isinstance(d, dict) and "names" in d}
        if named:
            (path, first), *others = named.items()
            if any(other["names"] != first["names"] for _, other in others):
                raise InputError(
                    f"{folder.path}: {some([p.name for p in named])} name the classes differently. "
                    "Leave all but one out, with --exclude."
                )
            return {**first, "source": path}
    return {}


def _names(folder: Folder, settings: Mapping[str, Any], found: Found) -> Mapping[int, Names]:
    """Return the classes. YOLO counts them from 0, and has no number for the background."""
    if folder.classes.values:
        found.decide("legend", folder.classes.source, GIVEN)
        return folder.classes.values
    if settings:
        found.decide("legend", folder.from_top(settings["source"]), "it lists the names")
        with blaming(settings["source"]):
            names = settings["names"]
            if isinstance(names, str):
                raise TypeError("names is neither a list nor a mapping")
            if int(settings.get("nc") or len(names)) != len(names):
                raise ValueError(f"nc is {settings['nc']}, but it has {len(names)} names")
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            return {int(value): (label(name),) for value, name in pairs}
    darknet = [folder.path / file for file in folder.files if suffix(file) == ".names"]
    beside = [path for file in found.used for path in folder.legends(parent(file))]
    for path in (*darknet, *folder.legends(), *beside, *folder.legends_above):
        if path.suffix.lower() not in YAML_SUFFIXES:
            found.decide("legend", folder.from_top(path), "it lies with the labels")
            classes = read_classes(path)
            if not classes.counted or path.suffix.lower() not in (".txt", ".names"):
                return classes.values
            # YOLO's lists have no header, so a first line such as "label" is a class.
            lines = filter(str.strip, read_text(path).lstrip("\ufeff").splitlines())
            return dict(enumerate((label(line),) for line in lines if not line.startswith("#")))
    raise InputError(
        f"{folder.path}: no data.yaml or classes.txt names the classes of these YOLO labels. "
        "Give --classes FILE, with rows such as `0,sky`."
    )


def _split(place: Path, settings: Mapping[str, Any]) -> Split | None:
    """Return the split whose folder in the YAML file holds the folder of photos `place`.

    A folder that is listed for several splits, as ``val`` often is for ``test``, goes by its name.
    """
    if not settings:
        return None
    inside = place.relative_to(settings["source"].parent).parts
    splits = set()
    for key in "train", "val", "valid", "validation", "test":
        listed = settings.get(key) or []
        for path in listed if isinstance(listed, list) else [listed]:
            parts = tuple(p for p in re.split(r"[/\\]", str(path)) if p not in ("", ".", ".."))
            # A path may start outside the data set, and lead to a folder around `place`.
            if (
                parts
                and inside
                and (inside[: len(parts)] == parts or parts[-len(inside) :] == inside)
            ):
                splits.add(folder_split(key))
    return splits.pop() if len(splits) == 1 else None


def _draw(
    path: Path | None,
    names: Mapping[int, Names],
    scores_allowed: bool,
    tracked: bool,
    canvas: Canvas,
) -> Mask:
    size_wh = drawing_size(None, canvas)
    outlines = defaultdict(list)
    for number, *cells in _rows(path) if path else ():
        if float(number) not in names:
            raise InputError(f"{path}: not in the legend: class {number}.")
        extra = _extra_count(cells, tracked)
        numbers = np.array(cells[: len(cells) - extra], np.float64)
        if len(numbers) < 4 or not np.abs(numbers).max() <= 1.5:
            raise ValueError("a row is not a class and a polygon in fractions of the photo's size")
        if extra and not scores_allowed:
            raise InputError(f"{path}: {HAS_SCORES}")
        xy = numbers.reshape(-1, 2) * size_wh
        if len(xy) == 2:  # a box, by its centre and size
            outlines[UNKNOWN_NAME].append(box(*xy[0] - xy[1] / 2, *xy[0] + xy[1] / 2))
        else:
            for name in names[int(float(number))]:
                outlines[name].append(xy)

    def layers() -> Iterator[Layer]:
        for name in sorted(outlines, key=lambda name: name not in (OTHER_NAME, UNKNOWN_NAME)):
            yield name, filled(outlines[name], size_wh)

    looked_for = {name for each in names.values() for name in each}
    return placed(gathered(layers(), size_wh, looked_for), canvas)
