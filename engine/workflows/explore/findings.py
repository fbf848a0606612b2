"""A finished run's results and photos, ready to be shown."""

from collections.abc import Collection
from dataclasses import dataclass, fields

import pandas as pd

from ....db.connection import Cursor
from ....db.files import Pictures
from ....db.queries.masks import MaskRecord, mask_records
from ....db.queries.results import extreme_photos, view
from ....db.queries.runs import finished_run
from ...figures.overlays import mask_overlay, scaled
from ...figures.study.results import Results
from ...names import GENERAL, NORMAL
from ...photos.read import decode_photo
from ...photos.write import encode_jpeg
from ..photo_sources import load_mask
from ..study.left_out import left_out
from ..study.naming import labelled
from ..study.settings import settings_of

_PHOTOS_AT_EACH_END = 5
_THUMBNAIL_SIDE = 260


def load_results(cursor: Cursor, run_id: int) -> Results:
    """Read the tables of a finished run, with its segmenters under their short names."""
    run = finished_run(cursor, run_id)
    settings = settings_of(run)
    names = [field.name for field in fields(Results) if field.type is pd.DataFrame]
    tables = {
        name: labelled(view(cursor, name, run_id).drop(columns="run_id"), settings)
        for name in names
    }
    version = f"{run_id} {run.created} {settings.labels} {settings.analyses}"
    return Results(
        version, settings.grid_wh, **tables, labels=settings.labels, left_out=left_out(run)
    )


@dataclass(frozen=True)
class MaskedPhoto:
    """A stored photo, and the mask that a run read for one of its classes."""

    name: str
    picture: str
    class_name: str
    mask: MaskRecord

    def jpeg(self, pictures: Pictures, classes: Collection[str] = ()) -> bytes:
        """Draw the photo small, tinting the class in its colour among `classes`, unless erased."""
        pixels = scaled(decode_photo(pictures.get(self.picture), self.name).pixels, _THUMBNAIL_SIDE)
        if self.mask.picture:
            mask = load_mask(pictures, self.mask)
            pixels = mask_overlay(pixels, mask, [self.class_name], classes)
        return encode_jpeg(pixels, 88)


def masked_photos(cursor: Cursor, rows: pd.DataFrame) -> list[MaskedPhoto]:
    """Return the photos of `rows`, except those that have been erased."""
    masks = mask_records(cursor, rows["mask_id"].tolist())
    columns = rows[["photo", "picture", "class", "mask_id"]].dropna()
    return [MaskedPhoto(name, key, of, masks[mask]) for name, key, of, mask in columns.to_numpy()]


def eigenregion_ends(
    cursor: Cursor, run_id: int, class_name: str, vector: list[float]
) -> dict[str, list[MaskedPhoto]]:
    """Return the photos whose masks lie furthest towards each end of an eigenregion."""
    studied = None if class_name in (GENERAL, NORMAL) else class_name
    rows = extreme_photos(cursor, run_id, studied, vector, _PHOTOS_AT_EACH_END)
    return {
        "Most in the blue cells, least in the orange": masked_photos(
            cursor, rows[rows["side"] == "high"]
        ),
        "Least in the blue cells, most in the orange": masked_photos(
            cursor, rows[rows["side"] == "low"]
        ),
    }
