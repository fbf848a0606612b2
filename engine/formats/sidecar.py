"""What an export notes about each photo that neither mask images nor COCO can say."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..masks.legend import class_name
from ..masks.mask import Mask
from ..photos.batch import folded
from ..photos.pictures import read_bytes
from .renaming import renamed_legend

SIDECAR = "eigenregions.jsonl"
_MAX_BYTES = 200_000_000


class PhotoNote(BaseModel):
    """One line of the sidecar. `photo` is the stem of the exported photo."""

    photo: str
    source: str = ""
    looked_for: list[str]
    may_contain: dict[str, list[str]] = {}
    tags: list[str] = []
    true_names: dict[str, str] = {}
    """The classes that the legend has to spell otherwise."""

    def applied(self, mask: Mask) -> Mask:
        """Return `mask` with the note's classes looked for, and those that may contain others."""
        may_contain = {
            class_name(outer): tuple(map(class_name, inner))
            for outer, inner in self.may_contain.items()
        }
        legend = renamed_legend(mask.legend, self.true_names, may_contain)
        return Mask(mask.values, legend, frozenset(map(class_name, self.looked_for)))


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
