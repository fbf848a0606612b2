"""The stored photos and masks behind an audit's rows, as pictures."""

import numpy as np

from ....db.queries import audits
from ....db.queries.catalogue import photo_pictures
from ....db.queries.masks import mask_records
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...audit.suspects import GRID_WH
from ...figures.audit.panels import suspect_panels
from ...figures.explore.photos import Panel
from ...figures.overlays import scaled
from ...photos.read import decode_photo
from ..photo_sources import load_mask

_SIDE = 360


def photo_pixels(workspace: Workspace, photo_id: int) -> Pixels | None:
    """Return a small copy of a photo, or None if it has been erased."""
    with workspace.read() as cursor:
        key = photo_pictures(cursor, [photo_id]).get(photo_id)
    return scaled(decode_photo(workspace.pictures.get(key), key).pixels, _SIDE) if key else None


def mask_panels(workspace: Workspace, photo_id: int, mask_id: int) -> tuple[list[Panel], list[str]]:
    """Return a photo with its doubtful place marked, beside its mask; and the mask's classes."""
    with workspace.read() as cursor:
        record = mask_records(cursor, [mask_id])[mask_id]
        packed = audits.mask_details(cursor, [mask_id])[mask_id]["place"]
    pixels = photo_pixels(workspace, photo_id)
    if pixels is None or record.picture is None:
        return [Panel("Photo", "", None)], []
    mask, place = load_mask(workspace.pictures, record), np.zeros(GRID_WH[::-1], bool)
    if packed:
        place = np.unpackbits(np.frombuffer(packed, np.uint8)).reshape(place.shape) > 0
    shares = mask.shares()
    classes = sorted(filter(shares.__getitem__, shares), key=shares.__getitem__, reverse=True)
    return suspect_panels(pixels, mask, place), classes
