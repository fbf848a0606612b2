"""Files beside the database: atomic writes, and pictures named by their content."""

import hashlib
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from .errors import WorkspaceError

_OURS = re.compile(r"[0-9a-f]{64}|\.[0-9a-f]{16}\.part")
_BUSY_SECONDS = 5

Result = TypeVar("Result")


def once_free(use: Callable[[], Result]) -> Result:
    """Call `use` again while its file is busy.

    Windows refuses to replace or delete a file that is open, as by a page or a virus scanner, and
    to open one that is being replaced.
    """
    deadline = time.monotonic() + _BUSY_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return use()
        time.sleep(0.005)
    return use()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path`, whole and on disk, once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        move(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def move(source: Path, target: Path) -> Path:
    """Move a file or folder to `target`, replacing a file there, and return `target`."""
    return once_free(partial(source.replace, target))


def delete_file(path: Path) -> None:
    """Delete a file, if it is there."""
    once_free(partial(path.unlink, missing_ok=True))


def write_file(path: Path, data: bytes) -> Path:
    """Write a file whole or not at all, and return its path."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)
    return path


def _write_files(contents: Mapping[str, bytes]) -> None:
    """Do as `write_file` for each path, but let the disk flush them together."""
    folders = [os.path.dirname(path) for path in contents]
    for folder in folders:
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
    scratches = {path: f"{folders[0]}/.{secrets.token_hex(8)}.part" for path in contents}
    try:
        for path, scratch in scratches.items():
            with open(scratch, "wb") as file:
                file.write(contents[path])
        for scratch in scratches.values():
            with open(scratch, "r+b", buffering=0) as written:
                os.fsync(written.fileno())
        for path, scratch in scratches.items():
            once_free(partial(os.replace, scratch, path))
    except BaseException:
        for scratch in scratches.values():
            Path(scratch).unlink(missing_ok=True)
        raise


@dataclass(frozen=True)
class PictureBatch:
    """Pictures that are about to be stored, by key."""

    contents: dict[str, bytes] = field(default_factory=dict)

    def put(self, data: bytes) -> str:
        """Add `data` and return its key."""
        self.contents[key := hashlib.sha256(data).hexdigest()] = data
        return key


@dataclass(frozen=True)
class Pictures:
    """A folder of encoded pictures. Write a picture before committing the row that names it."""

    folder: Path

    def put(self, data: bytes) -> str:
        """Store `data` and return its key."""
        key = (batch := PictureBatch()).put(data)
        self.put_batch(batch)
        return key

    def put_batch(self, batch: PictureBatch) -> None:
        """Store a few pictures, in less time than one by one."""
        # Plain paths and one folder for all scratch files halve the time.
        paths = {f"{self.folder}/{key[:2]}/{key}": data for key, data in batch.contents.items()}
        _write_files({path: data for path, data in paths.items() if not os.path.exists(path)})

    def get(self, key: str) -> bytes:
        """Return what was stored under `key`."""
        try:
            return self.path(key).read_bytes()
        except FileNotFoundError as error:
            raise WorkspaceError(
                f"The stored picture {self.path(key)} is missing. Import its data set again."
            ) from error

    def files(self) -> list[Path]:
        """Return every picture's file, and every unfinished one. Other files are not ours."""
        return sorted(path for path in self.folder.glob("??/*") if _OURS.fullmatch(path.name))

    def path(self, key: str) -> Path:
        """Return the file of `key`."""
        return self.folder / key[:2] / key
