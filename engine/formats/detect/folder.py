"""A folder's files, listed once. Whatever an annotation names is looked up in this list.

So no path in an annotation is ever opened, and none can lead out of the folder.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import InputError
from ...photos.batch import PHOTO_SUFFIXES
from ...runtime.workers import lazy
from ..choices import NO_CHOICES, Choices
from ..documents import document_kind
from ..legends.class_files import Classes
from .names import (
    ASIDE_WORDS,
    MASK_WORDS,
    PREDICTION_WORDS,
    lies_in,
    mentions,
    parent,
    stem,
    suffix,
)

YAML_SUFFIXES = (".yaml", ".yml")
SETTINGS_SUFFIXES = (*YAML_SUFFIXES, ".names")

_LEGEND_STEMS = (
    "classes", "classnames", "classdict", "labelmap", "legend", "labelcolors", "labelcolours",
    "labelclasses", "id2label", "classmap", "classlist", "labelnames", "labellist",
    "objectinfo150", "labels", "palette", "colormap", "colors", "colours",
)  # fmt: skip
_LEGEND_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".mat", ".xlsx")


@dataclass(frozen=True, eq=False)
class Folder:
    """Some of the files inside `path`, by their paths from there, and how to read them.

    Attributes
    ----------
    classes
        What the user's class file says.
    unnamed
        Whether masks with no legend are read all the same.
    prefix
        The way from the folder that the user named to this one, ending in ``/`` unless empty.
    chosen_photos, chosen_masks
        The files that the user's patterns select, by their paths from the folder that was named.
    legends_above
        The legends and `settings` of the folders around this one, up to the one that was named.
    """

    path: Path
    files: list[str]
    classes: Classes = field(default_factory=Classes)
    choices: Choices = NO_CHOICES
    unnamed: bool = False
    prefix: str = ""
    chosen_photos: frozenset[str] = frozenset()
    chosen_masks: frozenset[str] = frozenset()
    legends_above: tuple[Path, ...] = ()
    _kinds: dict[str, str | InputError] = field(default_factory=dict)

    @lazy
    def pictures(self) -> list[str]:
        """The files that are photos or pictures of masks."""
        return [file for file in self.files if suffix(file) in PHOTO_SUFFIXES]

    @lazy
    def given_photos(self) -> list[str]:
        """The pictures here that the user says are the photos."""
        return [file for file in self.pictures if self.prefix + file in self.chosen_photos]

    @lazy
    def given_masks(self) -> list[str]:
        """The files here that the user says are the annotations."""
        return [file for file in self.files if self.prefix + file in self.chosen_masks]

    @lazy
    def likely_photos(self) -> list[str]:
        """The pictures outside folders of masks and by-products."""
        kinds = (MASK_WORDS, ASIDE_WORDS)
        return self.given_photos or [
            file
            for file in self.pictures
            if suffix(file) != ".png" or not any(lies_in(file, kind) for kind in kinds)
        ]

    def truth(self, files: Iterable[str]) -> list[str]:
        """Keep the annotation files that the user chose, else those not named as predictions."""
        if self.given_masks:
            return [file for file in files if self.prefix + file in self.chosen_masks]
        return [file for file in files if not self._is_prediction(file)]

    def _is_prediction(self, file: str) -> bool:
        # Beside prediction.jpg, prediction.json is that photo's annotation.
        return mentions(
            file if stem(file) not in self._stems else f"{parent(file)}/_", PREDICTION_WORDS
        )

    @lazy
    def _stems(self) -> set[str]:
        return set(map(stem, self.likely_photos))

    def children(self) -> dict[str, "Folder"]:
        """Return the folders directly inside this one."""
        files = defaultdict(list)
        for file in self.files:
            name, slash, rest = file.partition("/")
            if slash:
                files[name].append(rest)
        above = (*self.legends(), *(self.path / f for f in self.settings()), *self.legends_above)
        return {
            name: replace(
                self,
                path=self.path / name,
                files=inside,
                prefix=f"{self.prefix}{name}/",
                legends_above=above,
            )
            for name, inside in files.items()
        }

    def from_top(self, path: Path) -> str:
        """Return the path of a file here, or above here, from the folder that the user named."""
        top = self.path
        for _ in range(self.prefix.count("/")):
            top = top.parent
        return path.relative_to(top).as_posix()

    def legends(self, inside: str = "") -> list[Path]:
        """List the files named like legends directly in the folder `inside`, likeliest first."""
        return [self.path / file for file in self._legends.get(inside, [])]

    def settings(self) -> list[str]:
        """List YOLO's possible lists of classes directly in this folder."""
        return [f for f in self.files if f.endswith(SETTINGS_SUFFIXES) and "/" not in f]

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
            by_folder[parent(file)].append(file)
        return by_folder

    def documents(self, kind: str | None = None) -> list[str]:
        """List the JSON and XML files that hold the keys of the format `kind`, or of any format."""
        return [
            file
            for file, found in self._documents.items()
            if found == kind or (kind is None and found and isinstance(found, str))
        ]

    def unreadable_documents(self) -> dict[str, str]:
        """Say why each JSON or XML file that could be an annotation cannot be read."""
        faults = {f: str(e) for f, e in self._documents.items() if isinstance(e, InputError)}
        return {file: faults[file] for file in self.truth(faults)}

    @lazy
    def _documents(self) -> dict[str, str | InputError]:
        files = [file for file in self.files if suffix(file) in (".json", ".xml")]
        for file in files:
            if self.prefix + file not in self._kinds:
                self._kinds[self.prefix + file] = document_kind(self.path / file)
        return {file: self._kinds[self.prefix + file] for file in files}
