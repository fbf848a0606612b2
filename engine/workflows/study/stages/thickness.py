"""How thick each class is at the working size, from a few of its masks at their full size."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ....basis.working_size import suited_size, thickness
from ....masks.legend import YES
from ....photos.read import STORED_SIDE
from ...photo_work import PhotoWork
from ..settings import size_text
from ..study import Study

_PHOTOS_PER_CLASS = 15


def class_thicknesses(study: Study) -> pd.DataFrame:
    """Return each ``class`` with its median ``thickness`` and, if thin, a ``suggested_size``."""
    settings, wanted = study.settings, dict[int, list[str]]()
    for c, name in enumerate(settings.classes):
        # A thin class can vanish at the working size, so other photos make up the draw.
        masked = np.array([name in source.masks for source in study.sources])
        showing = study.some_photos(_PHOTOS_PER_CLASS, study.measured.in_sample[:, c])
        others = study.some_photos(_PHOTOS_PER_CLASS - len(showing), masked)
        for position in np.union1d(showing, others).tolist():
            wanted.setdefault(position, []).append(name)
    by_id = {study.sources[position].photo_id: names for position, names in wanted.items()}
    found = study.map_photos("Measuring masks", partial(_measure, by_id), np.array(list(wanted)))
    by_photo = pd.DataFrame(list(found), columns=list(settings.classes), dtype=float)
    medians = [column.dropna().median() for _, column in by_photo.items()]
    sizes = (suited_size(m, settings.size_wh, settings.grid_wh, STORED_SIDE) for m in medians)
    suggested = [size_text(size) if size else None for size in sizes]
    return pd.DataFrame(
        {"class": settings.classes, "thickness": medians, "suggested_size": suggested}
    )


def _measure(wanted: Mapping[int, Sequence[str]], photo: PhotoWork) -> dict[str, float]:
    records = {name: photo.source.masks[name] for name in wanted[photo.source.photo_id]}
    masks = {record: photo.full_mask(record) for record in set(records.values())}
    return {
        name: thickness(masks[record].truth(name) == YES, photo.size_wh)
        for name, record in records.items()
    }
