"""What an export notes about each photo that neither mask images nor COCO can say."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from ..errors import InputError
from ..masks.legend import OTHER_NAME, class_name
from ..masks.mask import Mask
from ..photos.batch import folded
from ..photos.pictures import read_bytes
from .renaming import renamed_legend

SIDECAR = "eigenregions.jsonl"
_MAX_BYTES = 200_000_000


class PhotoNote(BaseModel):
    """One line of the sidecar.

    Attributes
    ----------
    photo, source
        The stem of the exported photo, and its path in the data set.
    looked_for, may_contain
        As in `Mask` and `Legend`.
    true_names
        The classes that ``classes.csv`` has to spell otherwise.
    kind
        The kind of data set that was exported.
    digest, copy_digest
        The SHA-256 of the original photo, and of its copy in the export.
    revision, fingerprint
        The mask's `MaskRecord.revision` in the workspace, and its `fingerprint` as exported.
    """

    photo: str
    source: str = ""
    looked_for: list[str]
    may_contain: dict[str, list[str]] = {}
    tags: list[str] = []
    true_names: dict[str, str] = {}
    kind: str = "imported"
    split: Literal["train", "val", "test"] | None = None
    sequence: str | None = None
    digest: str = Field("", pattern=r"^([0-9a-f]{64})?$")
    copy_digest: str = ""
    revision: str = ""
    fingerprint: str = ""

    def identity(self, file_digest: str) -> str:
        """Return the original photo's digest if the file is its untouched copy, else the file's."""
        return self.digest if self.digest and file_digest == self.copy_digest else file_digest

    def applied(self, mask: Mask) -> Mask:
        """Return `mask` with the note's classes looked for, and those that may contain others."""
        may_contain = {
            class_name(outer): tuple(map(class_name, inner))
            for outer, inner in self.may_contain.items()
        }
        legend = renamed_legend(mask.legend, self.true_names, may_contain)
        return Mask(mask.values, legend, frozenset(map(class_name, self.looked_for)))


def fingerprint(masks: Iterable[Mask]) -> str:
    """Hash which pixels each class covers, however the values are numbered."""
    digest = hashlib.sha256()
    for mask in masks:
        for name in sorted({name for names in mask.present for name in names} - {OTHER_NAME}):
            inside = mask.painted(np.array([name in names for names in mask.present]))
            digest.update(name.encode() + np.packbits(inside).tobytes())
    return digest.hexdigest()[:32]


def write_sidecar(folder: Path, notes: Iterable[PhotoNote]) -> None:
    """Write one line of JSON for each photo."""
    with (folder / SIDECAR).open("w", encoding="utf-8") as file:
        file.writelines(f"{note.model_dump_json(exclude_defaults=True)}\n" for note in notes)


def read_sidecar(folder: Path) -> dict[str, PhotoNote]:
    """Return the notes in `folder` by the `folded` stem of their photo, if it has any."""
    path = folder / SIDECAR
    if not path.is_file():
        return {}
    notes = {}
    text = read_bytes(path, _MAX_BYTES).decode("utf-8-sig", "replace")
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                note = PhotoNote.model_validate_json(line)
            except ValidationError as error:
                fault = error.errors()[0]
                where = "".join(f"{part}: " for part in fault["loc"])
                raise InputError(f"{path}, line {number}: {where}{fault['msg']}") from error
            notes[folded(note.photo)] = note
    return notes
