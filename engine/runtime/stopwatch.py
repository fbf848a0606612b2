"""The processor time of short work on one thread."""

import time
from functools import cache


class Stopwatch:
    """Times the calling thread from the moment that it is made.

    The thread's processor time leaves out waiting for a core or for the GIL, but on Windows it
    advances only every 15.6 ms. The work took at most that time plus one tick, and at most the
    time by the clock, so the stopwatch reads the smaller of the two.
    """

    def __init__(self) -> None:
        self._processor, self._clock = time.thread_time(), time.perf_counter()

    def milliseconds(self) -> float:
        """Return the time so far. Call it on the thread that made the stopwatch."""
        clock, processor = time.perf_counter() - self._clock, time.thread_time() - self._processor
        return 1000 * min(clock, processor + _tick_seconds())


@cache
def _tick_seconds() -> float:
    """Measured, because `time.get_clock_info` gives Windows' unit of 100 ns and not its tick."""
    before = time.thread_time()
    while (after := time.thread_time()) == before:
        pass
    return after - before
