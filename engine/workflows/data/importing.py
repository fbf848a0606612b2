"""Importing data sets: read in parallel, and committed every few seconds.

A photo that the workspace has is not decoded again and an equal mask is not stored again, so
importing the same files adds nothing, and goes on from where an interrupted import stopped.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from ....db.cache import Key
from ....db.connection import Cursor
from ....db.files import Pictures
from ....db.queries import catalogue, masks
from ....db.queries.catalogue import DatasetRecord, Kind, NewPhoto, PhotoRecord
from ....db.queries.masks import NewMask
from ....db.queries.tags import add_tags
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.dataset import some
from ...masks.legend import class_name
from ...photos.copies import signature
from ...photos.read import decode_photo
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers, threads
from ..jobs.scratch import as_given
from ..photo_sources import store_mask
from ..photo_work import working_entries
from .datasets import checked_name, free_name, nothing_removed
from .grouping import group_photos
from .import_batches import Imported, batched, in_commits
from .import_options import ImportOptions
from .import_sources import Item, Renaming, Source, found_sources, joined


@dataclass(frozen=True)
class _Read:
    """An item whose pictures are stored. `photo` is None where the workspace had it."""

    item: Item
    digest: str
    photo: NewPhoto | None
    mask: NewMask | None
    to_cache: Mapping[Key, bytes] = field(default_factory=dict)


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> list[Imported]:
    """Import the data sets in `paths`. Keywords in `changes` replace fields of `options`."""
    options = replace(options or ImportOptions(), **changes)
    name = None if options.name is None else checked_name(options.name, options.kind)
    renaming = Renaming(options.renames)
    with (
        nothing_removed(workspace),
        found_sources(workspace, paths, options, renaming) as (sources, problems),
        threads(jobs) as workers,
    ):
        importer = _Importer(workspace, options.kind, options.tags, workers, progress)
        if name and sources:
            reports = [importer.run(joined(sources, name), name)]
        else:
            reports = [importer.run(source, importer.home_of(source)) for source in sources]
    group_photos(workspace)
    if problems or renaming.notes():
        reports.append(Imported("", problems=problems, notes=renaming.notes()))
    for report in reports:
        report.problems = as_given(workspace, report.problems)
    return reports


@dataclass(frozen=True)
class _Importer:
    workspace: Workspace
    kind: Kind
    tags: Sequence[str]
    workers: Workers
    progress: Progress

    def home_of(self, source: Source) -> str | None:
        """Return the data set that came from the same place, or that `source` is a copy of."""
        with self.workspace.read() as cursor:
            known = [d for d in catalogue.datasets(cursor).values() if d.kind == self.kind]
        if any(dataset.origin == source.origin for dataset in known):
            return None
        for dataset in known:
            if dataset.name == source.name and self._is_copy(source, dataset):
                if source.origin and dataset.origin and not Path(dataset.origin).exists():
                    with self.workspace.write() as cursor:
                        catalogue.set_origin(cursor, dataset.dataset_id, source.origin)
                return dataset.name
        return None

    def run(self, source: Source, name: str | None) -> Imported:
        """Import `source` into the data set `name`, or else into one of its own."""
        report = Imported(name or source.name, source.format)
        report.problems += source.skipped
        report.notes += source.notes
        seen: dict[str, _Read | None] = {}  # of each photo, the first read that had a mask
        dataset_id = None
        stage = f"Importing {report.name}"
        for results in in_commits(self._reads(source), stage, len(source.items), self.progress):
            report.problems += [result for result in results if isinstance(result, str)]
            reads = [_first_mask(r, seen, report) for r in results if isinstance(r, _Read)]
            if reads:
                with self.workspace.write() as cursor:
                    dataset_id = dataset_id or self._dataset_id(cursor, source, name, report)
                    self._commit(cursor, dataset_id, reads, report)
                self.workspace.cache.put({k: v for r in reads for k, v in r.to_cache.items()})
        report.photos, report.masks = len(seen), sum(map(bool, seen.values()))
        if dataset_id and report.new_photos and name is None:
            with self.workspace.read() as cursor:
                reused = catalogue.reused_paths(cursor, dataset_id)
            if reused:
                report.notes.append(
                    f"These files have changed, and both versions count: {some(reused, 3)}. To "
                    f"keep only the new ones, remove {report.name!r} and import it again."
                )
        return report

    def _reads(self, source: Source) -> Iterator[list[_Read | str]]:
        with self.workspace.read() as cursor:
            known = catalogue.photo_records(cursor)
        read = partial(_read, self.workspace.pictures, known)
        return self.workers.map(lambda items: list(map(read, items)), batched(source.items))

    def _is_copy(self, source: Source, dataset: DatasetRecord) -> bool:
        """Say whether importing `source` into `dataset` would change no photo and no mask."""
        with self.workspace.read() as cursor:
            photos = catalogue.photo_records(cursor)
            mask_ids = {
                m.photo_id: m.mask_id for m in catalogue.members(cursor, dataset.dataset_id)
            }
            records = masks.mask_records(cursor, filter(None, mask_ids.values()))
        checked = set()
        for read in chain.from_iterable(self._reads(source)):
            if isinstance(read, str) or read.digest in checked:
                continue
            if read.digest not in photos or photos[read.digest].photo_id not in mask_ids:
                return False
            if read.mask:
                if read.mask.record != records.get(mask_ids[photos[read.digest].photo_id] or 0):
                    return False
                checked.add(read.digest)
        return True

    def _dataset_id(
        self, cursor: Cursor, source: Source, name: str | None, report: Imported
    ) -> int:
        known = catalogue.datasets(cursor)
        same = [d.name for d in known.values() if (d.origin, d.kind) == (source.origin, self.kind)]
        if name is None and same:
            name = source.name if source.name in same else same[0]
        elif name is None:
            name = free_name(source.name, known)
            if source.name in known:
                report.notes.append(
                    f"Another data set is called {source.name!r}, so this one is {name!r}. To "
                    "update that one instead, remove this one and import with its name."
                )
        report.name = name
        ours = source.origin and Path(source.origin).is_relative_to(self.workspace.folder / "jobs")
        origin = None if ours or self.kind == "generated" else source.origin
        return catalogue.ensure_dataset(cursor, name, self.kind, source.format, origin)

    def _commit(
        self, cursor: Cursor, dataset_id: int, reads: Sequence[_Read], report: Imported
    ) -> None:
        catalogue.add_photos(cursor, [read.photo for read in reads if read.photo])
        ids = catalogue.photo_ids(cursor, [read.digest for read in reads])
        members = [
            (ids[read.digest], read.item.relative, PurePosixPath(read.item.relative).stem)
            for read in reads
        ]
        report.new_photos += catalogue.add_members(cursor, dataset_id, members)
        new_masks = {ids[read.digest]: read.mask for read in reads if read.mask}
        report.new_masks += len(masks.add_masks(cursor, dataset_id, new_masks))
        tagged: dict[str, list[int]] = {}
        for read in reads:
            noted = read.item.note.tags if read.item.note else []
            for tag in filter(None, map(class_name, [*self.tags, *noted])):
                tagged.setdefault(tag, []).append(ids[read.digest])
        for tag, photo_ids in tagged.items():
            add_tags(cursor, photo_ids, [tag])


def _read(pictures: Pictures, known: Mapping[str, PhotoRecord], item: Item) -> _Read | str:
    """Store the pictures of `item`, or say why it cannot be used."""
    try:
        data = item.entry.read_bytes()
        digest = hashlib.sha256(data).hexdigest()
        record = known.get(digest)
        if record and pictures.path(record.picture).exists():
            photo, mask = None, item.read_mask(record)
        else:
            photo = decode_photo(data, str(item.entry.path))
            mask = item.read_mask(photo)
    except InputError as error:
        return str(error)
    new_mask = store_mask(pictures, mask) if mask else None
    if not photo:
        return _Read(item, digest, None, new_mask)
    picture = pictures.put(photo.stored)
    new_photo = NewPhoto(
        digest, picture, *photo.size_wh, photo.orientation, signature(photo.pixels)
    )
    decoded = {new_mask.record: mask} if mask and new_mask else {}
    return _Read(item, digest, new_photo, new_mask, working_entries(picture, photo.pixels, decoded))


def _first_mask(read: _Read, seen: dict[str, _Read | None], report: Imported) -> _Read:
    """Where a data set has one photo twice, keep the mask of the first path, and say so."""
    first = seen.get(read.digest)
    if first is None or first.mask is None:
        seen[read.digest] = replace(read, photo=None, to_cache={}) if read.mask else None
        return read
    if read.mask and read.mask.record != first.mask.record:
        report.problems.append(
            f"{read.item.entry.path}: the same photo as {first.item.relative}, but with another "
            "mask, which was left out"
        )
    return replace(read, mask=None, to_cache={})
