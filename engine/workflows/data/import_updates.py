"""What an import means for the photos that a data set had before it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from os.path import exists
from pathlib import PurePath

from ....db.connection import Cursor
from ....db.queries import groups, masks, members, tags
from ....db.queries.members import Place
from ...formats.dataset import some
from ...text import counted
from .import_batches import Imported


def settle_earlier_photos(
    cursor: Cursor,
    dataset_id: int,
    earlier: Sequence[Place],
    imported: Sequence[Place],
    annotated: Collection[int],
    report: Imported,
    *,
    replace: bool,
) -> None:
    """Take out of a data set the photos that an import supersedes, and say so in `report`.

    Parameters
    ----------
    earlier, imported
        The data set's places before the import, and those that the import found.
    annotated
        The photos for which the import found a mask or a segmentation.
    replace
        Whether photos and masks that the import lacks go too.
    """
    found = {(place.photo_id, place.path) for place in imported}
    present = {place.photo_id for place in imported}
    lacking = [place for place in earlier if (place.photo_id, place.path) not in found]
    kin = _same_folders(earlier, imported)
    copies = members.copy_groups(cursor, present | {p.photo_id for p in lacking}) if lacking else {}
    edits = _new_versions(lacking, imported, kin, copies)
    renamed = {p for p in lacking if p.photo_id in present and p.origin in kin and _is_gone(p.file)}
    others = [place for place in lacking if place not in edits and place not in renamed]
    unmasked = (masks.annotated_photo_ids(cursor, dataset_id) & present).difference(annotated)

    members.drop_places(cursor, dataset_id, [*edits, *renamed, *(others if replace else ())])
    for old, new in edits.items():
        if copies[old.photo_id] == copies[new.photo_id]:
            tags.copy_tags(cursor, old.photo_id, new.photo_id)
    if edits:
        report.notes.append(
            "These files have changed, and replace their earlier versions: "
            f"{some([old.path for old in edits], 3)}. Labels and segmenters' maps stay with the "
            "version that they were made on."
        )
    left = {place.photo_id: place for place in others if place.photo_id not in present}
    if replace:
        masks.withdraw_masks(cursor, dataset_id, unmasked)
        if left or unmasked:
            report.notes.append(
                f"Not in these files, and taken out of {report.name!r}: "
                f"{counted(len(left), 'photo')}, and the masks of {len(unmasked):,} others."
            )
        return
    paths = {place.path for place in imported}
    if namesakes := [place.path for place in left.values() if place.path in paths]:
        report.notes.append(
            f"{report.name!r} has other photos by these names, from another folder, and keeps "
            f"both: {some(namesakes, 3)}. To keep only these files, import with --replace."
        )
    folders = {place.origin for place in imported}
    if lost := [p.path for p in left.values() if p.origin in folders and _is_gone(p.file)]:
        report.notes.append(
            f"These photos have left the folder, and stay in {report.name!r}: {some(lost, 3)}. "
            "To take them out, import with --replace."
        )
    if annotated and unmasked:
        names = [place.path for place in imported if place.photo_id in unmasked]
        report.notes.append(
            f"These photos have no mask in these files, and keep their earlier one: "
            f"{some(names, 3)}. To take those masks out, import with --replace."
        )


def conflict_notes(cursor: Cursor, dataset_id: int, report: Imported) -> list[str]:
    """Point out new masks that lose to another data set's, and splits that share a group."""
    overruled = masks.overruled_masks(cursor, dataset_id) if report.new_masks else {}
    notes = [
        f"{name!r} has other masks for {counted(count, 'photo')} of these, which take precedence. "
        f"To correct them, import with --name {name!r}."
        for name, count in overruled.items()
    ]
    if count := groups.count_straddling(cursor, dataset_id):
        notes.append(
            f"Training leaves out {counted(count, 'photo')} of the train split, for being "
            "near-copies of, or in one sequence with, photos that models are tested on."
        )
    return notes


def _same_folders(earlier: Sequence[Place], imported: Sequence[Place]) -> set[str | None]:
    """Return the origins that the import is a version of: its own, and those it mostly repeats."""
    photo_at = {place.path: place.photo_id for place in imported}
    agreement: Counter[str | None] = Counter()
    for place in earlier:
        if place.path in photo_at:
            agreement[place.origin] += 1 if photo_at[place.path] == place.photo_id else -1
    repeated = {origin for origin, balance in agreement.items() if balance >= 0}
    return repeated | {place.origin for place in imported if place.origin}


def _new_versions(
    lacking: Sequence[Place],
    imported: Sequence[Place],
    kin: Collection[str | None],
    copies: Mapping[int, str],
) -> dict[Place, Place]:
    """Pair earlier photos with the imported ones that are their new versions.

    A name alone is no evidence, since every camera has an IMG_0001. It must be the same file, the
    same path in the same folder, or a near-copy in a folder that has moved or was uploaded.
    """
    namesakes = defaultdict(list)
    for place in imported:
        namesakes[PurePath(place.path).parent, place.name].append(place)

    def supersedes(new: Place, old: Place) -> bool:
        if (old.file and old.file == new.file) or (old.path == new.path and old.origin in kin):
            return True
        return (
            copies[old.photo_id] == copies[new.photo_id]
            and (
                old.origin in kin
                or old.origin is None
                or PurePath(old.origin).name == PurePath(new.origin or "").name
            )
            and (_is_gone(old.file) or new.file is None)
        )

    return {
        old: new
        for old in lacking
        for new in namesakes[PurePath(old.path).parent, old.name]
        if new.photo_id != old.photo_id and supersedes(new, old)
    }


def _is_gone(path: str | None) -> bool:
    return not (path and exists(path))  # noqa: PTH110 - also false where it cannot be reached
