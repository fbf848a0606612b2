"""The workers of a job, on this machine or a Dask cluster.

Tasks carry their own photos, and only the coordinator writes.
"""

import socket
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from ...errors import InputError
from ...runtime.processes import processes
from ...runtime.version import __version__
from ...runtime.workers import Workers, threads

_PHOTO_WORK = "eigenregions.engine.workflows.photo_work"
_CONNECT_SECONDS = 10
_INSTALL = f"Install Eigenregions {__version__} on the scheduler and on every worker."


@contextmanager
def open_workers(
    jobs: int | None, scheduler: str | None, *, photos: int = 0
) -> Iterator[tuple[Workers, Workers]]:
    """Yield `jobs` threads, and the workers for photos: the `scheduler`'s, else this machine's.

    Give the number of `photos` where their tasks hold the GIL much of the time: many photos then
    get other processes.
    """
    with threads(jobs) as local:
        far = cluster(scheduler) if scheduler else processes(local, photos, _PHOTO_WORK)
        with far as workers:
            yield local, workers


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Yield the workers of the scheduler at `address`. They must have this release installed.

    Each worker finds pretrained weights as any process does: by its own environment, in its own
    cache, or by a download.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask: pip install ".[cluster]" in a checkout.'
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
            for run in client.run_on_scheduler, client.run:
                run(resolve_name, f"{__name__}:__version__")  # fails where we are not installed
                run(_check_release, __version__)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        except (OSError, ImportError, AttributeError) as error:
            advice = "" if isinstance(error, OSError) else f". {_INSTALL}"
            raise InputError(
                f"Cannot use the Dask scheduler at {address}: {error}{advice}"
            ) from error
        try:
            executor = _OnWorkers(client.get_executor(pure=False))
            yield Workers(executor, sum(client.nthreads().values()))
        except KilledWorker as error:
            raise InputError(
                f"Several workers of {address} died on one task. Their logs say why; most often "
                "they have too little memory."
            ) from error
        except CancelledError as error:
            raise InputError(f"The Dask scheduler at {address} dropped the work.") from error


@dataclass(frozen=True)
class _OnWorkers(Executor):
    """Runs tasks as `threads` would. They go as one object, so that Dask leaves arguments alone."""

    executor: Executor

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        return self.executor.submit(_run, __version__, partial(task, *arguments, **options))


def _run(release: str, task: Callable[[], Any]) -> Any:
    _check_release(release)  # a worker may join at any time
    threadpool_limits(1)  # the last bits of a product depend on BLAS's threads
    try:
        return task()
    except InputError as error:  # such as weights or a plug-in that this machine lacks
        raise InputError(f"On the Dask worker {socket.gethostname()}: {error}") from None


def _check_release(release: str) -> None:
    if release != __version__:
        raise InputError(
            f"{socket.gethostname()} has Eigenregions {__version__}, which may give other results. "
            f"Install {release} on the scheduler and on every worker."
        )
