"""Remembering what pure functions return, for every visitor."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import streamlit as st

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
        "engine.figures.study.results.Results": lambda results: results.version,
    },
)
def _remembered(function: Callable[..., object], args: tuple[Any, ...]) -> object:
    return function(*args)
