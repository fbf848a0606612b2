"""Files beside the database: atomic writes, and pictures named by their content."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .errors import WorkspaceError

_OURS = re.compile(r"[0-9a-f]{64}|\.[0-9a-f]{16}\.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path`, whole and on disk, once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, data: bytes) -> Path:
    """Write a file whole or not at all, and return its path."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)
    return path


@dataclass(frozen=True)
class Pictures:
    """A folder of encoded pictures. Write a picture before committing the row that names it."""

    folder: Path

    def put(self, data: bytes) -> str:
        """Store `data` and return its key."""
        key = hashlib.sha256(data).hexdigest()
        if not self.path(key).exists():
            write_file(self.path(key), data)
        return key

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
