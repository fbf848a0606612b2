"""Noticing video frames that nobody declared: numbered files, each most like the next."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtrc

from ..arrays import Bools, Floats, Ints
from ..photos.copies import Signatures, layouts, outlines

_FRAME_NUMBER = re.compile(r"(.*?)([0-9]{1,18})([^0-9]*)", re.DOTALL)
_REFERENCES, _LEAST_REFERENCES = 256, 8
_NEARBY = 3  # frames; these are no reference for each other
_CLOSER_SHARE = 0.02
_LEAST_FRAMES = 3
_MOST_LUCK = 0.003


def find_videos(names: Sequence[str], signatures: Signatures) -> list[Ints]:
    """Find the series of files that are frames of one video.

    Names that differ only in their last number form a series. It is a video if most of its frames
    are closer to the next one than to 98% of the other photos, in colour layout or in outline.
    A camera's numbered photos of different things are not.

    Parameters
    ----------
    names
        The files' stems.
    signatures : uint8, shape (photos, 1072)
        From `copies.signature`.

    Returns
    -------
    list of ndarray of int
        For each video, its rows in the order of its frames.
    """
    numbered = defaultdict(list)
    for row, name in enumerate(names):
        if parts := _FRAME_NUMBER.fullmatch(name):
            numbered[parts[1], parts[3]].append((int(parts[2]), row))
    series = [np.array(sorted(frames))[:, 1] for _, frames in sorted(numbered.items())]
    series = [rows for rows in series if len(rows) >= _LEAST_FRAMES]
    if not series:
        return []
    references = np.unique(np.linspace(0, len(names) - 1, _REFERENCES).astype(int))
    looks = layouts(signatures), outlines(signatures)
    # Among few photos, the next file is often the closest by luck.
    luck = min(len(looks) * (_CLOSER_SHARE + 1 / len(references)), 1)
    videos = []
    for rows in series:
        steps = np.any([_follows(look, rows, references) for look in looks], axis=0)
        if steps.mean() > 0.5 and bdtrc(steps.sum() - 1, len(steps), luck) < _MOST_LUCK:
            videos.append(rows)
    return videos


def _follows(looks: Floats, rows: Ints, references: Ints) -> Bools:
    """Say for each frame but the last whether almost no reference is as close as the next one."""
    frames, others = looks[rows[:-1]].astype(float), looks[references].astype(float)
    steps = ((frames - looks[rows[1:]]) ** 2).sum(axis=1)
    distances = (frames**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * frames @ others.T
    position_of = {row: position for position, row in enumerate(rows.tolist())}
    positions = np.array([position_of.get(row, -2 * _NEARBY) for row in references.tolist()])
    far = np.abs(np.arange(len(frames))[:, None] - positions) > _NEARBY
    closer, compared = (far & (distances <= steps[:, None] + 1e-6)).sum(axis=1), far.sum(axis=1)
    return np.asarray((compared >= _LEAST_REFERENCES) & (closer <= _CLOSER_SHARE * compared))
