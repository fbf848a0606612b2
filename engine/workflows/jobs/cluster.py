"""A Dask cluster as workers. Tasks carry their own photos, and only the coordinator writes."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import InputError
from ...runtime.workers import Workers

_CONNECT_SECONDS = 10


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Yield the workers of the scheduler at `address`. They must have Eigenregions installed."""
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
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
