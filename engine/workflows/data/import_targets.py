"""Which data set an import goes into, and the range at which its 16-bit photos are read."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ....db.queries import catalogue, masks, members
from ....db.queries.catalogue import DatasetRecord, Kind, PhotoRecord
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.dataset import some
from ...photos.depth import measure_white
from ...runtime.workers import Workers
from .import_sources import Item, Source

_MAY_HAVE_16_BITS = (".png", ".tif", ".tiff", ".pgm", ".ppm")
_MASKS_COMPARED = 50


@dataclass(frozen=True)
class Target:
    """Where a source's photos go.

    Attributes
    ----------
    name
        A data set's name, or None for a new one that is named after the source.
    exported_from_here
        (Digest, revision) of each mask in an export that the data set has, or once had.
    """

    name: str | None
    kind: Kind
    exported_from_here: frozenset[tuple[str, str]] = field(default_factory=frozenset)
    note: str = ""


def find_target(
    workspace: Workspace, source: Source, name: str | None, kind: Kind, workers: Workers
) -> Target:
    """Choose the data set that `source` updates, if there is one.

    It is the first of these: the one called `name`; the one that `source` is an export of; the one
    that came from the same place; one of the same name that has mostly the same photos,
    unless their masks are of other classes.
    """
    notes = [item.note for item in source.items if item.note]
    exported_kinds = {note.kind for note in notes}
    if "segmenter" in exported_kinds:
        raise InputError(
            f"{source.name} is an export of a segmenter's maps, which are not the truth. "
            "Import it with --as-segmenter NAME."
        )
    exported = {(note.digest, note.revision) for note in notes}
    with workspace.read() as cursor:
        datasets = catalogue.datasets(cursor)
        stored = masks.revision_records(cursor, [note.digest for note in notes]) if notes else []
    holders = {
        (dataset_id, key)
        for digest, dataset_id, record in stored
        if (key := (digest, record.revision)) in exported
    }

    def into(dataset: DatasetRecord, kind: Kind) -> Target:
        keys = frozenset(key for dataset_id, key in holders if dataset_id == dataset.dataset_id)
        return Target(dataset.name, kind, keys)

    if name is not None:
        return into(datasets[name], kind) if name in datasets else Target(name, kind)
    namesakes_first = sorted(datasets.values(), key=lambda dataset: dataset.name != source.name)
    held = Counter(dataset_id for dataset_id, _ in holders)
    for dataset in namesakes_first:
        # Two people's labels can agree on a photo, so all of an export's labels must match.
        enough = len(exported) if dataset.kind == "labelled" else len(exported) // 2 + 1
        if dataset.kind != "segmenter" and held[dataset.dataset_id] >= max(1, enough):
            return into(dataset, dataset.kind)
    kind = "generated" if exported_kinds == {"generated"} else kind
    alike = [dataset for dataset in namesakes_first if dataset.kind == kind]
    for dataset in alike:
        if source.origin and dataset.origin == source.origin:
            return into(dataset, kind)
    namesakes = [dataset for dataset in alike if _may_be_version(source, dataset)]
    digests = list(workers.map(Item.digest, source.items)) if namesakes else []
    items = dict(zip(digests, source.items, strict=False))
    for dataset in namesakes:
        with workspace.read() as cursor:
            shared, size = members.shared_photos(cursor, dataset.dataset_id, items)
        is_alike = shared and 2 * shared >= min(size, len(items))
        if is_alike and not _is_another_task(workspace, dataset, items):
            note = (
                f"These are the photos of {dataset.name!r}, so its masks were updated. To keep "
                "two sets of masks apart, import each under another --name."
            )
            return Target(dataset.name, kind, note=note)
    return Target(None, kind)


def find_white_levels(
    source: Source, known: Mapping[str, PhotoRecord], workers: Workers
) -> dict[str, int]:
    """Return the white level that each 16-bit photo needs, by its path in the data set."""
    items = [item for item in source.items if item.relative.lower().endswith(_MAY_HAVE_16_BITS)]
    levels = zip(items, workers.map(partial(_white_level, known), items), strict=True)
    return {item.relative: level for item, level in levels if level}


def choose_white_level(needed: Mapping[str, int], recorded: int | None, name: str) -> int | None:
    """Return a data set's white level: the one that it has, else the highest that is `needed`."""
    highest = max(needed.values(), default=None)
    if recorded and (brighter := [path for path, level in needed.items() if level > recorded]):
        raise InputError(
            f"The 16-bit photos of {name!r} are read with {recorded} as white, and these have "
            f"higher values: {some(brighter, 3)}. Import all of its files with --white-level "
            f"{highest}, or give --white-level {recorded} to clip them."
        )
    return recorded or highest


def _may_be_version(source: Source, dataset: DatasetRecord) -> bool:
    """Go by the name. Two annotation files side by side are two people's work, or two tasks."""
    new, old = Path(source.origin or ""), Path(dataset.origin or "")
    side_by_side = new.is_file() and old.is_file() and new.parent == old.parent
    return source.name in (dataset.name, dataset.name.rpartition(" (")[0]) and not side_by_side


def _is_another_task(
    workspace: Workspace, dataset: DatasetRecord, items: Mapping[str, Item]
) -> bool:
    """Say whether the masks of `items`, by digest, share no class with those they would replace."""
    with workspace.read() as cursor:
        photos = catalogue.photo_records(cursor)
        digests = {photos[digest].photo_id: digest for digest in items if digest in photos}
        mask_ids = masks.current_mask_ids(cursor, dataset.dataset_id, digests)
        records = masks.mask_records(cursor, mask_ids.values())
    stored = {name for record in records.values() for name in record.looked_for}
    differs = False
    for digest in sorted(digests[photo_id] for photo_id in mask_ids)[:_MASKS_COMPARED]:
        with suppress(InputError):  # reported when the photo is read
            if mask := items[digest].read_mask(photos[digest]):
                if stored & mask.looked_for:
                    return False
                differs = differs or bool(stored and mask.looked_for)
    return differs


def _white_level(known: Mapping[str, PhotoRecord], item: Item) -> int | None:
    with suppress(InputError):  # reported when the photo is read
        data = item.entry.read_bytes()
        record = known.get(hashlib.sha256(data).hexdigest()) if known else None
        return (record and record.white_level) or measure_white(data, str(item.entry.path))
    return None
