"""Where a stored photo and its masks are, before anything is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from db.connection import Cursor
from db.errors import WorkspaceError
from db.masks import MaskRecord, mask_records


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
