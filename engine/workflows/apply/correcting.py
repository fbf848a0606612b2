"""Correcting photo files: one in memory, a batch on disk, or many into a zip."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, fields, replace
from functools import partial
from pathlib import Path

from ...correct.profiles import FileCorrection
from ...correct.table import Method
from ...correct.transparency import laid_on_black
from ...errors import InputError
from ...outputs import Outputs
from ...photos.batch import PhotoFile, find_photos, output_paths
from ...photos.depth import FULL_WHITE
from ...photos.pictures import read_bytes
from ...photos.read import Photo, decode_photo
from ...photos.rewrite.table import HEIC_SUFFIXES, recoloured_file, rewriting_notes, written_suffix
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads
from ...text import portable_name, printable, spreadsheet_text

MAX_STRENGTH = 1.5
KEPT = "Kept as it was, by choice."
_RECORD = ".eigenregions-outputs"


@dataclass(frozen=True)
class Corrected:
    """A photo's file: corrected, or as it came if it needs nothing.

    Attributes
    ----------
    content
        The file.
    changed
        Whether it differs from the original.
    advice
        One sentence on what was seen and done.
    notes
        The `file_notes` of a photo that has changed.
    """

    content: bytes = field(repr=False)
    changed: bool
    advice: str
    notes: Sequence[str] = ()

    @property
    def sentence(self) -> str:
        """The advice, followed by the notes."""
        return " ".join([self.advice, *self.notes])


@dataclass(frozen=True)
class Outcome:
    """The row that `correct` prints for one photo."""

    photo: str
    output: str
    changed: bool
    sentence: str


def correct_photo(data: bytes, name: str, method: Method, strength: float = 1) -> Corrected:
    """Choose a correction on a small copy of a photo's file, and apply it at full size.

    Parameters
    ----------
    data
        The file's content.
    name
        What an error calls the file.
    method
        One of `METHODS`.
    strength
        The share of the correction to apply, from 0 to `MAX_STRENGTH`.
    """
    photo = decode_photo(data, name, white=None)
    advice = method.advise(laid_on_black(photo.pixels, photo.alpha))
    correction = advice.correction.scaled(strength)
    if correction.is_none:
        return Corrected(data, False, advice.at_strength(strength))
    content = recoloured_file(data, name, FileCorrection(correction), photo.white)
    return Corrected(content, True, advice.at_strength(strength), file_notes(photo, name))


def file_notes(photo: Photo, name: str) -> list[str]:
    """Return a sentence for each part of a file that a correction loses, converts or leaves."""
    notes = rewriting_notes(photo.data, name)
    if photo.white < FULL_WHITE:
        notes.append(f"Its values fit in {photo.white.bit_length()} bits, and stay in that range.")
    return notes


def correct_files(
    arguments: Sequence[Path],
    out: Path,
    method: Method,
    *,
    strength: float = 1,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
    warn: Callable[[str], object] = warnings.warn,
) -> Iterator[Outcome | InputError]:
    """Correct files and folders into `out`, yielding each photo's outcome or what stopped it.

    Parameters
    ----------
    arguments, out, warn
        As for `find_photos`.
    method, strength
        As for `correct_photo`.
    overwrite
        Whether files in `out` may be replaced. Where `out` lies inside a folder of `arguments`,
        only earlier results may, since any other file there could be an original.
    jobs
        The number of threads. By default, one for each core.
    """
    found = find_photos(arguments, out=out, warn=warn)
    photos = sorted(found, key=_is_heic)  # so that the others keep their names
    targets = output_paths([_as_written(photo) for photo in photos], out)
    is_nested = any(folder.resolve() in out.resolve().parents for folder in arguments)
    outputs = Outputs(
        overwrite=overwrite,
        inputs=[*arguments, *(photo.path for photo in photos)],
        record=out / _RECORD if is_nested else None,
        keep_earlier=True,
    )
    outputs.check_inputs(*targets, *output_paths(photos, out))  # a copied HEIC keeps its suffix
    method.prepare(progress)
    out.mkdir(parents=True, exist_ok=True)
    sources = [photo.path for photo in photos]
    with threads(jobs) as workers:
        outcomes = workers.map(partial(_correct_file, method, strength, outputs), sources, targets)
        for done, outcome in enumerate(outcomes, 1):
            progress("Correcting", done, len(photos))
            yield outcome


def download_name(data: bytes, name: str, changed: bool) -> str:
    """Return a file name, never a path, for an uploaded photo once it is `changed` or not."""
    plain = Path(portable_name(name.replace("\\", "/").rpartition("/")[2].lstrip(".")) or "photo")
    return plain.stem + (written_suffix(data, plain.name) if changed else plain.suffix)


def corrected_zip(
    files: Iterable[tuple[str, bytes]], method: Method, strength: float, kept: Container[int] = ()
) -> bytes:
    """Return a zip of corrected photos, with each one's `Outcome` in ``report.csv``.

    Any that fail come last there, and in ``problems.txt``. The `file_notes` are in ``notes.txt``.

    Parameters
    ----------
    files
        Each photo's name and content.
    method, strength
        As for `correct_photo`.
    kept
        The positions, from 0, of the files that go in as they are.
    """
    results: list[tuple[str, Corrected]] = []
    plain_names, failed = [], []
    for position, (name, data) in enumerate(files):
        try:
            if position in kept:
                result = Corrected(data, False, KEPT)
            else:
                result = correct_photo(data, name, method, strength)
            plain_names.append(PhotoFile(Path(), Path(download_name(data, name, result.changed))))
            results.append((name, result))
        except InputError as error:
            failed.append(Outcome(name, "", False, str(error)))
    notes = [f"{name}: {note}" for name, result in results for note in result.notes]
    problems = [outcome.sentence for outcome in failed]
    paths = [path.as_posix() for path in output_paths(plain_names, Path("corrected"))]

    archive, done = io.BytesIO(), []
    with zipfile.ZipFile(archive, "w") as zipped:
        for (name, result), path in zip(results, paths, strict=True):
            zipped.writestr(path, result.content)
            done.append(Outcome(name, path, result.changed, result.sentence))
        zipped.writestr("report.csv", _report([*done, *failed]))
        for name, lines in ("problems.txt", problems), ("notes.txt", notes):
            if lines:
                zipped.writestr(name, "".join(f"{printable(line)}\n" for line in lines))
    return archive.getvalue()


def _report(outcomes: Iterable[Outcome]) -> bytes:
    """Return CSV with a byte order mark, without which Excel garbles names beyond ASCII."""
    report = io.StringIO()
    rows = csv.writer(report)
    rows.writerow(column.name for column in fields(Outcome))
    for outcome in outcomes:
        rows.writerow(spreadsheet_text(printable(str(cell))) for cell in astuple(outcome))
    return report.getvalue().encode("utf-8-sig")


def _correct_file(
    method: Method, strength: float, outputs: Outputs, source: Path, target: Path
) -> Outcome | InputError:
    try:
        outputs.check(target)
        corrected = correct_photo(read_bytes(source), str(source), method, strength)
        if not corrected.changed:
            target = target.with_suffix(source.suffix)
        outputs.write(target, corrected.content, like=source)
    except InputError as error:
        return InputError(str(error))  # without the traceback, which holds the pixels
    return Outcome(str(source), str(target), corrected.changed, corrected.sentence)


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
