"""Pictures, kept beside the database as files named by their content."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from db.errors import WorkspaceError
from db.files import write_file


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

    def path(self, key: str) -> Path:
        """Return the file of `key`."""
        return self.folder / key[:2] / key
