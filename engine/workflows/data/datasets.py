"""Naming and removing data sets and photos, and erasing the files that only they needed."""

import re
import unicodedata
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain, count

from filelock import ReadWriteLock, Timeout

from ....db.files import delete_file
from ....db.queries import catalogue, members, removals
from ....db.queries.members import Place
from ....db.workspace import Workspace
from ...errors import InputError
from ...names import BEST, HUMAN
from ...photos.batch import folded
from ...text import printable
from ..jobs.job import Job

MAX_NAME_LENGTH = 100
_KEPT_FOR_LABELS = re.compile(r"labels( by .*(?<!\(imported\)))?")


def checked_name(name: str, kind: catalogue.Kind) -> str:
    """Return `name` tidied, unless a data set of that kind cannot have it."""
    name = " ".join(unicodedata.normalize("NFC", printable(name)).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"A name needs 1 to {MAX_NAME_LENGTH} characters.")
    if kind == "segmenter":
        from ...segmenters.table import SEGMENTERS

        if name.lower() in (*SEGMENTERS, HUMAN, BEST):
            raise InputError(f"{name!r} is the name of a built-in segmenter. Choose another.")
        if ":" in name:
            raise InputError("A segmenter's name cannot have a colon, which starts its settings.")
    return name


def check_not_for_labels(name: str) -> None:
    """Refuse, for any other data set, a name that the Label page gives to someone's labels."""
    if _KEPT_FOR_LABELS.fullmatch(name):
        raise InputError(f"The name {name!r} is kept for labels made in the dashboard.")


def free_name(wanted: str, taken: Container[str]) -> str:
    """Return a folder's name as that of a new data set, with (2), (3)... if it is taken.

    A name that the Label page would give to someone's labels gets ``(imported)`` after it.
    """
    wanted = checked_name(wanted[:MAX_NAME_LENGTH].strip() or "photos", "imported")
    if _KEPT_FOR_LABELS.fullmatch(wanted):
        wanted = f"{wanted[: MAX_NAME_LENGTH - 20]} (imported)"
    numbered = (f"{wanted} ({number})" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in taken)


def rename_dataset(workspace: Workspace, name: str, new_name: str) -> None:
    """Give a data set another name, unless a job that goes by its old one is waiting."""
    _refuse_during_jobs(workspace, runs_too=False)  # a run pins its photos by id
    with workspace.read() as cursor:
        dataset = catalogue.dataset_named(cursor, name)
    new_name = checked_name(new_name, dataset.kind)
    if dataset.kind != "labelled":
        check_not_for_labels(new_name)
    with workspace.write() as cursor:
        catalogue.set_name(cursor, dataset.dataset_id, new_name)


def remove_dataset(workspace: Workspace, name: str) -> int:
    """Remove a data set, erasing the pictures that only it used and all computed from them.

    Return how many of its photos stay because other data sets, or labels, use them. If this is
    interrupted, the data set is gone whole or not at all, and `finish_removals` erases the rest.
    """
    with removing(workspace), workspace.write() as cursor:
        unfinished = (name, None) in removals.pending_removals(cursor)
        if unfinished and name not in catalogue.datasets(cursor):
            return 0
        return removals.remove_dataset(cursor, catalogue.dataset_named(cursor, name))


def remove_photos(workspace: Workspace, name: str, photo_ids: Collection[int]) -> int:
    """Remove photos from the data set `name`, with their masks and earlier versions there.

    Return how many of them stay because other data sets, or labels, use them.
    """
    wanted = set(photo_ids)
    with removing(workspace), workspace.write() as cursor:
        dataset = catalogue.dataset_named(cursor, name)
        places = [p for p in members.places(cursor, dataset.dataset_id) if p.photo_id in wanted]
        return removals.remove_photos(cursor, dataset, places)


def find_photos(workspace: Workspace, name: str, wanted: Sequence[str]) -> dict[int, str]:
    """Return the path, by photo id, of the photo of a data set that each text stands for.

    A text is a path in the data set, a file's name with or without its extension, or ``id:N``.
    """
    with workspace.read() as cursor:
        places = members.places(cursor, catalogue.dataset_named(cursor, name).dataset_id)
    by_text: dict[str, list[Place]] = {}
    for place in places:
        texts = place.path, place.path.rpartition("/")[2], place.name, f"id:{place.photo_id}"
        for text in set(map(folded, texts)):
            by_text.setdefault(text, []).append(place)
    found: dict[int, str] = {}
    for text in wanted:
        fitting = by_text.get(folded(text.replace("\\", "/")), [])
        photos = {p.photo_id: p.path for p in [p for p in fitting if p.path == text] or fitting}
        if not photos:
            raise InputError(f"{name!r} has no photo called {text!r}.")
        if len(photos) > 1:
            choices = [f"{path} (id:{photo_id})" for photo_id, path in photos.items()]
            raise InputError(
                f"{text!r} fits several photos. Name one of: {', '.join(choices[:10])}."
            )
        found |= photos
    return found


def finish_removals(workspace: Workspace) -> None:
    """Erase what an interrupted removal left, unless the pictures are in use just now."""
    with workspace.read() as cursor:
        pending = removals.pending_removals(cursor)
    if pending:
        with suppress(Timeout), closing(_pictures_lock(workspace)) as lock, lock.write_lock(0):
            _erase_unused(workspace)


@contextmanager
def nothing_removed(workspace: Workspace) -> Iterator[None]:
    """Keep every data set and picture in place inside the block."""
    with closing(_pictures_lock(workspace)) as lock, lock.read_lock():
        yield


@contextmanager
def adding_pictures(workspace: Workspace) -> Iterator[None]:
    """Clear up after interrupted removals and imports, then act as `nothing_removed`."""
    finish_removals(workspace)
    with suppress(Timeout), closing(_pictures_lock(workspace)) as lock, lock.write_lock(0):
        for part in workspace.pictures.folder.glob(f"??/.{16 * '?'}.part"):
            delete_file(part)
    with nothing_removed(workspace):
        yield


@contextmanager
def removing(workspace: Workspace) -> Iterator[None]:
    """Keep all other work on pictures out of the block, and then erase what it removed."""
    _refuse_during_jobs(workspace, runs_too=True)
    try:
        with closing(_pictures_lock(workspace)) as lock, lock.write_lock(timeout=2):
            yield
            _erase_unused(workspace)
    except Timeout as error:
        raise InputError("An import, export or backup is under way. Wait for it first.") from error


def _refuse_during_jobs(workspace: Workspace, *, runs_too: bool) -> None:
    for folder in workspace.folder.glob("jobs/*"):
        counts = runs_too or not folder.name.startswith("run-")
        if counts and (job := Job(folder).state()) and job.active:
            raise InputError(f"{job.title} is under way. Wait for it, or cancel it, first.")


def _erase_unused(workspace: Workspace) -> None:
    """Delete every picture that no row needs, after all that was computed from it."""
    with workspace.write() as cursor:
        removals.forget_removed(cursor)
        in_use = removals.pictures_in_use(cursor)
    unused = [path for path in workspace.pictures.files() if path.name not in in_use]
    workspace.cache.forget(path.name for path in unused)
    for path in unused:
        delete_file(path)
    with workspace.write() as cursor:
        removals.clear_pending(cursor)


def _pictures_lock(workspace: Workspace) -> ReadWriteLock:
    return ReadWriteLock(workspace.folder / "pictures.lock", is_singleton=False)
