"""Keeping every core busy during a run.

Per-photo work goes to other processes, or to a cluster. The stages share the `Study`, so they stay
in this process, where much of their work holds the GIL. The stages that mostly wait for photos
therefore run beside the others.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field

from ...runtime.processes import processes
from ...runtime.progress import Progress
from ...runtime.workers import Workers, one_opencv_thread, threads
from ..jobs.cluster import cluster
from ..jobs.job import CancelledError
from . import measure
from .stages.table import Analysis
from .study import Study, Tables

Stages = Mapping[str, Callable[[Study], Tables]]

_REPORT_SECONDS = 0.05


@contextmanager
def study_workers(
    jobs: int | None, scheduler: str | None, photos: int
) -> Iterator[tuple[Workers, Workers]]:
    """Yield a `Study`'s threads, and the workers for its photos."""
    with threads(jobs) as local:
        far = cluster(scheduler) if scheduler else processes(local, photos, measure.__name__)
        with far as photo_workers, one_opencv_thread():
            yield local, photo_workers


def run_analyses(study: Study, analyses: Sequence[Analysis]) -> dict[str, Tables]:
    """Return the rows of each analysis by its name.

    Progress is reported from the calling thread alone, one stage after another.
    """
    waiting = {each.name: each.stage() for each in analyses if each.per_photo}
    others = {each.name: each.stage() for each in analyses if not each.per_photo}
    if study.photo_workers is study.threads:
        return _one_by_one(study, others | waiting)
    front, back, relay = copy(study), copy(study), _Relay()
    back.progress = relay.record
    count = max(1, study.threads.count // 2)
    with ThreadPoolExecutor(1) as background, ThreadPoolExecutor(count) as executor:
        front.threads = front.photo_workers = Workers(executor, count)
        try:
            with study.photo_workers.elsewhere():
                later = background.submit(_one_by_one, back, waiting)
                results = _one_by_one(front, others)
            while wait([later], _REPORT_SECONDS).not_done:
                relay.pass_on(study.progress)
            relay.pass_on(study.progress)
            return results | later.result()
        finally:
            relay.stopped = True


def _one_by_one(study: Study, stages: Stages) -> dict[str, Tables]:
    return {name: stage(study) for name, stage in stages.items()}


@dataclass
class _Relay:
    """Keeps another thread's latest progress in each stage, and ends that thread when told to."""

    stopped: bool = False
    _unreported: dict[str, tuple[int, int]] = field(default_factory=dict)

    def record(self, stage: str, done: int, total: int) -> None:
        if self.stopped:
            raise CancelledError("Cancelled.")
        self._unreported[stage] = done, total

    def pass_on(self, progress: Progress) -> None:
        for stage in list(self._unreported):
            progress(stage, *self._unreported.pop(stage))
