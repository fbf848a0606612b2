"""Numba kernels that cost nothing until they are first called."""

import threading
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

from .kernel_digest import kernel_digest
from .spare_folder import spare_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which lets them vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"contract", "nsz", "reassoc"}
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_choosing_folder = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile `function` with Numba on first use, cached on disk and run without the GIL.

    A strided or read-only array is copied on the way in, so that one compiled signature serves
    every input of a dtype: write only to arrays that you made. Division by zero follows NumPy.
    A kernel is compiled again for a new release, and when its file changes, or a kernel or a
    constant that it uses from any file.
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

        from .version import __version__

        # Numba watches only the kernel's own file, but names the cache's files after the function.
        digest = kernel_digest(self._function, __version__, _OPTIONS, sorted(_FAST_MATH))
        self._function.__qualname__ = f"{self._function.__name__}_{digest}"
        dispatcher = njit(self._function, fastmath=_FAST_MATH, **_OPTIONS)
        _cache_on_disk(dispatcher)
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        """What Numba sees when another kernel calls this one."""
        return self._dispatcher._numba_type_


def _cache_on_disk(dispatcher: Any) -> None:
    import numba

    config: Any = numba.config
    with _choosing_folder:
        try:
            dispatcher.enable_caching()
        except RuntimeError:  # Numba can write neither beside the source nor in the home folder
            hosts_folder, config.CACHE_DIR = config.CACHE_DIR, str(spare_folder())
            try:
                dispatcher.enable_caching()
            finally:
                config.CACHE_DIR = hosts_folder


def _plain(argument: Any) -> Any:
    if isinstance(argument, np.ndarray) and not argument.flags.carray:
        return np.array(argument, order="C")
    return argument
