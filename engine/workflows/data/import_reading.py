"""The work of an import on each photo: decoding it and its masks. It writes nothing."""

import hashlib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ....db.cache import Key
from ....db.files import PictureBatch, Pictures
from ....db.queries.catalogue import NewPhoto, PhotoRecord
from ....db.queries.masks import NewMask
from ...errors import InputError
from ...formats.sidecar import fingerprint
from ...photos.cicp import Cicp, read_cicp
from ...photos.copies import signature
from ...photos.depth import FULL_WHITE
from ...photos.read import decode_photo
from ..photo_sources import store_mask
from ..photo_work import working_entries
from .import_sources import Item


@dataclass(frozen=True)
class Read:
    """An item, decoded. `photo` is None where the workspace had it.

    `is_echo` marks an export's unchanged copy of a mask that the data set has, or once had.
    """

    item: Item
    digest: str
    photo: NewPhoto | None = None
    mask: NewMask | None = None
    segmentations: Sequence[NewMask] = ()
    to_cache: Mapping[Key, bytes] = field(default_factory=dict)
    is_echo: bool = False

    @property
    def is_annotated(self) -> bool:
        """Whether the item came with a mask or segmentations."""
        return bool(self.mask or self.segmentations or self.is_echo)


@dataclass(frozen=True)
class Reader:
    """Reads items. `deep` has the paths of the 16-bit photos."""

    pictures: Pictures
    known: Mapping[str, PhotoRecord]
    exported_from_here: frozenset[tuple[str, str]]
    white_level: int | None
    deep: Container[str]

    def __call__(self, items: Sequence[Item]) -> tuple[list[Read | str], PictureBatch]:
        """Return each item's `Read`, or why it cannot be used; and the pictures to store."""
        results: list[Read | str] = []
        batch = PictureBatch()
        for item in items:
            try:
                results.append(self._read(item, batch))
            except InputError as error:
                results.append(str(error))
        return results, batch

    def only_for(self, items: Sequence[Item]) -> "Reader":
        """Return a reader that knows no more than `items` need, to go with them to a process."""
        digests = map(Item.digest, items if self.known else ())
        noted = ((item.note.digest, item.note.revision) for item in items if item.note)
        return replace(
            self,
            known={digest: self.known[digest] for digest in digests if digest in self.known},
            exported_from_here=self.exported_from_here.intersection(noted),
            deep={item.relative for item in items if item.relative in self.deep},
        )

    def _read(self, item: Item, batch: PictureBatch) -> Read:
        data, note = item.entry.read_bytes(), item.note
        file_digest = hashlib.sha256(data).hexdigest()
        digest = note.identity(file_digest) if note else file_digest
        is_copy = digest != file_digest
        white_level = self.white_level if item.relative in self.deep else None
        record = self.known.get(digest)
        is_stored = (
            record is not None
            and self.pictures.path(record.picture).exists()
            and (is_copy or (not record.from_export and record.white_level == white_level))
        )
        photo = None
        has_code_points = read_cicp(data) not in (None, Cicp())  # which release 1.0.0 ignored
        if not is_stored or is_copy or has_code_points:  # masks fit a copy, not its original
            photo = decode_photo(data, str(item.entry.path), white=white_level or FULL_WHITE)
            if is_stored and record and not is_copy:
                is_stored = hashlib.sha256(photo.stored).hexdigest() == record.picture
        frame = photo or self.known[digest]
        mask, segmentations = item.read_mask(frame), item.read_segmentations(frame)
        if (
            note
            and (digest, note.revision) in self.exported_from_here
            and note.fingerprint == fingerprint([mask] if mask else segmentations)
        ):
            return Read(item, digest, is_echo=True)
        new_mask = store_mask(batch, mask) if mask else None
        drawn = [replace(store_mask(batch, each), shares={}) for each in segmentations]
        if is_stored or not photo:
            return Read(item, digest, None, new_mask, drawn)
        picture = batch.put(photo.stored)
        new_photo = NewPhoto(
            digest, picture, *photo.size_wh, photo.orientation, signature(photo.pixels),
            white_level, from_export=is_copy,
        )  # fmt: skip
        decoded = {new_mask.record: mask} if mask and new_mask else {}
        to_cache = working_entries(picture, photo.pixels, decoded)
        return Read(item, digest, new_photo, new_mask, drawn, to_cache)
