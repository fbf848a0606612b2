"""Brief, fair turns at the DuckDB file, which only one process may have open."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Cursor
from filelock import FileLock, Timeout

from .errors import WorkspaceError, with_advice
from .schema import migrate

__all__ = ["Cursor", "Database"]

WAIT_SECONDS = 120
_CLIENT_SECONDS = 3
_POLL_SECONDS = 0.002
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "memory_limit": "512MB",
    "autoinstall_known_extensions": False,
}


class Database:
    """One workspace's DuckDB file, open only while a thread of this process is using it.

    The threads share one connection and get a cursor each. A process that is waiting for the
    file holds the *queue* lock, which keeps new threads of the present holder out until the
    waiter has had its turn. So never compute or render inside `read` or `write`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.linger_seconds = 0.0
        """How long to stay open after a turn. A page takes several, and opening costs 25 ms."""
        self._queue = FileLock(path.with_suffix(".queue"), WAIT_SECONDS, thread_local=False)
        self._holder = FileLock(path.with_suffix(".lock"), WAIT_SECONDS, thread_local=False)
        self._entering = threading.Lock()
        self._counting = threading.Lock()
        self._writing = threading.Lock()
        self._users: set[object] = set()
        self._connection: Cursor
        self._migrated = False

    @contextmanager
    def read(self) -> Iterator[Cursor]:
        """Lend a cursor that sees one consistent state."""
        with self._explained(), self._cursor() as cursor:
            cursor.begin()
            yield cursor

    @contextmanager
    def write(self) -> Iterator[Cursor]:
        """Lend a cursor whose changes are committed together, or not at all."""
        with self._explained(), self._cursor() as cursor, self._writing:
            cursor.begin()
            try:
                yield cursor
            except BaseException:
                cursor.rollback()
                raise
            cursor.commit()

    @contextmanager
    def _cursor(self) -> Iterator[Cursor]:
        thread = threading.get_ident()
        if thread in self._users:
            raise RuntimeError("Turns at the database cannot be nested: pass the cursor on.")
        with self._entering, self._queue.acquire(poll_interval=_POLL_SECONDS), self._counting:
            if not self._users:
                self._open()
            self._users.add(thread)
        try:
            with self._connection.cursor() as cursor:
                yield cursor
        finally:
            if self.linger_seconds:
                self._users.add(token := object())
                threading.Timer(self.linger_seconds, self._leave, [token]).start()
            self._leave(thread)

    def _leave(self, user: object) -> None:
        with self._counting:
            self._users.remove(user)
            if not self._users:
                self._close()

    def _open(self) -> None:
        self._holder.acquire(poll_interval=_POLL_SECONDS)
        try:
            self._connection = self._connect()
        except BaseException:
            self._holder.release()
            raise
        if not self._migrated:
            try:
                migrate(self._connection)
            except BaseException:
                self._close()
                raise
            self._migrated = True

    def _connect(self) -> Cursor:
        """Open the file, giving another DuckDB client a moment to finish its query."""
        for _ in range(_CLIENT_SECONDS * 10):
            try:
                return duckdb.connect(self.path, config=_CONFIG)
            except duckdb.IOException as error:
                if "Could not set lock" not in str(error):
                    raise
                time.sleep(0.1)
        return duckdb.connect(self.path, config=_CONFIG)

    def _close(self) -> None:
        try:
            self._connection.close()
        finally:
            self._holder.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn the faults of a disk or a file into advice."""
        try:
            yield
        except Timeout as error:
            raise WorkspaceError(
                f"{self.path} has been busy for {WAIT_SECONDS} s. Stop the other command or wait."
            ) from error
        except duckdb.ProgrammingError:
            raise
        except duckdb.Error as error:
            damaged = "If it is damaged, bring back a backup with `eigenregions restore`."
            raise WorkspaceError(
                f"Cannot use {self.path}: {with_advice(error, damaged)}"
            ) from error
