"""What was computed from a photo, kept so that it is not computed again.

The cache is a SQLite file, so that workers and pages use it without waiting for the lock on the
DuckDB file. It holds nothing that cannot be recomputed, and may be deleted at any time.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .errors import WorkspaceError, with_advice

Key = tuple[str, str]
"""The key of a stored picture, and the recipe: everything else that the value depends on."""

_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS entries (
    picture TEXT, recipe TEXT, value BLOB, PRIMARY KEY (picture, recipe)
);
"""


@dataclass(frozen=True)
class Cache:
    """Bytes by picture and recipe."""

    path: Path

    def get(self, pictures: Iterable[str], prefix: str) -> dict[Key, bytes]:
        """Return the entries of `pictures` whose recipe starts with `prefix`."""
        query = "SELECT recipe, value FROM entries WHERE picture = ? AND instr(recipe, ?) = 1"
        with self._connection() as connection:
            return {
                (picture, recipe): value
                for picture in pictures
                for recipe, value in connection.execute(query, (picture, prefix))
            }

    def get_exactly(self, keys: Iterable[Key]) -> dict[Key, bytes]:
        """Return the entries of those `keys` that have one."""
        query = "SELECT value FROM entries WHERE picture = ? AND recipe = ?"
        with self._connection() as connection:
            return {key: value for key in keys for (value,) in connection.execute(query, key)}

    def has_all(self, keys: Iterable[Key]) -> bool:
        """Say whether every key has an entry, without reading the values."""
        query = "SELECT 1 FROM entries WHERE picture = ? AND recipe = ?"
        with self._connection() as connection:
            return all(connection.execute(query, key).fetchone() for key in keys)

    def put(self, entries: Mapping[Key, bytes]) -> None:
        """Store `entries` together."""
        rows = [(*key, value) for key, value in entries.items()]
        with self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def forget(self, pictures: Iterable[str]) -> None:
        """Erase everything that was computed from `pictures`."""
        with self._connection() as connection:
            connection.executemany("DELETE FROM entries WHERE picture = ?", zip(pictures))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
                connection.executescript(_SETUP)
                yield connection
        except sqlite3.DatabaseError as error:
            advice = with_advice(
                error, "Check the disk, or delete that file: it is rebuilt as needed."
            )
            raise WorkspaceError(f"Cannot use the cache {self.path}: {advice}") from error
