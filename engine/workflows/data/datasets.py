"""Naming and removing data sets."""

import unicodedata
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from itertools import chain, count

from filelock import ReadWriteLock, Timeout

from ....db.queries import catalogue
from ....db.workspace import Workspace
from ...errors import InputError
from ...names import BEST, HUMAN
from ...text import printable
from ..jobs.job import Job

MAX_NAME_LENGTH = 100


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


def free_name(wanted: str, taken: Container[str]) -> str:
    """Return a folder's name as that of a new data set, with (2), (3)... if it is taken."""
    wanted = checked_name(wanted[:MAX_NAME_LENGTH].strip() or "photos", "imported")
    numbered = (f"{wanted} ({number})" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in taken)


def rename_dataset(workspace: Workspace, name: str, new_name: str) -> None:
    """Give a data set another name."""
    with workspace.read() as cursor:
        dataset = catalogue.dataset_named(cursor, name)
    new_name = checked_name(new_name, dataset.kind)
    with workspace.write() as cursor:
        catalogue.set_name(cursor, dataset.dataset_id, new_name)


def remove_dataset(workspace: Workspace, name: str) -> int:
    """Remove a data set, erasing the pictures that only it used and all computed from them.

    Return how many of its photos stay because other data sets, or labels, use them. If this is
    interrupted, the next removal finishes the erasing.
    """
    for folder in workspace.folder.glob("jobs/*"):
        if (job := Job(folder).state()) and job.active:
            raise InputError(f"{job.title} is under way. Wait for it, or cancel it, first.")
    try:
        with closing(_pictures_lock(workspace)) as lock, lock.write_lock(timeout=2):
            with workspace.write() as cursor:
                dataset_id = catalogue.dataset_named(cursor, name).dataset_id
                kept = catalogue.mark_removed(cursor, dataset_id)
                unused = catalogue.unused_pictures(cursor)
            workspace.cache.forget(unused)
            for picture in unused:
                workspace.pictures.path(picture).unlink(missing_ok=True)
            with workspace.write() as cursor:
                catalogue.forget_removed(cursor)
    except Timeout as error:
        raise InputError("An import, export or backup is under way. Wait for it first.") from error
    return kept


@contextmanager
def nothing_removed(workspace: Workspace) -> Iterator[None]:
    """Keep every data set and picture in place meanwhile."""
    with closing(_pictures_lock(workspace)) as lock, lock.read_lock():
        yield


def _pictures_lock(workspace: Workspace) -> ReadWriteLock:
    return ReadWriteLock(workspace.folder / "pictures.lock", is_singleton=False)
