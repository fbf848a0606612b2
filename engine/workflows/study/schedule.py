"""Keeping every core busy during a run.

Per-photo work goes to other processes, or to a cluster. The stages share the `Study`, so they stay
in this process, where much of their work holds the GIL. The stages that mostly wait for workers
therefore run beside the others.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from copy import copy
from dataclasses import dataclass, field

from ...runtime.progress import Progress
from ...runtime.workers import Workers
from ..jobs.job import CancelledError
from .stages.table import Analysis
from .study import Study, Tables

Stages = Mapping[str, Callable[[Study], Tables]]

_REPORT_SECONDS = 0.05


def run_analyses(study: Study, analyses: Sequence[Analysis]) -> dict[str, Tables]:
    """Return the rows of each analysis by its name.

    Progress is reported from the calling thread alone, one stage after another.
    """
    waiting = {each.name: each.stage() for each in analyses if each.delegates}
    others = {each.name: each.stage() for each in analyses if not each.delegates}
    if study.photo_workers is study.threads or not waiting:
        return _one_by_one(study, others | waiting)
    relays, count = {name: _Relay() for name in waiting}, max(1, study.threads.count // 2)
    with ThreadPoolExecutor(len(analyses)) as background, ThreadPoolExecutor(count) as executor:
        here = Workers(executor, count)
        try:
            with study.photo_workers.elsewhere():
                later = {
                    name: background.submit(stage, _changed(study, progress=relays[name].record))
                    for name, stage in waiting.items()
                }
                results = _one_by_one(_changed(study, threads=here, photo_workers=here), others)
            return results | {
                name: relays[name].follow(later[name], study.progress) for name in later
            }
        finally:
            for relay in relays.values():
                relay.stopped = True


def _changed(study: Study, **changes: object) -> Study:
    """Like `dataclasses.replace`, but share what the study has read already."""
    changed = copy(study)
    vars(changed).update(changes)
    return changed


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

    def follow(self, future: Future[Tables], progress: Progress) -> Tables:
        """Pass the progress on until that thread's result is there, and return it."""
        running = True
        while running:
            running = bool(wait([future], _REPORT_SECONDS).not_done)
            for stage in list(self._unreported):
                progress(stage, *self._unreported.pop(stage))
        return future.result()
