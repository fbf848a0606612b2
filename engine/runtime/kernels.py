"""Numba kernels that cost nothing until they are first called."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which lets them vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"contract", "nsz", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile `function` with Numba on first use, cached on disk and run without the GIL.

    A strided or read-only array is copied on the way in, so that one compiled signature serves
    every input of a dtype: write only to arrays that you made. Division by zero follows NumPy.
    Kernels may call kernels, but Numba's cache notices changes to the caller's file alone.
    """
    return cast(Function, _Kernel(function))


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*map(_plain, arguments))

    @cached_property
    def _dispatcher(self) -> Any:
        from numba import njit

        return njit(
            self._function, nogil=True, cache=True, error_model="numpy", fastmath=_FAST_MATH
        )

    @property
    def _numba_type_(self) -> Any:
        """What Numba sees when another kernel calls this one."""
        return self._dispatcher._numba_type_


def _plain(argument: Any) -> Any:
    if isinstance(argument, np.ndarray) and not argument.flags.carray:
        return np.array(argument, order="C")
    return argument
