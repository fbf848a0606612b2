"""A workspace: the folder that holds a user's photos, masks and results."""

import os
import threading
from contextlib import AbstractContextManager
from pathlib import Path

from platformdirs import user_data_path

from .cache import Cache
from .connection import Cursor, Database
from .files import Pictures

WORKSPACE_VARIABLE = "EIGENREGIONS_WORKSPACE"

_databases: dict[Path, Database] = {}
_databases_lock = threading.Lock()


class Workspace:
    """The folder given, else ``$EIGENREGIONS_WORKSPACE``, else the user's data folder."""

    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get(WORKSPACE_VARIABLE) or user_data_path("eigenregions")
        self.folder = Path(chosen).expanduser().resolve()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.pictures = Pictures(self.folder / "pictures")
        self.cache = Cache(self.folder / "cache.sqlite")
        path = self.folder / "workspace.duckdb"
        with _databases_lock:
            self.database = _databases.setdefault(path, Database(path))

    def read(self) -> AbstractContextManager[Cursor]:
        """Take a brief turn at the database, to read."""
        return self.database.read()

    def write(self) -> AbstractContextManager[Cursor]:
        """Take a brief turn at the database, as one transaction."""
        return self.database.write()
