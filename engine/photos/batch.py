"""From ``PHOTO...`` arguments to photo files, and the paths of what is made from them."""

import itertools
import os
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..outputs import Outputs
from ..text import group_by_cause
from .pictures import unreadable_cause

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"}
    | {".avif", ".heic", ".heif", ".hif", ".ppm", ".pgm", ".pbm"}
)
MAX_DEPTH = 50
_SYSTEM_NAMES = frozenset({"__macosx", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"})


@dataclass(frozen=True)
class PhotoFile:
    """A photo's path, and its path inside the folder that was named (else just its name)."""

    path: Path
    relative: Path


def folded(name: str) -> str:
    """Return a name in the form in which file systems may take two names for one."""
    return unicodedata.normalize("NFC", name).casefold()


def is_stray(name: str) -> bool:
    """Say whether a file or folder is hidden, or was left by an operating system."""
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def is_empty(folder: Path) -> bool:
    """Say whether a folder holds only strays, such as the ``.DS_Store`` that the Finder leaves."""
    return all(is_stray(path.name) for path in folder.iterdir())


def walk(folder: Path, warn: Callable[[str], object] | None = None) -> Iterator[str]:
    """Yield the paths of the files inside `folder`, with ``/``, in order and without strays.

    A subfolder that cannot be read is reported to `warn`; without that, it is an `InputError`.
    """
    inside = folder.resolve()
    followed: set[Path] = set()

    def is_new(path: Path) -> bool:
        if not path.is_symlink():
            return True
        target = path.resolve()
        known = target in followed or target.is_relative_to(inside) or inside.is_relative_to(target)
        followed.add(target)
        return not known

    def refuse(error: OSError) -> None:
        if warn is None or Path(error.filename) == folder:
            raise InputError(f"{error.filename}: {error.strerror}") from error
        warn(f"{error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [n for n in sorted(folders) if not is_stray(n) and is_new(Path(parent, n))]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        if prefix.count("/") > MAX_DEPTH:
            raise InputError(f"{folder}: over the limit of {MAX_DEPTH} nested folders")
        yield from (prefix + name for name in sorted(files) if not is_stray(name))


def find_photos(
    arguments: Sequence[Path],
    *,
    out: Path | None = None,
    warn: Callable[[str], object] = warnings.warn,
) -> list[PhotoFile]:
    """List the photos that files and folders stand for, each once.

    Parameters
    ----------
    arguments
        Files and folders. A file that is named is listed even if it is missing or of an unknown
        kind, so that reading it reports the cause.
    out
        The folder for the results. Where it lies inside a named folder, it is passed over.
    warn
        Takes one message for each cause for which pictures in a folder are passed over.

    Raises
    ------
    InputError
        If there is no photo.
    """
    found: dict[Path, PhotoFile] = {}
    passed_over: list[str] = []
    for argument in arguments:
        if not argument.is_dir():
            found.setdefault(argument.absolute(), PhotoFile(argument, Path(argument.name)))
            continue
        folder = argument.resolve()
        results = out.resolve() if out and folder in out.resolve().parents else None
        for relative in map(Path, walk(argument, passed_over.append)):
            path = argument / relative
            if cause := unreadable_cause(relative.name):
                passed_over.append(f"{path}: {cause}")
            elif relative.suffix.lower() not in PHOTO_SUFFIXES:
                continue
            elif results and (folder / relative).is_relative_to(results):
                passed_over.append(f"{path}: in the folder for the results")
            else:
                found.setdefault(path.absolute(), PhotoFile(path, relative))
    messages = [f"Passed over {message}." for message in group_by_cause(passed_over)]
    if not found:
        raise InputError(" ".join([f"No photos in {', '.join(map(str, arguments))}.", *messages]))
    for message in messages:
        warn(message)
    return list(found.values())


def output_paths(photos: Sequence[PhotoFile], out: Path, suffix: str | None = None) -> list[Path]:
    """Return each photo's relative path inside `out`, with `suffix` if given.

    Of two that would collide, the later gets ``-2``, ``-3``... after its stem. No path is that
    of one of the photos: that is an `InputError`.
    """
    wanted = [out / photo.relative.with_suffix(suffix or photo.relative.suffix) for photo in photos]
    taken = {folded(str(path)) for path in wanted}
    numbers: dict[str, Iterator[int]] = {}
    paths = []
    for path in wanted:
        key = folded(str(path))
        if key in numbers:
            numbered = (path.with_stem(f"{path.stem}-{number}") for number in numbers[key])
            path = next(free for free in numbered if folded(str(free)) not in taken)
            taken.add(folded(str(path)))
        numbers.setdefault(key, itertools.count(2))
        paths.append(path)
    Outputs(inputs=[photo.path for photo in photos if photo.path.is_file()]).check_inputs(*paths)
    return paths
