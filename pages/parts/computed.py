"""Remembering what is worked out from finished runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, cast

from db.workspace import Workspace
from pages.parts.memory import remember
from pages.parts.workspace import Arguments, Result, current_workspace


def compute(
    function: Callable[Concatenate[Workspace, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Return ``function(workspace, ...)``, remembered for good. It may read only frozen runs."""
    return cast(Result, remember(_call, function, str(current_workspace().folder), args, kwargs))


def _call(function: Callable[..., object], folder: str, args: Any, kwargs: Any) -> object:
    return function(Workspace(Path(folder)), *args, **kwargs)
