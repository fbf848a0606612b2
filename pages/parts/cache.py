"""The workspace that the dashboard serves, and the one cache of what pages compute and read.

`cached` keeps the result of a call. Its arguments are the whole key, so whatever the result
depends on must be among them. `read` is `cached` for a query, with the state of the database as
one more argument. ``st.session_state`` is for what a visitor has chosen or uploaded, not for this.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event
from types import FunctionType
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import streamlit as st

from ...db.connection import Cursor
from ...db.queries.runs import Run
from ...db.workspace import Workspace
from ...engine.figures.study.results import Results
from .server.access import require_visitor

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_BACKGROUND = ThreadPoolExecutor(1)


def current_workspace() -> Workspace:
    """Return the workspace that is being served, or end the page if the visitor was not let in."""
    require_visitor()
    return Workspace()


def cached(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Return a copy of ``function(*args, **kwargs)``, computed once for all visitors.

    `function` must be defined at the top of a module. A `Workspace` among the arguments stands
    for its folder and not its content, so `function` may read only what never changes there,
    such as a finished run.
    """
    return cast(Result, _cached_call(function, args, kwargs))


def read(
    query: Callable[Concatenate[Cursor, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Return ``query(cursor, *args, **kwargs)``, cached until anything writes to the database."""
    workspace = current_workspace()
    state = _database_state(workspace)
    return cast(Result, cached(_run_query, workspace, state, query, args, kwargs))


def from_workspace(
    function: Callable[Concatenate[Workspace, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Return ``function(workspace, *args, **kwargs)``, cached until the database is written to."""
    workspace = current_workspace()
    state = _database_state(workspace)
    return cast(Result, _recent_call(function, (workspace, *args), kwargs, state))


def shared_flag(*key: object) -> Event:
    """Return a flag that all visitors see, and that is cleared when the database is written to."""
    workspace = current_workspace()
    return _flag(workspace, _database_state(workspace), key)


def in_background(function: Callable[..., Result], *args: object) -> Future[Result]:
    """Start what `cached` would compute, once for all visitors, and do not wait for it."""
    return cast(Future[Result], _started_call(function, args))


def read_run(
    run: Run,
    query: Callable[Concatenate[Cursor, int, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Return ``query(cursor, run.run_id, ...)``, cached for good: a finished run never changes."""
    arguments = (run.run_id, *args)
    state = str(run.created), run.settings  # a restored backup reuses ids, and short names change
    return cast(Result, cached(_run_query, current_workspace(), state, query, arguments, kwargs))


def _qualified_name(function: Callable[..., object]) -> str:
    name = f"{function.__module__}.{function.__qualname__}"
    if "<" in name:
        raise TypeError(f"{name} has no name to be cached by: define it at the top of a module.")
    return name


_KEYS: dict[Any, Callable[[Any], object]] = {
    FunctionType: _qualified_name,
    Workspace: lambda workspace: str(workspace.folder),
    Results: lambda results: results.version,
}


@st.cache_data(max_entries=1024, show_spinner=False, hash_funcs=_KEYS)
def _cached_call(function: Callable[..., object], args: Any, kwargs: Any) -> object:
    return function(*args, **kwargs)


# Apart from the rest, and few: a page of photos is half a megabyte, and each write outdates it.
@st.cache_data(max_entries=128, show_spinner=False, hash_funcs=_KEYS)
def _recent_call(function: Callable[..., object], args: Any, kwargs: Any, state: object) -> object:
    return function(*args, **kwargs)


@st.cache_resource(max_entries=128, show_spinner=False, hash_funcs=_KEYS)
def _flag(workspace: Workspace, state: object, key: Any) -> Event:
    return Event()


def _has_not_failed(call: Future[object]) -> bool:
    return not (call.done() and call.exception())


@st.cache_resource(max_entries=256, show_spinner=False, hash_funcs=_KEYS, validate=_has_not_failed)
def _started_call(function: Callable[..., object], args: Any) -> Future[object]:
    return _BACKGROUND.submit(function, *args)


def _run_query(
    workspace: Workspace, state: object, query: Callable[..., object], args: Any, kwargs: Any
) -> object:
    with workspace.read() as cursor:
        return query(cursor, *args, **kwargs)


def _database_state(workspace: Workspace) -> object:
    path = workspace.database.path
    return _file_state(path), _file_state(path.with_name(f"{path.name}.wal"))


def _file_state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size
