"""The workspace that the dashboard serves, and the cache of what pages read and compute."""

from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import streamlit as st

from ...db.connection import Cursor
from ...db.workspace import Workspace
from ...engine.figures.study.results import Results
from .server.access import require_visitor

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remember(function: Callable[..., Result], *args: object) -> Result:
    """Return a copy of ``function(*args)``, which is computed once for the same arguments."""
    return cast(Result, _remembered(function, args))


def _name(function: Callable[..., object]) -> str:
    name = f"{function.__module__}.{function.__qualname__}"
    if "<" in name:
        raise TypeError(f"{name} has no name to be remembered by: define it in a module.")
    return name


@st.cache_data(
    max_entries=1024,
    show_spinner=False,
    hash_funcs={
        FunctionType: _name,
        Results: lambda results: results.version,
    },
)
def _remembered(function: Callable[..., object], args: tuple[Any, ...]) -> object:
    return function(*args)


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
    return cast(Result, remember(_query, version, query, args, kwargs))


def compute(
    function: Callable[Concatenate[Workspace, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Return ``function(workspace, ...)``, remembered for good. It may read only frozen runs."""
    return cast(Result, remember(_call, function, str(current_workspace().folder), args, kwargs))


def _call(function: Callable[..., object], folder: str, args: Any, kwargs: Any) -> object:
    return function(Workspace(Path(folder)), *args, **kwargs)


def _query(version: object, query: Callable[..., object], args: Any, kwargs: Any) -> object:
    with Workspace().read() as cursor:
        return query(cursor, *args, **kwargs)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size
