"""Storing labels. Each labeller has a data set of their own, so imported masks stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....db.connection import Cursor
from ....db.queries import catalogue, masks
from ....db.queries.labelling import Subject, subject
from ....db.queries.masks import MaskRecord
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...errors import InputError
from ...masks.edits import Edit, blank_mask, edited, replacement
from ...masks.mask import Mask
from ...photos.read import decode_photo
from ..data.datasets import checked_name, nothing_removed
from ..photo_sources import load_mask, store_mask


@dataclass(frozen=True)
class Labeller:
    """One person's labels in a workspace. They are as large as the stored photos."""

    workspace: Workspace
    name: str

    @property
    def dataset(self) -> str:
        """The name of the data set that holds them."""
        return checked_name(f"labels by {self.name}" if self.name.strip() else "labels", "labelled")

    def open(self, photo_id: int) -> tuple[Subject, Pixels, Mask]:
        """Return a photo and its labels as they are now."""
        return self._open(photo_id)[:3]

    def apply(self, photo_id: int, edits: Sequence[Edit]) -> None:
        """Store the photo's labels after `edits`, as one new revision.

        If someone of the same name stores theirs meanwhile, the edits are made again on top.
        """
        with nothing_removed(self.workspace):
            while True:
                photo, _, mask, before = self._open(photo_id)
                for edit in edits:
                    mask = edited(mask, edit)
                new = store_mask(self.workspace.pictures, mask)
                with self.workspace.write() as cursor:
                    if self._current(cursor, photo_id) == before:
                        dataset_id = catalogue.ensure_dataset(cursor, self.dataset, "labelled")
                        member = (photo_id, f"{photo.dataset}/{photo.path}", photo.name)
                        if before is None:
                            catalogue.add_members(cursor, dataset_id, [member])
                        masks.add_masks(cursor, dataset_id, {photo_id: new})
                        return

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
        dataset = catalogue.datasets(cursor).get(self.dataset)
        mask_ids = masks.current_mask_ids(cursor, dataset.dataset_id, [photo_id]) if dataset else {}
        return next(iter(masks.mask_records(cursor, mask_ids.values()).values()), None)
