"""Bring a database up to this release's schema."""

from pathlib import Path

from duckdb import CatalogException
from duckdb import DuckDBPyConnection as Cursor

from .errors import WorkspaceError

MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(connection: Cursor) -> None:
    """Apply the missing ``migrations/NNN_name.sql`` in one transaction.

    A database that has a migration unknown to this release is refused untouched.
    """
    known = {int(path.name[:3]): path for path in MIGRATIONS.glob("[0-9]*.sql")}
    applied = _applied(connection)
    if applied - known.keys():
        raise WorkspaceError(
            f"This workspace has format {max(applied)}, from a newer Eigenregions; this one reads "
            f"up to {max(known)}. Upgrade Eigenregions to open it."
        )
    if missing := sorted(known.keys() - applied):
        connection.begin()
        connection.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)")
        for version in missing:
            connection.execute(known[version].read_text(encoding="utf-8"))
            connection.execute("INSERT INTO migrations VALUES (?)", [version])
        connection.commit()


def _applied(connection: Cursor) -> set[int]:
    try:
        return {version for (version,) in connection.execute("FROM migrations").fetchall()}
    except CatalogException:
        return set()
