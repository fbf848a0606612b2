"""Importing another tool's label maps, or a second person's masks, to rank as a segmenter."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import cast

from ....db.queries import catalogue
from ....db.queries.masks import NewMask, add_masks
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.placing import Frame
from ...formats.planning import find_datasets
from ...formats.readers.label_maps import find_label_maps
from ...masks.mask import Mask
from ...photos.read import decode_photo
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads
from ..jobs.scratch import as_given
from ..photo_sources import store_mask
from .datasets import checked_name, nothing_removed
from .import_batches import Imported, batched, in_commits
from .import_sources import Renaming, unpacked

FORMAT = "label maps"


@dataclass(frozen=True)
class Match:
    """A stored photo, its path inside its data set, and the reader of its map."""

    photo: catalogue.PhotoRecord
    path: str
    read: Callable[[Frame], Mask]


def import_maps(
    workspace: Workspace,
    path: Path,
    name: str,
    *,
    datasets: Sequence[str] = (),
    classes_file: Path | None = None,
    renames: Mapping[str, str] | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Imported:
    """Attach the maps in `path`, by file name, to the photos of `datasets` (by default, all)."""
    report = Imported(checked_name(name, "segmenter"), FORMAT)
    renaming = Renaming(renames or {})
    with nothing_removed(workspace), unpacked(workspace, path) as folder, threads(jobs) as workers:
        matches, report.problems = matched_maps(workspace, folder, classes_file, datasets)
        paths = {match.photo.photo_id: match.path for match in matches}

        def read(match: Match) -> tuple[int, NewMask] | str:
            try:
                mask = renaming.apply(match.read(match.photo))
            except InputError as error:
                return str(error)
            new = store_mask(workspace.pictures, mask)
            return match.photo.photo_id, new if mask.looked_for else replace(new, shares={})

        batches = workers.map(lambda batch: list(map(read, batch)), batched(matches))
        for results in in_commits(batches, f"Importing {report.name}", len(matches), progress):
            report.problems += [result for result in results if isinstance(result, str)]
            if maps := dict(result for result in results if not isinstance(result, str)):
                members = [(key, paths[key], PurePosixPath(paths[key]).stem) for key in maps]
                with workspace.write() as cursor:
                    dataset_id = catalogue.ensure_dataset(cursor, report.name, "segmenter", FORMAT)
                    report.new_photos += catalogue.add_members(cursor, dataset_id, members)
                    report.new_masks += len(add_masks(cursor, dataset_id, maps))
                report.photos = report.masks = report.masks + len(maps)
    report.problems, report.notes = as_given(workspace, report.problems), renaming.notes()
    return report


def matched_maps(
    workspace: Workspace, folder: Path, classes_file: Path | None, datasets: Sequence[str]
) -> tuple[list[Match], list[str]]:
    """Return the maps that have a photo in the workspace, and a message for each other file."""
    with workspace.read() as cursor:
        for dataset in datasets:
            catalogue.dataset_named(cursor, dataset)
        paths = catalogue.photo_paths(cursor, datasets)
        records = catalogue.photo_records(cursor)
    photos = {photo.photo_id: photo for photo in records.values()}
    if not paths:
        raise InputError("Maps attach to photos in the workspace. Import the photos first.")
    by_digest = {digest: r.photo_id for digest, r in records.items() if r.photo_id in paths}
    drawn, skipped = _second_opinions(folder, classes_file, by_digest)
    if drawn:
        return [Match(photos[key], paths[key], read) for key, read in drawn.items()], skipped
    readers, skipped = find_label_maps(folder, classes_file).match(
        paths, lambda key: decode_photo(workspace.pictures.get(photos[key].picture), "").pixels
    )
    return [Match(photos[key], paths[key], read) for key, read in readers.items()], list(skipped)


def _second_opinions(
    path: Path, classes_file: Path | None, photo_ids: Mapping[str, int]
) -> tuple[dict[int, Callable[[Frame], Mask]], list[str]]:
    """Where `path` is a whole data set, in any format, find its photos by their digests."""
    try:
        datasets = find_datasets(path, classes_file)
    except InputError:
        return {}, []
    readers = {}
    skipped = [cause for dataset in datasets for cause in dataset.skipped]
    for entry in (each for dataset in datasets for each in dataset.entries if each.annotation):
        try:
            photo_id = photo_ids.get(hashlib.sha256(entry.read_bytes()).hexdigest())
        except InputError as error:
            skipped.append(str(error))
            continue
        if photo_id is None:
            skipped.append(f"{entry.path}: this photo has not been imported")
        else:
            readers[photo_id] = cast("Callable[[Frame], Mask]", entry.read_mask)
    return readers, skipped
