"""A cached property for objects that threads work on side by side."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


def lazy(function: Callable[[Any], Value]) -> "cached_property[Value]":
    """Return a `cached_property` without the one lock that Python 3.11 gives all its instances."""
    cached = cached_property(function)
    vars(cached)["lock"] = nullcontext()
    return cached
