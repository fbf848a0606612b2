"""The videos among a data set's photos: those declared on import, and those that show."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from ....db.queries.audits import AuditedPhoto
from ...photos.sequences import find_videos, name_order

_SPLIT_FOLDER = re.compile(r"(?:^|(?<=/))(?:train(?:ing)?|val(?:id|idation)?|test(?:ing)?)/", re.I)


def declared_videos(photos: Sequence[AuditedPhoto]) -> list[list[int]]:
    """Return the photo ids of each sequence of ``import --group-by``, in the order of names."""
    frames = defaultdict(list)
    for row in name_order([PurePosixPath(photo.path).name for photo in photos]).tolist():
        if (photo := photos[row]).sequence is not None:
            frames[photo.sequence].append(photo.photo_id)
    return list(frames.values())


def undeclared_videos(photos: Sequence[AuditedPhoto]) -> list[list[int]]:
    """Return the photo ids, in order, of each video among the photos that have no sequence.

    A video may run on from one split's folder into another's, or each may number from 1 again.
    So both are tried, and two results may overlap.
    """
    free = sorted((photo for photo in photos if photo.sequence is None), key=lambda p: p.path)
    if not free:
        return []
    signatures = np.frombuffer(b"".join(p.signature for p in free), np.uint8).reshape(len(free), -1)
    paths = tuple(str(PurePosixPath(photo.path).with_suffix("")) for photo in free)
    namings = dict.fromkeys([tuple(_SPLIT_FOLDER.sub("", path) for path in paths), paths])
    videos = (rows for names in namings for rows in find_videos(names, signatures))
    return [list(ids) for ids in dict.fromkeys(tuple(free[r].photo_id for r in v) for v in videos)]
