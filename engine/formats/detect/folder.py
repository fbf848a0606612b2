"""A folder's files, listed once. Whatever an annotation names is looked up in this list.

So no path in an annotation is ever opened, and none can lead out of the folder.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from posixpath import basename, commonprefix, dirname
from typing import Any

import numpy as np

from ...errors import InputError
from ...photos.batch import PHOTO_SUFFIXES, folded
from ...photos.pictures import read_bytes
from ...runtime.workers import lazy
from ..dataset import some
from ..legends.class_files import Classes, read_classes
from .names import ASIDE_WORDS, MASK_WORDS, lies_in, stem, suffix

MAX_JSON_BYTES = 500_000_000

_LEGEND_STEMS = (
    "classes", "classnames", "classdict", "labelmap", "legend", "labelcolors", "labelcolours",
    "labelclasses", "id2label", "classmap", "classlist", "labelnames", "labellist",
    "objectinfo150", "labels", "palette", "colormap", "colors", "colours",
)  # fmt: skip
_LEGEND_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".mat", ".xlsx")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # that Label Studio gives a file
_JSON_KINDS = {
    "labelme": (b'"shapes"', b'"imagePath"'),
    "coco": (b'"images"', b'"annotations"', b'"categories"'),
    "ade20k": (b'"annotation"', b'"name_ndx"'),
    "label studio": (b'"original_width"',),
}


@dataclass(frozen=True, eq=False)
class Folder:
    """Some of the files inside `path`, by their paths from there.

    Attributes
    ----------
    classes
        What the user's class file says.
    unnamed
        Whether masks with no legend are read all the same.
    legends_above
        The legends of the folders around this one, as far as the folder that the user named.
    """

    path: Path
    files: list[str]
    classes: Classes = field(default_factory=Classes)
    unnamed: bool = False
    legends_above: tuple[Path, ...] = ()
    _kinds: dict[Path, str | InputError] = field(default_factory=dict)

    @lazy
    def pictures(self) -> list[str]:
        """The files that are photos or pictures of masks."""
        return [file for file in self.files if suffix(file) in PHOTO_SUFFIXES]

    @lazy
    def photos(self) -> "Lookup":
        """The pictures outside folders of masks and by-products."""
        kinds = (MASK_WORDS, ASIDE_WORDS)
        return Lookup(
            file
            for file in self.pictures
            if suffix(file) != ".png" or not any(lies_in(file, kind) for kind in kinds)
        )

    def children(self) -> dict[str, "Folder"]:
        """Return the folders directly inside this one."""
        files = defaultdict(list)
        for file in self.files:
            name, slash, rest = file.partition("/")
            if slash:
                files[name].append(rest)
        above = (*self.legends(), *self.legends_above)
        return {
            name: replace(self, path=self.path / name, files=inside, legends_above=above)
            for name, inside in files.items()
        }

    def legends(self, inside: str = "") -> list[Path]:
        """List the files named like legends directly in the folder `inside`, likeliest first."""
        return [self.path / file for file in self._legends.get(inside, [])]

    @lazy
    def _legends(self) -> dict[str, list[str]]:
        ranked = sorted(
            (_LEGEND_STEMS.index(name), _LEGEND_SUFFIXES.index(suffix(file)), file)
            for file in self.files
            if suffix(file) in _LEGEND_SUFFIXES
            and (name := re.sub(r"[\W_]", "", stem(file).lower())) in _LEGEND_STEMS
        )
        by_folder = defaultdict(list)
        for *_, file in ranked:
            by_folder[dirname(file)].append(file)
        return by_folder

    def listed_classes(self) -> frozenset[str]:
        """Return the classes of a list such as LabelMe's ``labels.txt``, if there is one."""
        for path in (*self.legends(), *self.legends_above):
            if path.suffix.lower() == ".txt":
                return read_classes(path).names
        return frozenset()

    def json_files(self, kind: str | None = None) -> list[str]:
        """List the JSON files that hold the keys of the format `kind`, or of any format."""
        wanted = [kind] if kind else list(_JSON_KINDS)
        return [file for file, found in self._json_kinds() if found in wanted]

    def unreadable_json(self) -> list[str]:
        """Say why each JSON file that could be an annotation cannot be read."""
        return [str(found) for _, found in self._json_kinds() if isinstance(found, InputError)]

    def _json_kinds(self) -> Iterator[tuple[str, str | InputError]]:
        for file in self._jsons:
            path = self.path / file
            if path not in self._kinds:
                self._kinds[path] = _json_kind(path)
            yield file, self._kinds[path]

    @lazy
    def _jsons(self) -> list[str]:
        return [file for file in self.files if suffix(file) == ".json"]


class Lookup:
    """Finds the file that an annotation means, though the folders have moved since."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._by_name[folded(basename(file))].append(file)
            self._by_stem[_plain_stem(file)].append(file)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def find(self, reference: str, near: str) -> str | None:
        """Return the file whose path ends most like `reference`, and lies closest to `near`."""
        parts = folded(reference).replace("\\", "/").split("/")
        named = (
            self._by_name.get(parts[-1])
            or self._by_stem.get(_plain_stem(parts[-1]))
            or self._by_stem.get(_plain_stem(_UPLOAD_PREFIX.sub("", parts[-1])), [])
        )
        if len(named) < 2:
            return named[0] if named else None
        hints = folded(near).split("/")

        def likeness(file: str) -> tuple[int, ...]:
            own = folded(file).split("/")
            return (
                len(commonprefix([own[-2::-1], parts[-2::-1]])),
                len(commonprefix([own[:-1], hints[:-1]])),
                sum(name in folded(near) for name in own[:-1]),
                -len(own),
                basename(file) == basename(reference),
            )

        best, second, *_ = sorted(named, key=likeness, reverse=True)
        if likeness(best) == likeness(second):
            raise InputError(f"{near}: '{reference}' could be any of {some(named)}")
        return best


def _plain_stem(path: str) -> str:
    """Spell a stem as upload forms leave it: underscores for spaces, and no other punctuation."""
    return re.sub(r"[^-\w.]", "", folded(stem(path)).replace(" ", "_")) or stem(path)


def read_json(path: Path) -> Any:
    """Parse a JSON file within the limit. Long lists of numbers are kept compact, as arrays."""
    try:
        return json.loads(read_bytes(path, MAX_JSON_BYTES), object_hook=_compact)
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"{path}: the JSON is nested too deeply") from error
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: the JSON is truncated or damaged ({error})") from error


def _compact(fields: dict[str, Any]) -> dict[str, Any]:
    outlines = fields.get("segmentation")
    if isinstance(outlines, list) and outlines and isinstance(outlines[0], list) and outlines[0]:
        kept: dict[str, Any] = {
            key: fields[key] for key in ("image_id", "category_id") if key in fields
        }
        try:
            return {**kept, "segmentation": [np.array(xy, np.float32) for xy in outlines]}
        except (ValueError, TypeError):  # reported with the photo that it belongs to
            return fields
    if isinstance(fields.get("rle"), list):
        fields["rle"] = bytes(fields["rle"])
    return fields


def _json_kind(path: Path) -> str | InputError:
    try:
        data = read_bytes(path, MAX_JSON_BYTES).replace(b"\0", b"")  # UTF-16 has the same keys
        for kind, keys in _JSON_KINDS.items():
            if all(key in data for key in keys):
                return kind
        if not data or any(key in data for key in (b'"shapes"', b'"images"', b'"annotations"')):
            read_json(path)
    except InputError as error:
        return error
    return ""
