"""From ``PHOTO...`` arguments to photo files, and the paths of what is made from them."""

import itertools
import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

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


def walk(folder: Path) -> Iterator[str]:
    """Yield the paths of the files inside `folder`, with ``/``, in order and without strays."""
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
        raise InputError(f"{error.filename}: {error.strerror}") from error

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [n for n in sorted(folders) if not is_stray(n) and is_new(Path(parent, n))]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        if prefix.count("/") > MAX_DEPTH:
            raise InputError(f"{folder}: over the limit of {MAX_DEPTH} nested folders")
        yield from (prefix + name for name in sorted(files) if not is_stray(name))


def find_photos(arguments: Sequence[Path], *, out: Path | None = None) -> list[PhotoFile]:
    """List the photos that files and folders stand for, each once.

    A file that is named is listed even if it is missing, so that reading it reports the cause.
    Where `out`, the folder for the results, lies inside a named folder, it is passed over.
    """
    found: dict[Path, PhotoFile] = {}
    for argument in arguments:
        if not argument.is_dir():
            found.setdefault(argument.absolute(), PhotoFile(argument, Path(argument.name)))
            continue
        folder = argument.resolve()
        results = out.resolve() if out and folder in out.resolve().parents else None
        for relative in map(Path, walk(argument)):
            is_result = results is not None and (folder / relative).is_relative_to(results)
            if relative.suffix.lower() in PHOTO_SUFFIXES and not is_result:
                photo = PhotoFile(argument / relative, relative)
                found.setdefault(photo.path.absolute(), photo)
    if not found:
        raise InputError(f"No photos in {', '.join(map(str, arguments))}.")
    return list(found.values())


def output_paths(photos: Sequence[PhotoFile], out: Path, suffix: str | None = None) -> list[Path]:
    """Return a path inside `out` for each photo, mirroring its own, with `suffix` if given.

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
    originals = {_identity(photo.path) for photo in photos} - {None}
    for path in paths:
        if _identity(path) in originals:
            raise InputError(f"{path} is one of the photos: choose another folder for the results.")
    return paths


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
