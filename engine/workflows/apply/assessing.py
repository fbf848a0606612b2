"""Measuring each correction method's error, on simulated casts or on wrong and right pairs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import pandas as pd

from ....db.queries import corrections
from ....db.queries.catalogue import dataset_named
from ....db.queries.masks import winning_masks
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...correct.auto.content import content_of
from ...correct.error import CASTS, method_errors
from ...errors import InputError
from ...models.maps.model import PRESENT_SHARE
from ...photos.batch import find_photos, folded
from ...photos.colour import cast
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo, working_image
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads

Item = TypeVar("Item")
Row = dict[str, Any]
Files = Mapping[str, Callable[[], bytes]]
"""What reads each file, by its name or relative path."""

_ASPECT_TOLERANCE = 0.02


def assess_simulated(
    workspace: Workspace,
    datasets: Sequence[str],
    most: int,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Take up to `most` photos as right, cast them, and store the errors. Return the problems.

    A photo's classes come from its masks, and from the built-in model where no mask looked.
    """
    with workspace.read() as cursor:
        ids = [dataset_named(cursor, name).dataset_id for name in datasets]
        photos = corrections.sample_photos(cursor, ids, most)
        chosen = [photo["photo_id"] for photo in photos]
        masks = winning_masks(cursor, corrections.marked_classes(cursor), None, chosen)
    if not photos:
        raise InputError("The workspace has no photos. Import some, or give --wrong and --right.")
    masks["present"] = masks["share"] >= PRESENT_SHARE
    known = masks[masks["looked"] | masks["present"]]
    marked: dict[int, dict[str, bool]] = {photo_id: {} for photo_id in chosen}
    for photo_id, name, present in known[["photo_id", "class", "present"]].to_numpy():
        marked[photo_id][name] = present

    def measure(photo: Row) -> list[Row]:
        right = decode_photo(workspace.pictures.get(photo["picture"]), photo["photo"]).pixels
        versions = {name: cast(right, gains) for name, gains in CASTS.items()}
        rows = _rows(photo["photo"], versions, right, marked[photo["photo_id"]])
        return [row | {"generated": photo["generated"]} for row in rows]

    return _assess(workspace, corrections.SIMULATED, measure, photos, jobs, progress)


def assess_pairs(
    workspace: Workspace,
    wrong: Files,
    right: Files,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Store the errors on photos that share a name, whatever its suffix. Return the problems."""
    partners: dict[str, list[str]] = {}
    for name in right:
        partners.setdefault(_key(name), []).append(name)

    def measure(name: str) -> list[Row]:
        found = partners.get(_key(name), [])
        if len(found) != 1 and name not in found:
            raise InputError(f"{name}: {len(found) or 'no'} right photos have this name")
        partner = name if name in found else found[0]
        given = decode_photo(wrong[name](), f"{name} (wrong)").pixels
        wanted = decode_photo(right[partner](), f"{partner} (right)").pixels
        height, width = wanted.shape[:2]
        if abs(given.shape[1] * height / (given.shape[0] * width) - 1) > _ASPECT_TOLERANCE:
            raise InputError(f"{name}: the wrong and the right photo differ in shape")
        size_wh = min((width, height), (given.shape[1], given.shape[0]))
        given, wanted = (working_image(pixels, size_wh) for pixels in (given, wanted))
        return _rows(name, {"given": given}, wanted, {})

    return _assess(workspace, corrections.PAIRS, measure, list(wrong), jobs, progress)


def files_in(folder: Path) -> Files:
    """Return the photos in a folder, by their paths inside it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    return {p.relative.as_posix(): partial(read_bytes, p.path) for p in find_photos([folder])}


def _assess(
    workspace: Workspace,
    source: str,
    measure: Callable[[Item], list[Row]],
    items: Sequence[Item],
    jobs: int | None,
    progress: Progress,
) -> list[str]:
    def attempt(item: Item) -> list[Row] | str:
        try:
            return measure(item)
        except InputError as error:
            return str(error)

    rows, problems = [], []
    with threads(jobs) as workers:
        for number, outcome in enumerate(workers.map(attempt, items), 1):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                rows += [row | {"number": number} for row in outcome]
            progress("Measuring corrections", number, len(items))
    if not rows:
        raise InputError(f"Nothing could be measured. {problems[0]}")
    with workspace.write() as cursor:
        corrections.replace_errors(cursor, source, pd.DataFrame(rows))
    return problems


def _rows(
    photo: str, versions: Mapping[str, Pixels], right: Pixels, marked: Mapping[str, bool]
) -> list[Row]:
    verdicts = dict.fromkeys(content_of(right).names, True) | dict(marked)
    shared = {"photo": photo, "generated": False, "classes": sorted(filter(verdicts.get, verdicts))}
    return [
        shared | {"cast_name": name, "method": method, "error": error}
        for name, wrong in versions.items()
        for method, error in method_errors(wrong, right).items()
    ]


def _key(name: str) -> str:
    return folded(str(PurePosixPath(name).with_suffix("")))
