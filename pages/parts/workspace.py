"""The workspace that the dashboard serves, and reading it without a turn at the database."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import streamlit as st

from db.connection import Cursor
from db.workspace import Workspace
from pages.parts.access import require_visitor

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def current_workspace() -> Workspace:
    """Return the workspace that is being served."""
    require_visitor()
    return Workspace()


def read(
    query: Callable[Concatenate[Cursor, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Return ``query(cursor, ...)``, remembered until anything writes to the database."""
    path = current_workspace().database.path
    version = (str(path), _stamp(path), _stamp(path.with_name(f"{path.name}.wal")))
    return read_as_of(version, query, *args, **kwargs)


def read_as_of(version: object, query: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
    """Return ``query(cursor, ...)``, remembered for as long as `version` is the same."""
    name = f"{query.__module__}.{query.__qualname__}"
    if "<" in name:
        raise TypeError(f"{name} cannot be remembered by its name: pass a function of db/.")
    return cast(Result, _remembered(version, name, args, kwargs, query))


@st.cache_data(max_entries=512, show_spinner=False)
def _remembered(
    version: object, name: str, args: Any, kwargs: Any, _query: Callable[..., object]
) -> object:
    with Workspace().read() as cursor:
        return _query(cursor, *args, **kwargs)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size
