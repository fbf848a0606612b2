import pytest

from eigenregions.engine.runtime import stopwatch
from eigenregions.engine.runtime.stopwatch import Stopwatch

WINDOWS_TICK, LINUX_TICK = 1 / 64, 1e-9


class SimulatedTime:
    """Stands in for the module `time`. Reading the processor time costs a microsecond."""

    def __init__(self, tick):
        self.tick, self.worked, self.waited = tick, 0.0, 0.0

    def thread_time(self):
        self.worked += 1e-6
        return self.worked // self.tick * self.tick

    def perf_counter(self):
        return self.worked + self.waited


@pytest.fixture
def measure(monkeypatch):
    def milliseconds(tick, work_ms, wait_ms=0):
        time, found = SimulatedTime(tick), []
        monkeypatch.setattr(stopwatch, "time", time)
        for _ in range(100):
            watch = Stopwatch()
            time.worked += work_ms / 1000
            time.waited += wait_ms / 1000
            found.append(watch.milliseconds())
        return found

    stopwatch._tick_seconds.cache_clear()
    yield milliseconds
    stopwatch._tick_seconds.cache_clear()


@pytest.mark.parametrize("tick", [WINDOWS_TICK, LINUX_TICK])
@pytest.mark.parametrize("work_ms", [0.2, 3, 20, 150])
def test_work_is_timed_however_coarse_the_processor_clock(measure, tick, work_ms):
    assert measure(tick, work_ms) == pytest.approx([work_ms] * 100, abs=0.01)


@pytest.mark.parametrize(("tick", "excess_ms"), [(WINDOWS_TICK, 32), (LINUX_TICK, 0.01)])
def test_waiting_is_left_out_as_far_as_the_processor_clock_allows(measure, tick, excess_ms):
    found = measure(tick, work_ms=3, wait_ms=500)
    assert 2.99 < min(found) <= max(found) < 3 + excess_ms
