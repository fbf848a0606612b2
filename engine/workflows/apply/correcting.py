"""Correcting photo files: one in memory, a batch on disk, or many into a zip."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from ....db.files import replacing
from ...correct.profiles import in_own_space
from ...correct.table import Method
from ...errors import InputError
from ...photos.batch import PhotoFile, find_photos, output_paths
from ...photos.originals import HEIC_SUFFIXES, open_original, written_suffix
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads

MAX_STRENGTH = 1.5


@dataclass(frozen=True)
class Corrected:
    """A photo that is ready to be written: corrected, or as it came if it needs nothing."""

    sentence: str
    changed: bool
    write: Callable[[BinaryIO], object]

    def content(self) -> bytes:
        """Return the file."""
        file = io.BytesIO()
        self.write(file)
        return file.getvalue()


@dataclass(frozen=True)
class Outcome:
    """What became of one photo of a batch."""

    photo: str
    output: str
    changed: bool
    sentence: str


def correct_photo(data: bytes, name: str, method: Method, strength: float = 1) -> Corrected:
    """Choose a correction on a small copy of a photo's file, and apply it at full size."""
    advice = method.advise(decode_photo(data, name).pixels)
    correction = advice.correction.scaled(strength)
    sentence = advice.at_strength(strength)
    if correction.is_none:
        return Corrected(sentence, False, lambda file: file.write(data))
    original = open_original(data, name)
    in_own_space(correction, original.colours, original.to_srgb).apply_in_place(original.colours)
    return Corrected(f"{sentence} {original.note}".strip(), True, original.write)


def correct_files(
    arguments: Sequence[Path],
    out: Path,
    method: Method,
    *,
    strength: float = 1,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Iterator[Outcome | InputError]:
    """Correct files and folders into `out`, yielding each photo's outcome or what stopped it."""
    photos = sorted(find_photos(arguments, out=out), key=_is_heic)  # others keep their names
    targets = output_paths([_as_written(photo) for photo in photos], out)
    output_paths(photos, out)  # a HEIC file that is copied keeps its name: refuse that too
    out.mkdir(parents=True, exist_ok=True)

    def refuse_existing(target: Path) -> None:
        if os.path.lexists(target) and not overwrite:
            raise InputError(f"{target} exists already: use --overwrite to replace it")

    def correct(job: tuple[PhotoFile, Path]) -> Outcome | InputError:
        source, target = job[0].path, job[1]
        try:
            refuse_existing(target)
            corrected = correct_photo(read_bytes(source), str(source), method, strength)
            if not corrected.changed:
                target = target.with_suffix(source.suffix)
            with replacing(target) as scratch, scratch.open("wb") as file:
                corrected.write(file)
                refuse_existing(target)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the pixels
        except (OSError, ValueError) as error:
            return InputError(f"{source}: cannot write {target}: {error}")
        return Outcome(str(source), str(target), corrected.changed, corrected.sentence)

    with threads(jobs) as workers:
        for done, outcome in enumerate(workers.map(correct, zip(photos, targets, strict=True)), 1):
            progress("Correcting", done, len(photos))
            yield outcome


def download_name(data: bytes, name: str, changed: bool) -> str:
    """Return a file name, never a path, for an uploaded photo once it is `changed` or not."""
    plain = Path(name.replace("\\", "/").rpartition("/")[2].lstrip(".") or "photo")
    return plain.stem + (written_suffix(data, plain.name) if changed else plain.suffix)


def corrected_zip(files: Iterable[tuple[str, bytes]], method: Method, strength: float) -> bytes:
    """Return a zip of the corrected files. Any that fail are listed in ``problems.txt``."""
    archive, problems = io.BytesIO(), []
    names: list[PhotoFile] = []
    contents = []
    for name, data in files:
        try:
            corrected = correct_photo(data, name, method, strength)
            contents.append(corrected.content())
            names.append(PhotoFile(Path(), Path(download_name(data, name, corrected.changed))))
        except InputError as error:
            problems.append(f"{error}\n")
    with zipfile.ZipFile(archive, "w") as zipped:
        for path in output_paths(names, Path("corrected")):
            zipped.writestr(path.as_posix(), contents.pop(0))
        if problems:
            zipped.writestr("problems.txt", "".join(problems))
    return archive.getvalue()


def _is_heic(photo: PhotoFile) -> bool:
    return photo.path.suffix.lower() in HEIC_SUFFIXES


def _as_written(photo: PhotoFile) -> PhotoFile:
    """Give a HEIC photo the suffix that it will have if it is corrected."""
    if not _is_heic(photo):
        return photo
    try:
        suffix = written_suffix(read_bytes(photo.path), photo.path.name)
    except InputError:
        return photo  # reported when its turn comes
    return replace(photo, relative=photo.relative.with_suffix(suffix))
