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

_LEAST_FOR_A_REFILL = 3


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
    edits = _new_versions(earlier, imported, kin, copies)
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
            f"{report.name!r} has other photos by these names, and keeps both: "
            f"{some(namesakes, 3)}. To keep only these files, import with --replace."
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
    """Return the import's origins, and the earlier ones whose photos it mostly repeats."""
    photo_at = {place.path: place.photo_id for place in imported}
    agreement: Counter[str | None] = Counter()
    for place in earlier:
        if place.path in photo_at:
            agreement[place.origin] += 1 if photo_at[place.path] == place.photo_id else -1
    repeated = {origin for origin, balance in agreement.items() if balance >= 0}
    return repeated | {place.origin for place in imported if place.origin}


def _new_versions(
    earlier: Sequence[Place],
    imported: Sequence[Place],
    kin: Collection[str | None],
    copies: Mapping[int, str],
) -> dict[Place, Place]:
    """Pair earlier photos with the imported ones that are their new versions.

    A name alone is no evidence, since every camera has an IMG_0001. A near-copy counts in the same
    folder, or in one that has moved or was uploaded. Any other picture counts only if it is new,
    takes the place of one photo alone, and its folder has not been filled anew.
    """
    namesakes = defaultdict(list)
    for place in imported:
        namesakes[PurePath(place.path).parent, place.name].append(place)
    found = {(place.photo_id, place.path) for place in imported}
    known = {(place.photo_id, place.path) for place in earlier}
    pairs = [
        (old, new)
        for old in earlier
        for new in namesakes[PurePath(old.path).parent, old.name]
        if (old.photo_id, old.path) not in found and new.photo_id != old.photo_id
    ]

    def is_in_place(old: Place, new: Place) -> bool:
        return bool(old.file and old.file == new.file) or (
            old.path == new.path and old.origin in kin
        )

    def has_moved(old: Place, new: Place) -> bool:
        return (
            old.origin in kin
            or old.origin is None
            or PurePath(old.origin).name == PurePath(new.origin or "").name
        ) and (_is_gone(old.file) or new.file is None)

    retouched = {
        old: new
        for old, new in pairs
        if copies[old.photo_id] == copies[new.photo_id]
        and (is_in_place(old, new) or has_moved(old, new))
    }
    changed = {old: new for old, new in pairs if old not in retouched and is_in_place(old, new)}
    refilled = _refilled_folders(earlier, imported, changed, retouched)
    rivals = Counter([*changed.values(), *retouched.values()])
    return retouched | {
        old: new
        for old, new in changed.items()
        if (new.photo_id, new.path) not in known and rivals[new] == 1 and old.origin not in refilled
    }


def _refilled_folders(
    earlier: Sequence[Place],
    imported: Sequence[Place],
    changed: Collection[Place],
    retouched: Collection[Place],
) -> set[str | None]:
    """Return the origins that hold other photos under the old names, as a reused memory card does.

    Several files have `changed` beyond recognition, and more than are still what they were.
    """
    found = {(place.photo_id, place.path) for place in imported}
    paths, changed_paths = ({place.path for place in places} for places in (imported, changed))
    counts = Counter(place.origin for place in changed)
    suspect = {origin for origin, count in counts.items() if count >= _LEAST_FOR_A_REFILL}
    kept = Counter(
        place.origin
        for place in earlier
        if place.origin in suspect
        and place.path not in changed_paths
        and (
            place in retouched
            or (place.photo_id, place.path) in found
            or (place.path not in paths and not _is_gone(place.file))
        )
    )
    return {origin for origin in suspect if counts[origin] > kept[origin]}


def _is_gone(path: str | None) -> bool:
    return not (path and exists(path))  # noqa: PTH110 - also false where it cannot be reached
