"""A Dask cluster as workers. Tasks carry their own photos, and only the coordinator writes."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import Any

from engine.errors import InputError
from engine.parallel import Workers

_CONNECT_SECONDS = 10


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Lend the workers of the scheduler at `address`. They must have Eigenregions installed."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask: pip install ".[cluster]" in a checkout.'
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the Dask scheduler at {address}: {error}") from error
    with client:
        yield Workers(_Packing(client.get_executor(pure=False)), sum(client.nthreads().values()))


class _Packing(Executor):
    """Sends each task as bytes, which a worker unpacks once it can import ``engine``."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        def unpack(task: bytes) -> bytes:  # nested, so that Dask sends it by value
            import importlib
            import importlib.util

            if importlib.util.find_spec("eigenregions"):
                importlib.import_module("eigenregions.cli")
            return pickle.dumps(pickle.loads(task)())

        packed = self._executor.submit(unpack, pickle.dumps(partial(function, *args, **kwargs)))
        unpacked: Future[Any] = Future()
        packed.add_done_callback(partial(_unpack_result, unpacked))
        return unpacked


def _unpack_result(unpacked: Future[Any], packed: Future[bytes]) -> None:
    if unpacked.set_running_or_notify_cancel():
        try:
            unpacked.set_result(pickle.loads(packed.result()))
        except Exception as error:
            unpacked.set_exception(InputError(f"The cluster failed a task: {error!r}"))
