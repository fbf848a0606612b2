"""Short transactions under an inter-process lock: only one process may open a DuckDB file."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Cursor
from filelock import FileLock, Timeout

from .errors import LOCKED, OUT_OF_MEMORY, WorkspaceError, with_advice
from .schema import migrate

__all__ = ["Cursor", "Database", "copy_database"]

WAIT_SECONDS = 120
_CLIENT_SECONDS = 3
_POLL_SECONDS = 0.002
_LINGER_SECONDS = 0.05
_MOST_LINGERS = 30
_STORAGE_VERSION = "v1.4.0"  # the oldest DuckDB client that opens a new workspace
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "memory_limit": "512MB",
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": _STORAGE_VERSION,
}


class Database:
    """One workspace's DuckDB file, open only while a thread of this process is using it.

    The threads share one connection and get a cursor each. A process that is waiting for the
    file holds the *queue* lock, which keeps new threads of the present holder out until the
    waiter has had the file. So never compute or render inside `read` or `write`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.linger_seconds = 0.0
        """How long to stay open after a transaction, since opening costs 25 ms."""
        self._queue = FileLock(path.with_suffix(".queue"), WAIT_SECONDS, thread_local=False)
        self._holder = FileLock(path.with_suffix(".lock"), WAIT_SECONDS, thread_local=False)
        self._entering = threading.Lock()
        self._counting = threading.Lock()
        self._writing = threading.Lock()
        self._users: set[object] = set()
        self._lingering_blocks: list[object] = []
        self._connection: Cursor

    @contextmanager
    def read(self) -> Iterator[Cursor]:
        """Yield a cursor that sees one consistent state."""
        with self._explained(), self._cursor() as cursor:
            cursor.begin()
            yield cursor

    @contextmanager
    def write(self) -> Iterator[Cursor]:
        """Yield a cursor whose changes are committed together, or not at all."""
        with self._explained(), self._cursor() as cursor, self._writing:
            cursor.begin()
            try:
                yield cursor
            except BaseException:
                cursor.rollback()
                raise
            cursor.commit()

    @contextmanager
    def lingering(self) -> Iterator[None]:
        """Let transactions in quick succession share one opening of the file, within the block."""
        self._lingering_blocks.append(block := object())
        try:
            yield
        finally:
            self._lingering_blocks.remove(block)
            for user in self._users.copy():
                if isinstance(user, threading.Timer) and not self._lingering_blocks:
                    user.cancel()
                    self._leave(user)

    @contextmanager
    def _cursor(self) -> Iterator[Cursor]:
        thread = threading.get_ident()
        if thread in self._users:
            raise RuntimeError("Transactions cannot be nested: pass the cursor on.")
        with self._entering, self._queue.acquire(poll_interval=_POLL_SECONDS), self._counting:
            if not self._users:
                self._open()
            self._users.add(thread)
        try:
            with self._connection.cursor() as cursor:
                yield cursor
        finally:
            if seconds := _LINGER_SECONDS if self._lingering_blocks else self.linger_seconds:
                timer: threading.Timer = threading.Timer(seconds, lambda: self._expire(timer))
                self._users.add(timer)
                timer.start()
            self._leave(thread)

    def _expire(self, timer: threading.Timer) -> None:
        """Leave; but within `lingering`, stay a little longer while no other process waits."""
        try:
            for _ in range(_MOST_LINGERS if self._lingering_blocks else 0):
                if self._users != {timer} or self._is_awaited():
                    break
                timer.finished.wait(_LINGER_SECONDS)
        finally:
            self._leave(timer)

    def _is_awaited(self) -> bool:
        with suppress(Timeout), FileLock(self._queue.lock_file, timeout=0):
            return False
        return True

    def _leave(self, user: object) -> None:
        with self._counting:
            was_last = self._users == {user}
            self._users.discard(user)
            if was_last:
                self._close()

    def _open(self) -> None:
        self._holder.acquire(poll_interval=_POLL_SECONDS)
        try:
            self._connection = self._connect()
        except BaseException:
            self._holder.release()
            raise
        try:
            migrate(self._connection)  # the file can have been deleted or replaced meanwhile
        except BaseException:
            self._close()
            raise

    def _connect(self) -> Cursor:
        """Open the file, giving another DuckDB client a moment to finish its query."""
        for _ in range(_CLIENT_SECONDS * 10):
            try:
                return duckdb.connect(self.path, config=_CONFIG)
            except duckdb.IOException as error:
                if not any(cause in str(error).lower() for cause in LOCKED):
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
            raise WorkspaceError(f"Cannot use {self.path}: {_advised(error)}") from error


def copy_database(cursor: Cursor, path: Path) -> None:
    """Write the state that `cursor` sees to a new database file, and end its transaction.

    DuckDB does the copying: opening its file by other means would drop its lock, and fails on
    Windows. The copy holds no trace of deleted rows.
    """
    name, target = f"copy_{secrets.token_hex(8)}", str(path).replace("'", "''")
    [(source,)] = cursor.execute("SELECT current_database()").fetchall()
    cursor.execute(f"ATTACH '{target}' AS {name} (STORAGE_VERSION '{_STORAGE_VERSION}')")
    try:
        cursor.execute(f'COPY FROM DATABASE "{source}" TO {name}')
        cursor.commit()
    except BaseException:
        with suppress(duckdb.Error):  # a failed commit has rolled back
            cursor.rollback()
        raise
    finally:
        cursor.execute(f"DETACH {name}")


def _advised(error: duckdb.Error) -> str:
    """Return an error's text with advice. Only a fault in reading the file suggests damage."""
    if isinstance(error, duckdb.OutOfMemoryException):
        return f"it {OUT_OF_MEMORY}"
    unreadable = duckdb.IOException | duckdb.SerializationException | duckdb.InternalError
    if isinstance(error, unreadable) or "corrupt" in str(error).lower():
        return with_advice(
            error, "If it is damaged, bring back a backup with `eigenregions restore`."
        )
    return with_advice(error)
