"""Workers in further processes, for tasks whose steps are too short for threads to share the GIL.

`multiprocessing` would run the user's own script again in each worker, and leave the workers
behind after a ``kill -9``. These import only this package, and end when their pipe closes.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from threading import Condition, Thread
from typing import Any

from .process import LOADER, tune_process
from .workers import Workers

PHOTOS_PER_PROCESS = 150
"""A process takes about as long to start as this many photos take to study."""
MAX_PROCESSES = 12
"""One coordinator cannot read and store for more."""

# Ctrl+C reaches every process of a terminal, and is the coordinator's to act on.
_START = (
    "import runpy, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "loader, *sys.path = sys.argv[1:]; runpy.run_path(loader); "
    f"from {__name__} import serve; serve()"
)
_THREAD_COUNTS = (
    "MKL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM",
    "VECLIB_MAXIMUM_THREADS",
)  # fmt: skip


@contextmanager
def processes(local: Workers, photos: int, module: str) -> Iterator[Workers]:
    """Yield as many workers as `local` has, of which some are other processes if that pays.

    Tasks, their arguments and their results must pickle.

    Parameters
    ----------
    local
        From `threads`. For a few `photos`, these are the workers.
    module
        The tasks' module. A process gets tasks once it has imported that, so none waits for it.
    """
    count = min(local.count - 1, photos // PHOTOS_PER_PROCESS, MAX_PROCESSES)
    if not count:
        yield local
        return
    with ExitStack() as stack:
        pool = stack.enter_context(_Pool(local.count, here=local.count - count))
        for _ in range(count):
            process = _Process()
            stack.callback(process.stop)
            Thread(target=pool.add, args=(process, module), daemon=True).start()
        yield Workers(pool, local.count, pool.elsewhere)


class _Process:
    """A process that runs one task at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, LOADER, *sys.path],
            env=os.environ | dict.fromkeys(_THREAD_COUNTS, "1"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __call__(self, task: Callable[[], Any]) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        request = pickle.dumps(task, pickle.HIGHEST_PROTOCOL)
        try:
            pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise ChildProcessError(
                f"A worker process ended with status {self._process.wait()}. If memory ran out, "
                "try again with fewer jobs."
            ) from None
        error, result = pickle.loads(reply)
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class _Pool(ThreadPoolExecutor):
    """Each thread hands its task to an idle process, or else runs it, as `here` of them may."""

    def __init__(self, jobs: int, here: int) -> None:
        super().__init__(jobs)
        self._idle: list[_Process] = []
        self._here = self._free_here = here
        self._changed = Condition()

    def add(self, process: _Process, module: str) -> None:
        with suppress(ChildProcessError):  # the work was done before it had started
            process(partial(_load, module))
            self._free(process)

    @contextmanager
    def elsewhere(self) -> Iterator[None]:
        with self._changed:
            self._free_here -= self._here
        try:
            yield
        finally:
            for _ in range(self._here):
                self._free(None)

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        return super().submit(self._run, partial(task, *arguments, **options))

    def _run(self, task: Callable[[], Any]) -> Any:
        with self._changed:
            self._changed.wait_for(lambda: self._idle or self._free_here > 0)
            process = self._idle.pop() if self._idle else None
            self._free_here -= process is None
        try:
            return process(task) if process else task()
        finally:
            self._free(process)

    def _free(self, process: _Process | None) -> None:
        with self._changed:
            if process:
                self._idle.append(process)
            else:
                self._free_here += 1
            self._changed.notify()


def serve() -> None:
    """Be a worker process: run each task that comes in, until the coordinator is gone."""
    tune_process()
    # The pipes are not for tasks, nor for programs that they start: those read nothing, and what
    # they print goes to stderr, a line at a time, as this process ends by being killed.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with suppress(EOFError, OSError, pickle.UnpicklingError), requests, replies:
        while True:
            pickle.dump(_reply(pickle.load(requests)), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()


def _reply(request: bytes) -> bytes:
    try:
        task = pickle.loads(request)
        return pickle.dumps((None, task()), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((error, None))


def _load(module: str) -> None:
    import_module(module)
