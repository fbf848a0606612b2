"""What imports of photos and of label maps share: their batches, commits and report."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ...runtime.progress import Progress
from ...runtime.workers import chunks
from ...text import counted

BATCH = 8
COMMIT_SECONDS = 3.0

Result = TypeVar("Result")


@dataclass
class Imported:
    """The report of one data set's import.

    Attributes
    ----------
    photos, masks
        How many different photos were read, and how many of them have a mask.
    new_photos, new_masks
        How many photos the data set lacked, and how many masks are new or changed.
    problems, notes
        What was skipped, with the cause; and what else the user should know.
    """

    name: str
    format: str = ""
    photos: int = 0
    masks: int = 0
    new_photos: int = 0
    new_masks: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        """One line of counts."""
        return (
            f"{self.name} ({self.format}): {counted(self.photos, 'photo')}, "
            f"{self.new_photos:,} new; {counted(self.masks, 'mask')}, "
            f"{self.new_masks:,} new or changed."
        )


def batched(items: Sequence[Result]) -> list[Sequence[Result]]:
    """Cut `items` into tasks: several in each, unless they are too few to keep all threads busy."""
    return chunks(items, min(BATCH, 1 + len(items) // 100))


def in_commits(
    batches: Iterable[Sequence[Result]], stage: str, total: int, progress: Progress
) -> Iterator[list[Result]]:
    """Gather results for a few seconds at a time, reporting progress meanwhile."""
    gathered: list[Result] = []
    done, due = 0, time.monotonic() + COMMIT_SECONDS
    progress(stage, done, total)
    for batch in batches:
        gathered += batch
        done += len(batch)
        progress(stage, done, total)
        if done == total or time.monotonic() >= due:
            yield gathered
            gathered, due = [], time.monotonic() + COMMIT_SECONDS
