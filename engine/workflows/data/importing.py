"""Importing data sets: read in parallel, and committed every few seconds.

A photo that the workspace has is not decoded again and an equal mask is not stored again, so
importing the same files adds nothing, and goes on from where an interrupted import stopped.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, partial
from operator import call
from pathlib import Path, PurePosixPath
from typing import Any

from ....db.connection import Cursor
from ....db.files import PictureBatch, Pictures
from ....db.queries import catalogue, masks, members
from ....db.queries.members import Place
from ....db.queries.tags import add_tags
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.dataset import some
from ...masks.legend import class_name
from ...photos.depth import FULL_WHITE
from ...runtime.processes import processes
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers, one_opencv_thread, threads
from ...stats.intervals import MIN_GROUPS
from ...text import counted, printable
from ..jobs.scratch import as_given, is_scratch
from .datasets import adding_pictures, check_not_for_labels, checked_name, free_name
from .grouping import group_photos, sequence_of, sequence_pattern
from .import_batches import Imported, batched, in_commits
from .import_options import ImportOptions
from .import_reading import Read, Reader
from .import_sources import Item, Renaming, Source, found_sources, joined
from .import_targets import Target, choose_white_level, find_target, find_white_levels
from .import_updates import conflict_notes, settle_earlier_photos


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> list[Imported]:
    """Import the data sets in `paths`, or update those that they were imported into before.

    Parameters
    ----------
    paths
        Data sets, folders of them, photos, annotation files or archives.
    options, **changes
        How to read and store them. Keywords replace fields of `options`.
    jobs
        Threads to use; by default one for each core.

    Returns
    -------
    list of Imported
        A report for each data set, and a last one without a name for messages that concern none.
    """
    options = replace(options or ImportOptions(), **changes)
    name = None if options.name is None else checked_name(options.name, options.kind)
    if options.group_by:
        sequence_pattern(options.group_by)
    if options.white_level is not None and not 0 < options.white_level <= FULL_WHITE:
        raise InputError(f"--white-level is from 1 to {FULL_WHITE}, such as 4095 for 12 bits.")
    renaming = Renaming(options.renames)
    reports = []
    with (
        workspace.database.lingering(),
        adding_pictures(workspace),
        found_sources(workspace, paths, options, renaming) as (sources, problems),
        threads(jobs) as local,
        one_opencv_thread(),
        _readers(local, sources) as workers,
    ):
        for source in [joined(sources, name)] if name and sources else sources:
            try:
                target = find_target(workspace, source, name, options.kind, local)
                job = _Import(workspace, source, target, options, local)
            except InputError as error:
                problems.append(str(error))
            else:
                reports.append(job.run(workers, progress, complete=not problems))
        group_photos(workspace)
    if problems or renaming.notes():
        reports.append(Imported("", problems=problems, notes=renaming.notes()))
    for report in reports:
        report.problems = as_given(workspace, report.problems)
    return reports


def _readers(local: Workers, sources: Sequence[Source]) -> AbstractContextManager[Workers]:
    """Add processes for many photos. An import needs five times a run's to pay for starting one."""
    return processes(local, sum(len(source.items) for source in sources) // 5, Reader.__module__)


def _stored(
    pictures: Pictures, items: Sequence[Item], decoded: tuple[list[Read | str], PictureBatch]
) -> list[Read | str]:
    """Store the pictures of a batch, and put `items` back in place of a process's copies."""
    results, batch = decoded
    pictures.put_batch(batch)
    for at, (item, result) in enumerate(zip(items, results, strict=True)):
        if isinstance(result, Read) and result.item is not item:
            item.renaming.met.update(result.item.renaming.met)
            results[at] = replace(result, item=item)
    return results


class _Import:
    """The import of one source. Making it checks the options, and stores nothing."""

    def __init__(
        self,
        workspace: Workspace,
        source: Source,
        target: Target,
        options: ImportOptions,
        local: Workers,
    ) -> None:
        self.workspace, self.source, self.target = workspace, source, target
        self.options, self.local = options, local
        self.report = Imported(target.name or source.name, source.format)
        self.report.problems += source.skipped
        self.report.notes += source.notes
        with workspace.read() as cursor:
            known = catalogue.photo_records(cursor)
            dataset = catalogue.datasets(cursor).get(target.name or "")
            group_by, recorded_white = catalogue.import_settings(cursor, target.name or "")
            self.earlier = members.places(cursor, dataset.dataset_id) if dataset else []
        if target.name and not dataset:
            check_not_for_labels(target.name)
        self.group_by = (group_by if options.group_by is None else options.group_by) or None
        self.pattern = self._checked_pattern()
        deep = find_white_levels(source, known, local)
        white = options.white_level or choose_white_level(deep, recorded_white, self.report.name)
        if deep and white != (recorded_white or FULL_WHITE):
            self.report.notes.append(
                f"The 16-bit photos in these files are read with {white} as white. "
                "--white-level sets another value."
            )
        self.reader = Reader(workspace.pictures, known, target.exported_from_here, white, deep)
        self.dataset_id: int | None = None
        self.imported: list[Place] = []
        self.annotated: set[int] = set()
        self._by_file = {place.file: place for place in self.earlier if place.file}
        self._by_path = {(place.photo_id, place.path): place for place in self.earlier}
        self._by_photo = {place.photo_id: place for place in self.earlier}
        self._lasting = cache(partial(_lasting_folder, workspace))

    def run(self, workers: Workers, progress: Progress, *, complete: bool) -> Imported:
        """Store the source. It is `complete` if no path that the user named failed."""
        report, items = self.report, self.source.items
        seen: dict[str, Read | None] = {}  # of each photo, the first read that was annotated
        batches = self._read(workers)
        for results in in_commits(batches, f"Importing {report.name}", len(items), progress):
            report.problems += [result for result in results if isinstance(result, str)]
            reads = [_first_mask(r, seen, report) for r in results if isinstance(r, Read)]
            if reads:
                with self.workspace.write() as cursor:
                    self.dataset_id = self.dataset_id or self._open_dataset(cursor)
                    self._commit(cursor, self.dataset_id, reads)
                self.workspace.cache.put({k: v for r in reads for k, v in r.to_cache.items()})
        report.photos, report.masks = len(seen), sum(map(bool, seen.values()))
        present = {place.photo_id for place in self.imported}
        report.new_photos = len(present - self._by_photo.keys())
        if self.dataset_id:
            self._finish(self.dataset_id, complete=complete and not report.problems)
        return report

    def _read(self, workers: Workers) -> Iterator[list[Read | str]]:
        """Yield the results of each batch, once its pictures are on disk."""
        batches = batched(self.source.items)
        if workers is self.local:
            decoded = workers.map(self.reader, batches)
        else:
            decoded = workers.map(call, self.local.map(self.reader.only_for, batches), batches)
        return self.local.map(partial(_stored, self.workspace.pictures), batches, decoded)

    def _checked_pattern(self) -> re.Pattern[str] | None:
        if not self.group_by:
            return None
        pattern = sequence_pattern(self.group_by)
        stems = [PurePosixPath(item.relative).stem for item in self.source.items]
        unmatched = [stem for stem in stems if not sequence_of(stem, pattern)]
        if self.options.group_by and stems and unmatched == stems:
            raise InputError(
                f"--group-by {self.group_by!r} matches no name in {self.report.name}, such as "
                f"{stems[0]}. It is tried on each file's name, without folder or extension."
            )
        if unmatched:
            self.report.notes.append(
                f"These names do not match {self.group_by!r}, so their photos are in no sequence: "
                f"{some(unmatched, 3)}."
            )
        return pattern

    def _open_dataset(self, cursor: Cursor) -> int:
        """Return the id of the target, adding it if it is new, with its settings up to date."""
        source, kind, known = self.source, self.target.kind, catalogue.datasets(cursor)
        is_kept = source.origin and not is_scratch(self.workspace, Path(source.origin))
        origin = source.origin if is_kept and kind != "generated" else None
        meanwhile = [
            d.name for d in known.values() if origin and (d.origin, d.kind) == (origin, kind)
        ]
        name = self.target.name or next(iter(meanwhile), free_name(source.name, known))
        if not self.target.name and name != source.name and source.name in known and not meanwhile:
            self.report.notes.append(
                f"Another data set is called {source.name!r}, so this one is {name!r}. To add to "
                "that one instead, remove this one and import with its name."
            )
        self.report.name = name
        dataset_id = catalogue.ensure_dataset(cursor, name, kind, source.format, origin)
        if self.target.note and origin:
            catalogue.set_origin(cursor, dataset_id, origin)
        catalogue.set_import_settings(cursor, dataset_id, self.group_by, self.reader.white_level)
        if self.options.group_by is not None:
            regrouped = [p._replace(sequence=self._sequence(p.name)) for p in self.earlier]
            members.put_places(cursor, dataset_id, set(regrouped).difference(self.earlier))
            self._by_path = {(place.photo_id, place.path): place for place in regrouped}
        return dataset_id

    def _commit(self, cursor: Cursor, dataset_id: int, reads: Sequence[Read]) -> None:
        catalogue.add_photos(cursor, [read.photo for read in reads if read.photo])
        ids = catalogue.photo_ids(cursor, [read.digest for read in reads])
        # An export does not bring back a photo that was replaced since.
        reads = [r for r in reads if not r.is_echo or ids.get(r.digest) in self._by_photo]
        places = [self._place(read.item, ids[read.digest]) for read in reads]
        changed = {p for p in places if p != self._by_path.get((p.photo_id, p.path))}
        members.put_places(cursor, dataset_id, changed)
        self.imported += places
        self.annotated.update(ids[read.digest] for read in reads if read.is_annotated)
        new_masks = {ids[read.digest]: read.mask for read in reads if read.mask}
        drawn = {ids[read.digest]: read.segmentations for read in reads if read.segmentations}
        self.report.new_masks += len(
            masks.add_masks(cursor, dataset_id, new_masks).keys()
            | masks.set_segmentations(cursor, dataset_id, drawn)
        )
        tagged: dict[str, list[int]] = {}
        for read in reads:
            noted = read.item.note.tags if read.item.note and not read.is_echo else []
            for tag in filter(None, map(class_name, [*self.options.tags, *noted])):
                tagged.setdefault(tag, []).append(ids[read.digest])
        for tag, photo_ids in tagged.items():
            add_tags(cursor, photo_ids, [tag])

    def _place(self, item: Item, photo_id: int) -> Place:
        """Say where a photo goes. A file that the data set knows keeps its path and split."""
        if item.note and photo_id in self._by_photo:  # an export's names are not the data set's
            return self._by_path[photo_id, self._by_photo[photo_id].path]
        path, origin, file = item.entry.path, self.source.origin, None
        if folder := self._lasting(path.parent):
            file = printable(str(folder / path.name))
            origin = origin or file[: -len(item.entry.relative) - 1]
        same_file = self._by_file.get(file) if file else None
        relative = same_file.path if same_file else item.relative
        before = self._by_path.get((photo_id, relative), same_file)
        stem = PurePosixPath(relative).stem
        split: str | None = item.split
        sequence = self._sequence(stem)
        if item.note:
            split, sequence = item.note.split or split, sequence or item.note.sequence
        if before and not (self.options.replace or self.options.choices.split):
            split = split or before.split
        return Place(photo_id, relative, stem, origin, file, split, sequence)

    def _sequence(self, stem: str) -> str | None:
        return sequence_of(stem, self.pattern) if self.pattern else None

    def _finish(self, dataset_id: int, *, complete: bool) -> None:
        """Take out what the import supersedes, and add the notes that need the whole of it."""
        report, replacing = self.report, self.options.replace and complete
        if self.options.replace and not complete:
            report.notes.append("Since files were skipped, --replace took nothing out.")
        if self.target.note and report.new_masks:
            report.notes.append(self.target.note)
        if self.earlier or any(place.split for place in self.imported):
            group_photos(self.workspace)
        with self.workspace.write() as cursor:
            if self.earlier:
                settle_earlier_photos(
                    cursor, dataset_id, self.earlier, self.imported, self.annotated, report,
                    replace=replacing,
                )  # fmt: skip
            report.notes += conflict_notes(cursor, dataset_id, report)
        if self.options.group_by:
            sequences = {place.sequence for place in self.imported} - {None}
            report.notes.append(
                f"--group-by found {counted(len(sequences), 'sequence')}: "
                f"{some(sorted(map(str, sequences)))}. Folds keep each whole, and "
                f"intervals need at least {MIN_GROUPS}."
            )


def _lasting_folder(workspace: Workspace, folder: Path) -> Path | None:
    """Return the real path of a folder, unless it is an unpacked archive or an upload."""
    return None if is_scratch(workspace, real := folder.resolve()) else real


def _first_mask(read: Read, seen: dict[str, Read | None], report: Imported) -> Read:
    """Where a data set has one photo twice, keep the mask of the first path, and say so."""
    first = seen.get(read.digest)
    if first is None:
        seen[read.digest] = replace(read, photo=None, to_cache={}) if read.is_annotated else None
        return read
    annotation = read.mask, read.segmentations
    if (read.mask or read.segmentations) and annotation != (first.mask, first.segmentations):
        report.problems.append(
            f"{read.item.entry.path}: the same photo as {first.item.relative}, but with another "
            "mask, which was left out"
        )
    return replace(read, mask=None, segmentations=(), to_cache={})
