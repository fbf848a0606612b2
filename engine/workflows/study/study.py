"""A run in progress: its photos and masks, and streams of its regions, for its stages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd

from ....db.workspace import Workspace
from ...arrays import Bools, Floats, Ints
from ...basis.matching import matched
from ...names import HUMAN
from ...runtime.progress import Progress
from ...runtime.workers import Workers, chunks
from ..photo_sources import PhotoSource
from ..photo_work import PhotoWork, fetch_weights, map_photo_batches, map_photos, pretrained_for
from .measure import measure_photos
from .regions import ChunkFile, PhotoTable, RegionTable
from .settings import Settings
from .status import run_folder

Item = TypeVar("Item")
Result = TypeVar("Result")
Tables = dict[str, pd.DataFrame]
"""What a stage returns: rows for tables of the database, by name, without ``run_id``."""

_CHUNK_PIXELS = 64 * 64 * 48


def stack(parts: Iterable[Tables]) -> Tables:
    """Join the rows that several parts of the work give for the same tables."""
    found: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for table, rows in part.items():
            if len(rows):
                found.setdefault(table, []).append(rows)
    return {table: pd.concat(rows, ignore_index=True) for table, rows in found.items()}


@dataclass(eq=False)
class Study:
    """One run. A photo is known by its *position*: its row in `photos`, `sources` and `measured`.

    Positions follow folds and content, never ids, so results do not depend on import order.
    """

    workspace: Workspace
    run_id: int
    settings: Settings
    photos: pd.DataFrame
    """photo_id, photo, dataset, orientation, tags, photo_group, fold, digest and picture."""
    sources: Sequence[PhotoSource]
    threads: Workers
    photo_workers: Workers
    """The threads, other processes beside them, or a cluster."""
    progress: Progress
    _samples: dict[str, list[tuple[Floats, Ints]]] = field(default_factory=dict)

    @property
    def segmenters(self) -> tuple[str, ...]:
        """``human``, then the run's segmenters."""
        return (HUMAN, *self.settings.segmenters)

    @cached_property
    def groups(self) -> Ints:
        """Each photo's group of near-copies."""
        return self.photos["photo_group"].to_numpy()

    @cached_property
    def folds(self) -> Ints:
        """Each photo's fold."""
        return self.photos["fold"].to_numpy()

    @cached_property
    def chunks(self) -> list[ChunkFile]:
        """The checkpoints, none of which spans two folds."""
        starts = np.searchsorted(self.folds, range(self.settings.folds + 1)).tolist()
        folder = run_folder(self.workspace, self.run_id)
        return [
            ChunkFile(folder / f"{part[0]}.npz", range(part[0], part[-1] + 1), fold)
            for fold in range(self.settings.folds)
            for part in chunks(range(starts[fold], starts[fold + 1]), self._chunk_size)
        ]

    @cached_property
    def measured(self) -> PhotoTable:
        """Every photo's masks and scores. Its last axes follow the classes and `segmenters`."""
        return PhotoTable.joined(chunk.photos() for chunk in self.chunks)

    def measure(self) -> None:
        """Do the per-photo work of each chunk that has no checkpoint yet."""
        missing = [chunk for chunk in self.chunks if not chunk.path.exists()]
        done = len(self.photos) - sum(len(chunk.positions) for chunk in missing)
        pretrained = pretrained_for(self.settings.segmenters, self.sources[0])
        fetch_weights(self.workspace, self.sources, pretrained, self.progress)
        self.progress("Segmenting photos", done, len(self.photos))
        task = partial(measure_photos, self.settings)
        results = map_photo_batches(
            self.workspace,
            self.photo_workers,
            task,
            ([self.sources[position] for position in chunk.positions] for chunk in missing),
            size_wh=self.settings.size_wh,
            colours=self.settings.colours,
            pretrained=pretrained,
        )
        for chunk, (photos, regions) in zip(missing, results, strict=True):
            chunk.write(photos, regions)
            done += len(chunk.positions)
            self.progress("Segmenting photos", done, len(self.photos))

    def regions(self, segmenter: str) -> Iterator[tuple[int, RegionTable]]:
        """Stream a segmenter's regions: a fold's number, and the regions of some of its photos."""
        for chunk in self.chunks:
            yield chunk.fold, chunk.regions(self.segmenters.index(segmenter))

    def regions_of(self, segmenter: str, positions: Ints) -> RegionTable:
        """Return a segmenter's regions in some photos, such as those of `some_photos`."""
        wanted = np.zeros(len(self.photos), bool)
        wanted[positions] = True
        return RegionTable.joined(t.take(wanted[t.photo]) for _, t in self.regions(segmenter))

    def coverages(self, table: RegionTable) -> Floats:
        """Return the coverage of each region, shape (regions, cells)."""
        return table.cell_counts / self.settings.cell_pixels

    def normal(self, table: RegionTable) -> Bools:
        """Say which regions are known to match no studied class."""
        matches = matched(table.yes, table.no, self.settings.matching)
        return np.asarray(~matches.any(axis=1) & table.no.any(axis=1))

    def class_samples(self, segmenter: str) -> list[tuple[Floats, Ints]]:
        """Return, for each class, the coverages that its basis is made of, and their photos."""
        if segmenter not in self._samples:
            self._samples[segmenter] = self._gather_samples(segmenter)
        return self._samples[segmenter]

    def some_photos(self, most: int, among: Bools | None = None) -> Ints:
        """Return the positions of a seeded draw of at most `most` photos, in order."""
        pool = np.arange(len(self.photos)) if among is None else np.flatnonzero(among)
        return np.sort(np.random.default_rng(self.settings.seed).permutation(pool)[:most])

    def map_photos(
        self, stage: str, task: Callable[[PhotoWork], Result], positions: Ints
    ) -> Iterator[Result]:
        """Apply `photo_work.map_photos` to some of the run's photos, at its working size."""
        return map_photos(
            self.workspace,
            self.photo_workers,
            task,
            [self.sources[position] for position in positions],
            size_wh=self.settings.size_wh,
            colours=self.settings.colours,
            batch_size=self._chunk_size,
            progress=self.progress,
            stage=stage,
        )

    def map(
        self,
        stage: str,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        *,
        portable: bool = False,
    ) -> list[Result]:
        """Return ``task(item)`` for each item, such as a class or a fold, from the threads.

        A `portable` task holds no `Study` and is small to send, so `photo_workers` may take it.
        """
        results: list[Result] = []
        self.progress(stage, 0, len(items))
        for result in (self.photo_workers if portable else self.threads).map(task, items):
            results.append(result)
            self.progress(stage, len(results), len(items))
        return results

    @property
    def _chunk_size(self) -> int:
        width, height = self.settings.size_wh
        return min(64, max(8, _CHUNK_PIXELS // (width * height)))

    def _gather_samples(self, segmenter: str) -> list[tuple[Floats, Ints]]:
        in_sample = self.measured.in_sample
        if segmenter == HUMAN:
            by_class = map(np.flatnonzero, in_sample.T)
            return [(self.measured.yes[photos, c], photos) for c, photos in enumerate(by_class)]
        found: list[list[RegionTable]] = [[] for _ in self.settings.classes]
        for _, table in self.regions(segmenter):
            matches = matched(table.yes, table.no, self.settings.matching) & in_sample[table.photo]
            for tables, rows in zip(found, matches.T, strict=True):
                tables.append(table.take(rows))
        return [self._as_samples(RegionTable.joined(tables)) for tables in found]

    def _as_samples(self, matches: RegionTable) -> tuple[Floats, Ints]:
        coverages = self.coverages(matches).astype(np.float32)
        if self.settings.matching != "union" or not len(coverages):
            return coverages, matches.photo
        photos, starts = np.unique(matches.photo, return_index=True)
        return np.add.reduceat(coverages, starts), photos
