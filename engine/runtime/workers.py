"""Running a function over many items, in order and in bounded memory."""

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Workers:
    """An executor, and the number of tasks that it runs at once."""

    executor: Executor
    count: int
    elsewhere: Callable[[], AbstractContextManager[None]] = nullcontext
    """A context in which tasks go only to other processes, if there are any, and spare this one."""

    def map(self, task: Callable[..., Result], *arguments: Iterable[Any]) -> Iterator[Result]:
        """Yield the results of `map` in order, taking items only a little ahead of them.

        `task` is a module-level function or a `functools.partial` of one, never a closure, so
        that it can be sent to another process. The `arguments` must be equally long.
        """
        pending: deque[Future[Result]] = deque()
        try:
            for items in zip(*arguments, strict=True):
                pending.append(self.executor.submit(task, *items))
                if len(pending) > 2 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def threads(jobs: int | None = None) -> Iterator[Workers]:
    """Yield a pool of `jobs` threads, by default one per core, and close it afterwards.

    BLAS is held to one thread meanwhile: it is faster so, and results do not depend on `jobs`.
    That covers the libraries that are loaded by now; see `one_scipy_thread`.
    """
    count = jobs or _cores()
    # Libraries' own `catch_warnings` blocks interleave between threads, and leave filters behind.
    with warnings.catch_warnings(), threadpool_limits(1), ThreadPoolExecutor(count) as executor:
        yield Workers(executor, count)


@contextmanager
def one_opencv_thread() -> Iterator[None]:
    """Hold OpenCV to one thread. On small pictures its others only spin, on cores that are busy."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def one_scipy_thread() -> AbstractContextManager[object]:
    """Hold SciPy's own copy of BLAS to one thread, for work that imports SciPy only later."""
    import scipy.linalg  # noqa: F401

    limits: AbstractContextManager[object] = threadpool_limits(1)
    return limits


def _cores() -> int:
    """Count the cores that this process may use, which a batch system can restrict on Linux."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """Cut `items` into runs of at most `size`."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def lazy(function: Callable[[Any], Value]) -> "cached_property[Value]":
    """Return a `cached_property` without the one lock that Python 3.11 gives all its instances."""
    cached = cached_property(function)
    vars(cached)["lock"] = nullcontext()
    return cached
