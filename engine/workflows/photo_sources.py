"""Where a stored photo and its masks are, and how masks are stored and read back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ...db.connection import Cursor
from ...db.errors import WorkspaceError
from ...db.files import PictureBatch, Pictures
from ...db.queries.masks import MaskRecord, NewMask, mask_records
from ..masks.encoding import decode_legend, decode_values, encode_legend
from ..masks.mask import Mask

_legend = lru_cache(maxsize=64)(decode_legend)


@dataclass(frozen=True)
class PhotoSource:
    """Where a photo is stored, with its mask for each class and each imported segmenter's map."""

    photo_id: int
    picture: str
    masks: Mapping[str, MaskRecord] = field(default_factory=dict)
    maps: Mapping[str, MaskRecord] = field(default_factory=dict)

    @property
    def pictures(self) -> set[str]:
        """The keys of everything that it reads."""
        keys = [self.picture, *(r.picture for r in (*self.masks.values(), *self.maps.values()))]
        if not all(keys):
            raise WorkspaceError("This photo or its mask was erased with its data set.")
        return set(map(str, keys))


def photo_sources(
    cursor: Cursor,
    pictures: Mapping[int, str | None],
    masks: Iterable[tuple[int, str, int]],
    maps: Iterable[tuple[int, str, int]] = (),
) -> list[PhotoSource]:
    """Gather the sources of `pictures`, which maps photo ids to keys, in its order.

    `masks` has rows of (photo id, class, mask id), and `maps` of (photo id, segmenter, mask id).
    """

    def by_photo(rows: Iterable[tuple[int, str, int]]) -> dict[int, dict[str, MaskRecord]]:
        wanted = sorted(row for row in rows if row[0] in pictures)
        records = mask_records(cursor, (mask_id for _, _, mask_id in wanted))
        found: dict[int, dict[str, MaskRecord]] = {photo_id: {} for photo_id in pictures}
        for photo_id, name, mask_id in wanted:
            found[photo_id][name] = records[mask_id]
        return found

    masks_of, maps_of = by_photo(masks), by_photo(maps)
    return [
        PhotoSource(photo_id, picture or "", masks_of[photo_id], maps_of[photo_id])
        for photo_id, picture in pictures.items()
    ]


def store_mask(pictures: Pictures | PictureBatch, mask: Mask) -> NewMask:
    """Write the values of `mask`, and return what `db.masks.add_masks` takes."""
    picture = pictures.put(mask.encoded())
    record = MaskRecord(picture, encode_legend(mask.legend), tuple(sorted(mask.looked_for)))
    return NewMask(record, mask.shares())


def load_mask(pictures: Pictures, record: MaskRecord) -> Mask:
    """Return the mask of `record`, at full size."""
    if record.picture is None:
        raise WorkspaceError("This mask was erased when its data set was removed.")
    return mask_of(record, pictures.get(record.picture))


def mask_of(record: MaskRecord, data: bytes) -> Mask:
    """Return the mask that has the legend of `record` and the encoded values `data`."""
    return Mask(decode_values(data), _legend(record.legend), frozenset(record.looked_for))
