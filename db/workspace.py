"""A workspace: the folder that holds a user's photos, masks and results."""

import os
import threading
from contextlib import AbstractContextManager
from pathlib import Path

from platformdirs import user_data_path

from .cache import Cache
from .connection import Cursor, Database
from .errors import WorkspaceError, with_advice
from .files import Pictures

WORKSPACE_VARIABLE = "EIGENREGIONS_WORKSPACE"
_NAME_ANOTHER = f"Name a folder that you can write to, with --workspace or {WORKSPACE_VARIABLE}."

_databases: dict[Path, Database] = {}
_databases_lock = threading.Lock()


class Workspace:
    """The folder given, else ``$EIGENREGIONS_WORKSPACE``, else the user's data folder."""

    def __init__(self, folder: Path | None = None) -> None:
        try:
            chosen = folder or os.environ.get(WORKSPACE_VARIABLE) or user_data_path("eigenregions")
            self.folder = Path(chosen).expanduser().resolve()
        except RuntimeError as error:  # there is no home folder, or a link leads to itself
            raise WorkspaceError(f"Cannot find the workspace: {error}. {_NAME_ANOTHER}") from error
        _check_path(self.folder)
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError) as error:
            raise WorkspaceError(with_advice(error)) from error
        except OSError as error:
            cause = f"Cannot make the workspace {self.folder}: {error.strerror}"
            raise WorkspaceError(f"{cause}. {_NAME_ANOTHER}") from error
        self.pictures = Pictures(self.folder / "pictures")
        self.cache = Cache(self.folder / "cache.sqlite")
        path = self.folder / "workspace.duckdb"
        with _databases_lock:
            self.database = _databases.setdefault(path, Database(path))

    def __reduce__(self) -> tuple[type["Workspace"], tuple[Path]]:
        return Workspace, (self.folder,)

    def read(self) -> AbstractContextManager[Cursor]:
        """Open a short transaction that reads one consistent state."""
        return self.database.read()

    def write(self) -> AbstractContextManager[Cursor]:
        """Open a short transaction whose changes are committed together, or not at all."""
        return self.database.write()


def _check_path(folder: Path) -> None:
    """Refuse the paths that DuckDB cannot keep a database in."""
    text = str(folder.relative_to(folder.anchor))
    shown = os.fsencode(folder).decode(errors="backslashreplace")
    if "?" in text or shown != str(folder):
        cause = "a question mark" if "?" in text else "bytes that are not UTF-8"
        raise WorkspaceError(
            f"A workspace cannot be in {shown}: DuckDB cannot use a path with {cause}. "
            "Choose another folder, or rename that one."
        )
