"""Measuring each correction method's error, on simulated casts or on wrong and right pairs."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from ....db.queries import corrections
from ....db.queries.catalogue import dataset_named
from ....db.queries.masks import winning_masks
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...correct.error import CASTS, method_errors
from ...correct.subjects import subjects_of
from ...correct.table import METHODS, Method
from ...correct.transparency import laid_on_black
from ...errors import InputError
from ...models.maps.model import PRESENT_SHARE
from ...photos.batch import find_photos, folded
from ...photos.colour import cast
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo, working_image
from ...runtime.progress import Progress, silent
from ...runtime.weights import WeightsUnavailableError
from ..jobs.cluster import open_workers
from ..photo_sources import PhotoSource
from ..photo_work import PhotoWork, map_photos

Row = dict[str, Any]
Methods = Mapping[str, Method]
Files = Mapping[str, Callable[[], bytes]]
"""What reads each file, by its name or relative path."""

_ASPECT_TOLERANCE = 0.02


class _Pair(NamedTuple):
    wrong_name: str
    wrong: bytes
    right_name: str
    right: bytes


def assess_simulated(
    workspace: Workspace,
    datasets: Sequence[str],
    most: int,
    jobs: int | None = None,
    progress: Progress = silent,
    warn: Callable[[str], object] = warnings.warn,
    *,
    scheduler: str | None = None,
) -> list[str]:
    """Take up to `most` photos as right, cast them, and store the errors. Return the problems.

    A photo's classes come from its masks, and from the built-in model where no mask looked.
    A method whose weights cannot be had is left out, and `warn` is told why.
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

    sources = [PhotoSource(photo["photo_id"], photo["picture"]) for photo in photos]
    arguments = photos, [marked[photo_id] for photo_id in chosen]
    measure = partial(_measure_casts, _usable_methods(progress, warn))
    with open_workers(jobs, scheduler) as (_, workers):
        outcomes = map_photos(workspace, workers, measure, sources, *arguments, batch_size=2)
        return _store(workspace, corrections.SIMULATED, outcomes, len(photos), progress)


def assess_pairs(
    workspace: Workspace,
    wrong: Files,
    right: Files,
    jobs: int | None = None,
    progress: Progress = silent,
    warn: Callable[[str], object] = warnings.warn,
    *,
    scheduler: str | None = None,
) -> list[str]:
    """Store the errors on photos that share a name, whatever its suffix. Return the problems."""
    partners: dict[str, list[str]] = {}
    for name in right:
        partners.setdefault(_key(name), []).append(name)

    def pair(name: str) -> _Pair | str:
        found = partners.get(_key(name), [])
        if len(found) != 1 and name not in found:
            return f"{name}: {len(found) or 'no'} right photos have this name"
        partner = name if name in found else found[0]
        try:
            return _Pair(name, wrong[name](), partner, right[partner]())
        except InputError as error:
            return str(error)

    measure = partial(_measure_pair, _usable_methods(progress, warn))
    with open_workers(jobs, scheduler) as (_, workers):
        outcomes = workers.map(measure, map(pair, wrong))
        return _store(workspace, corrections.PAIRS, outcomes, len(wrong), progress)


def files_in(folder: Path) -> Files:
    """Return the photos in a folder, by their paths inside it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    return {p.relative.as_posix(): partial(read_bytes, p.path) for p in find_photos([folder])}


def _usable_methods(progress: Progress, warn: Callable[[str], object]) -> Methods:
    usable = {}
    for name, method in METHODS.items():
        try:
            method.prepare(progress)
            usable[name] = method
        except WeightsUnavailableError as error:
            warn(f"The method {name} is left out. {error}")
    return usable


def _measure_casts(
    methods: Methods, photo: PhotoWork, about: Row, marked: Mapping[str, bool]
) -> list[Row] | str:
    """Return a photo's rows under each simulated cast, or what stopped that."""
    try:
        versions = {name: cast(photo.pixels, gains) for name, gains in CASTS.items()}
        rows = _rows(methods, about["photo"], versions, photo.pixels, marked)
    except InputError as error:
        return f"{about['photo']}: {error}"
    return [row | {"generated": about["generated"]} for row in rows]


def _measure_pair(methods: Methods, pair: _Pair | str) -> list[Row] | str:
    """Return a pair's rows, or what stopped that. A problem in place of the pair is passed on."""
    if isinstance(pair, str):
        return pair
    try:
        wrong = decode_photo(pair.wrong, f"{pair.wrong_name} (wrong)", white=None)
        right = decode_photo(pair.right, f"{pair.right_name} (right)", white=None)
    except InputError as error:
        return str(error)
    given, wanted = wrong.pixels, right.pixels
    if wrong.alpha is not None and right.alpha is not None:
        given, wanted = laid_on_black(given, wrong.alpha), laid_on_black(wanted, right.alpha)
    height, width = wanted.shape[:2]
    if abs(given.shape[1] * height / (given.shape[0] * width) - 1) > _ASPECT_TOLERANCE:
        return f"{pair.wrong_name}: the wrong and the right photo differ in shape"
    size_wh = min((width, height), (given.shape[1], given.shape[0]))
    given, wanted = (working_image(pixels, size_wh) for pixels in (given, wanted))
    return _rows(methods, pair.wrong_name, {"given": given}, wanted, {})


def _store(
    workspace: Workspace,
    source: str,
    outcomes: Iterable[list[Row] | str],
    total: int,
    progress: Progress,
) -> list[str]:
    """Replace the stored errors of `source` by the rows among `outcomes`. Return the problems."""
    rows, problems = [], []
    for number, outcome in enumerate(outcomes, 1):
        if isinstance(outcome, str):
            problems.append(outcome)
        else:
            rows += [row | {"number": number} for row in outcome]
        progress("Measuring corrections", number, total)
    if not rows:
        raise InputError(" ".join(["Nothing could be measured.", *problems[:1]]))
    with workspace.write() as cursor:
        corrections.replace_errors(cursor, source, pd.DataFrame(rows))
    return problems


def _rows(
    methods: Methods,
    photo: str,
    versions: Mapping[str, Pixels],
    right: Pixels,
    marked: Mapping[str, bool],
) -> list[Row]:
    verdicts = dict.fromkeys(subjects_of(right).names, True) | dict(marked)
    shared = {"photo": photo, "generated": False, "classes": sorted(filter(verdicts.get, verdicts))}
    return [
        shared | {"cast_name": name, "method": method, "error": error}
        for name, wrong in versions.items()
        for method, error in method_errors(wrong, right, methods).items()
    ]


def _key(name: str) -> str:
    return folded(str(PurePosixPath(name).with_suffix("")))
