"""Storing labels. Each labeller has a data set of their own, so imported masks stay as they are."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, count

from ....db.connection import Cursor
from ....db.queries import catalogue, masks
from ....db.queries.labelling import Subject, labeller_record, set_labeller_record, subject
from ....db.queries.masks import MaskRecord
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...errors import InputError
from ...masks.edits import Edit, blank_mask, edited, replacement
from ...masks.mask import Mask
from ...photos.read import decode_photo
from ...text import printable
from ..data.datasets import nothing_removed
from ..photo_sources import load_mask, store_mask

MAX_NAME_LENGTH = 80


class Labeller:
    """One person's labels in a workspace, at the size of the stored photos.

    They are in a data set that is found by its id, so it can be renamed. It is made at the first
    edit, as ``labels by NAME``.

    Parameters
    ----------
    workspace : Workspace
    name : str
        The person's name, or nothing. Spaces around it and between its words do not count.
    """

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace = workspace
        self.name = " ".join(unicodedata.normalize("NFC", printable(name)).split())

    def open(self, photo_id: int) -> tuple[Subject, Pixels, Mask]:
        """Return a photo, its (height, width, 3) uint8 pixels, and its labels as they are now."""
        return self._open(photo_id)[:3]

    def apply(self, photo_id: int, edits: Sequence[Edit], *, keep_finished: bool = False) -> None:
        """Store the photo's labels after `edits`, as one new revision.

        If someone of the same name stores theirs meanwhile, the edits are made again on top.

        Parameters
        ----------
        photo_id : int
        edits : sequence of Edit
            At the size of the stored photo.
        keep_finished : bool
            Refuse edits that change the mask of a class that is finished on this photo. Answers
            about a segmenter's regions must not: the mask would then favour that segmenter.
        """
        with nothing_removed(self.workspace):
            while True:
                photo, _, before, revision = self._open(photo_id)
                after = reduce(edited, edits, before)
                if keep_finished:
                    _check_finished_kept(before, after)
                new = store_mask(self.workspace.pictures, after)
                with self.workspace.write() as cursor:
                    if self._current(cursor, photo_id) == revision:
                        dataset_id = self._ensure_dataset(cursor)
                        member = (photo_id, f"{photo.dataset}/{photo.path}", photo.name)
                        if revision is None:
                            catalogue.add_members(cursor, dataset_id, [member])
                        masks.add_masks(cursor, dataset_id, {photo_id: new})
                        return

    def keep_classes(self, classes: Sequence[str]) -> None:
        """Note the classes that this labeller is looking for, for their next visit."""
        with self.workspace.write() as cursor:
            record = replace(labeller_record(cursor, self.name), classes=list(classes))
            set_labeller_record(cursor, self.name, record)

    def restore(self, photo_id: int, mask_id: int) -> None:
        """Make an earlier revision, by anyone, this labeller's latest."""
        with self.workspace.read() as cursor:
            record = masks.mask_records(cursor, [mask_id])[mask_id]
        earlier = load_mask(self.workspace.pictures, record)
        self.apply(photo_id, [replacement(earlier, self.open(photo_id)[2])])

    def _open(self, photo_id: int) -> tuple[Subject, Pixels, Mask, MaskRecord | None]:
        with self.workspace.read() as cursor:
            photo, record = subject(cursor, photo_id), self._current(cursor, photo_id)
        if photo is None:
            raise InputError(f"Photo {photo_id} is not in the workspace. It may have been removed.")
        pixels = decode_photo(self.workspace.pictures.get(photo.picture), photo.name).pixels
        if record is None:
            return photo, pixels, blank_mask((pixels.shape[1], pixels.shape[0])), None
        return photo, pixels, load_mask(self.workspace.pictures, record), record

    def _current(self, cursor: Cursor, photo_id: int) -> MaskRecord | None:
        dataset_id = labeller_record(cursor, self.name).dataset_id
        mask_ids = masks.current_mask_ids(cursor, dataset_id, [photo_id]) if dataset_id else {}
        return next(iter(masks.mask_records(cursor, mask_ids.values()).values()), None)

    def _ensure_dataset(self, cursor: Cursor) -> int:
        record = labeller_record(cursor, self.name)
        if record.dataset_id is not None:
            return record.dataset_id
        wanted = f"labels by {self.name[:MAX_NAME_LENGTH].strip()}" if self.name else "labels"
        taken = catalogue.datasets(cursor)
        names = chain([wanted], (f"{wanted} ({number})" for number in count(2)))
        free = next(name for name in names if name not in taken)
        dataset_id = catalogue.ensure_dataset(cursor, free, "labelled")
        set_labeller_record(cursor, self.name, replace(record, dataset_id=dataset_id))
        return dataset_id


def _check_finished_kept(before: Mask, after: Mask) -> None:
    for name in sorted(before.looked_for):
        if (before.truth(name) != after.truth(name)).any():
            raise InputError(f"This photo's mask of {name} is finished. Change it under Paint.")
