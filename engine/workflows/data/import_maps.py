"""Importing another tool's label maps, or a second person's masks, to rank as a segmenter."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import cast

from ....db.connection import Cursor
from ....db.files import Pictures
from ....db.queries import catalogue, members
from ....db.queries.masks import NewMask, add_masks
from ....db.queries.members import Place
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.choices import NO_CHOICES, AmbiguityError, Choices
from ...formats.dataset import Decision
from ...formats.placing import Frame
from ...formats.planning import find_datasets
from ...formats.readers.label_maps import find_label_maps
from ...formats.sidecar import read_sidecar
from ...masks.mask import Mask
from ...photos.batch import folded
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads
from ...text import counted, printable
from ..jobs.scratch import as_given
from ..photo_sources import store_mask
from .datasets import adding_pictures, check_not_for_labels, checked_name
from .import_batches import Imported, batched
from .import_sources import Renaming, unpacked

FORMAT = "label maps"


@dataclass(frozen=True)
class Match:
    """A stored photo, its path inside its data set, and the reader of its map."""

    photo: catalogue.PhotoRecord
    path: str
    read: Callable[[Frame], Mask]
    origin: str | None = None
    """The folder or archive that was imported."""


@dataclass(frozen=True)
class Matches:
    """The maps that have a stored photo, a message for each other file, and how they are read."""

    matches: list[Match]
    skipped: list[str]
    decisions: list[Decision]


def import_maps(
    workspace: Workspace,
    paths: Path | Sequence[Path],
    name: str,
    *,
    datasets: Sequence[str] = (),
    classes_file: Path | None = None,
    renames: Mapping[str, str] | None = None,
    choices: Choices = NO_CHOICES,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Imported:
    """Make the maps in `paths` those of the segmenter `name`, in place of its earlier ones.

    The maps attach by file name to the photos of `datasets`, by default of all data sets. They
    replace all earlier maps of their data sets and, without `datasets`, all that were imported with
    those. That takes one transaction, so two versions of a model never mix.
    """
    report = Imported(checked_name(name, "segmenter"), FORMAT)
    check_not_for_labels(report.name)
    with workspace.read() as cursor:
        taken = catalogue.datasets(cursor).get(report.name)
    if taken and taken.kind != "segmenter":
        raise InputError(
            f"{report.name!r} is the name of a data set of another kind. Choose another name."
        )
    renaming = Renaming(renames or {})

    with adding_pictures(workspace), ExitStack() as stack, threads(jobs) as workers:
        matches: dict[int, Match] = {}
        for path in [paths] if isinstance(paths, Path) else paths:
            folder = stack.enter_context(unpacked(workspace, path))
            found = matched_maps(workspace, folder, classes_file, datasets, choices)
            report.problems += found.skipped
            origin = printable(str(path.resolve()))
            for match in (replace(each, origin=origin) for each in found.matches):
                if matches.setdefault(match.photo.photo_id, match) is not match:
                    report.problems.append(f"{path}: {match.path} has a map in an earlier path")
        results: list[tuple[Match, NewMask] | str] = []
        task = partial(_store_maps, workspace.pictures, renaming)
        for batch in workers.map(task, batched([*matches.values()])):
            results += batch
            progress(f"Importing {report.name}", len(results), len(matches))
        report.problems += [result for result in results if isinstance(result, str)]
        if maps := [result for result in results if not isinstance(result, str)]:
            with workspace.write() as cursor:
                _replace_maps(cursor, maps, datasets, report)
    report.problems = as_given(workspace, report.problems)
    report.notes += renaming.notes()
    return report


def _store_maps(
    pictures: Pictures, renaming: Renaming, matches: Sequence[Match]
) -> list[tuple[Match, NewMask] | str]:
    results: list[tuple[Match, NewMask] | str] = []
    for match in matches:
        try:
            mask = renaming.apply(match.read(match.photo))
        except InputError as error:
            results.append(str(error))
        else:
            new = store_mask(pictures, mask)
            results.append((match, new if mask.looked_for else replace(new, shares={})))
    return results


def _replace_maps(
    cursor: Cursor, maps: Sequence[tuple[Match, NewMask]], datasets: Sequence[str], report: Imported
) -> None:
    dataset_id = catalogue.ensure_dataset(cursor, report.name, "segmenter", FORMAT)
    new = {Place(m.photo.photo_id, m.path, PurePosixPath(m.path).stem, m.origin) for m, _ in maps}
    by_photo = {match.photo.photo_id: mask for match, mask in maps}
    earlier = members.places(cursor, dataset_id)
    renewed = {(place.photo_id, place.path) for place in new}
    superseded = _superseded(cursor, earlier, by_photo, datasets)
    stale = [place for place in superseded if (place.photo_id, place.path) not in renewed]
    members.put_places(cursor, dataset_id, new.difference(earlier))
    members.drop_places(cursor, dataset_id, stale)
    report.photos = report.masks = len(by_photo)
    report.new_photos = len(by_photo.keys() - {place.photo_id for place in earlier})
    report.new_masks = len(add_masks(cursor, dataset_id, by_photo))
    if dropped := {place.photo_id for place in stale} - by_photo.keys():
        report.notes.append(
            f"These maps replace the earlier ones, so {report.name!r} no longer has maps of "
            f"{counted(len(dropped), 'other photo')}. To keep those of other data sets, name "
            "this one with --dataset."
        )


def _superseded(
    cursor: Cursor, earlier: Sequence[Place], photo_ids: Collection[int], datasets: Sequence[str]
) -> list[Place]:
    """Return the places of the earlier maps that new ones of `photo_ids` take over from."""
    names = datasets or members.datasets_holding(cursor, photo_ids)
    covered = catalogue.photo_paths(cursor, names).keys()
    elsewhere = catalogue.photo_paths(cursor).keys() - covered
    origins = set() if datasets else {p.origin for p in earlier if p.photo_id in covered}
    return [p for p in earlier if p.photo_id not in elsewhere or p.origin in origins]


def matched_maps(
    workspace: Workspace,
    folder: Path,
    classes_file: Path | None,
    datasets: Sequence[str],
    choices: Choices = NO_CHOICES,
) -> Matches:
    """Match the maps in `folder` to the photos of `datasets`, by default of all data sets."""
    with workspace.read() as cursor:
        for dataset in datasets:
            catalogue.dataset_named(cursor, dataset)
        paths = catalogue.photo_paths(cursor, datasets)
        records = catalogue.photo_records(cursor)
    photos = {photo.photo_id: photo for photo in records.values()}
    if not paths:
        raise InputError("Maps attach to photos in the workspace. Import the photos first.")
    by_digest = {digest: r.photo_id for digest, r in records.items() if r.photo_id in paths}
    drawn, skipped = _masks_by_digest(folder, classes_file, choices, by_digest)
    if drawn:
        matches = [Match(photos[key], paths[key], read) for key, read in drawn.items()]
        return Matches(
            matches, skipped, [Decision("pairing", "by content", "the photos are there")]
        )
    maps = find_label_maps(folder, classes_file, choices)
    readers, skipped = maps.match(paths, photos.__getitem__)
    matches = [Match(photos[key], paths[key], read) for key, read in readers.items()]
    return Matches(matches, skipped, maps.decisions)


def _masks_by_digest(
    path: Path, classes_file: Path | None, choices: Choices, photo_ids: Mapping[str, int]
) -> tuple[dict[int, Callable[[Frame], Mask]], list[str]]:
    """Where `path` is a whole data set, in any format, find its photos by their digests."""
    try:
        datasets = find_datasets(path, classes_file, choices)
    except AmbiguityError:
        raise
    except InputError:
        return {}, []
    readers, notes_in = {}, cache(read_sidecar)
    skipped = [cause for dataset in datasets for cause in dataset.skipped]
    for entry in (each for dataset in datasets for each in dataset.entries if each.annotation):
        try:
            digest = hashlib.sha256(entry.read_bytes()).hexdigest()
            note = notes_in(entry.path.parent.parent).get(folded(entry.path.stem))
            photo_id = photo_ids.get(note.identity(digest) if note else digest)
        except InputError as error:
            skipped.append(str(error))
            continue
        if photo_id is None:
            skipped.append(f"{entry.path}: this photo has not been imported")
        else:
            readers[photo_id] = cast("Callable[[Frame], Mask]", entry.read_mask)
    return readers, skipped
