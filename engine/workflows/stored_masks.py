"""Masks on their way into a workspace's pictures, and back."""

from functools import lru_cache

from db.errors import WorkspaceError
from db.masks import MaskRecord, NewMask
from db.pictures import Pictures
from engine.masks.encoding import decode_legend, decode_values, encode_legend, encode_values
from engine.masks.mask import Mask

_legend = lru_cache(maxsize=64)(decode_legend)


def store_mask(pictures: Pictures, mask: Mask) -> NewMask:
    """Write the values of `mask`, and return what `db.masks.add_masks` takes."""
    picture = pictures.put(encode_values(mask.values))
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
