"""Unpacking zip and tar archives without ever leaving one folder."""

import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..photos.batch import is_stray
from .places import Parts, places, safe_parts

MAX_UNPACKED_BYTES = 50_000_000_000
MAX_FILES = 500_000
MAX_RATIO = 200  # of unpacked to packed size, for an archive that unpacks to over FREE_BYTES
FREE_BYTES = 500_000_000

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")

Member = tuple[str, int, Callable[[], IO[bytes] | None]]
"""A file's name, its size, and how to open it."""


def is_archive(path: Path) -> bool:
    """Say whether `path` is a file named like an archive."""
    return path.name.lower().endswith(_SUFFIXES) and not path.is_dir()


def unpack(archive: Path, folder: Path) -> None:
    """Write the plain files of `archive` into `folder`. Links and stray files are left out.

    Names and sizes are checked before anything is written.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if archive.name.lower().endswith(".zip"):
            with zipfile.ZipFile(archive) as zipped:
                _write(_zip_members(zipped), archive, folder)
        else:
            with tarfile.open(archive) as tar:
                _write(_tar_members(tar), archive, folder)
    except InputError as error:
        raise InputError(f"{archive}: {error}") from error
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError) as error:
        raise InputError(f"{archive}: the archive is truncated or damaged ({error})") from error
    except (OSError, RuntimeError) as error:  # a full disk, a password, an unknown compression
        raise InputError(f"{archive}: cannot be unpacked ({error})") from error


def _zip_members(zipped: zipfile.ZipFile) -> Iterator[Member]:
    for info in zipped.infolist():
        name = info.filename
        if name.endswith(("/", "\\")) or stat.S_ISLNK(info.external_attr >> 16):
            continue
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it uses an unusual compression: make it again as a plain zip")
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        is_hidden_by_another = zipped.getinfo(info.filename).CRC != info.CRC
        if is_hidden_by_another and not any(map(is_stray, safe_parts(name))):
            raise InputError(
                f"two different files are called '{name}': zip them with their folders"
            )
        yield name, info.file_size, partial(zipped.open, info)


def _tar_members(tar: tarfile.TarFile) -> Iterator[Member]:
    for count, info in enumerate(tar):
        if count > MAX_FILES:
            raise InputError(f"it is over the limit of {MAX_FILES:,} files")
        if info.isfile():
            yield info.name, info.size, partial(tar.extractfile, info)


def _write(members: Iterator[Member], archive: Path, folder: Path) -> None:
    limit = min(MAX_UNPACKED_BYTES, max(FREE_BYTES, MAX_RATIO * archive.stat().st_size))
    planned: dict[Parts, Callable[[], IO[bytes] | None]] = {}
    total = 0
    for name, size, open_member in members:
        parts = safe_parts(name)
        total += size
        if total > limit:
            raise InputError(f"it unpacks to over {limit // 10**6:,} MB, the limit for its size")
        if len(planned) >= MAX_FILES:
            raise InputError(f"it is over the limit of {MAX_FILES:,} files")
        if not any(map(is_stray, parts)):
            planned[parts] = open_member
    if total > shutil.disk_usage(folder).free:
        raise InputError(f"it unpacks to {total // 10**6:,} MB, more than the disk has free")
    paths = places(folder, planned)
    for parts, open_member in planned.items():  # in the archive's order: a tar cannot seek back
        path = paths[parts]
        path.parent.mkdir(parents=True, exist_ok=True)
        if source := open_member():
            with source, path.open("xb") as target:
                shutil.copyfileobj(source, target)
