"""Noticing video frames that nobody declared, from the photos or else from their masks alone.

Likeness is no evidence by itself: all masks of lungs are alike, and so are all empty ones. Frames
of a video are far more like the next file by name than like the rest, more often than by chance.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from ..arrays import Bools, Floats, Ints
from .copies import Signatures, layouts, outlines

_DIGITS = re.compile("([0-9]+)")

_ROWS, _COLUMNS = 18, 24
_MASK_REFERENCES, _MASK_LEVEL = 32, 0.001
_MOST_CHANGE = 0.15

_PHOTO_REFERENCES, _PHOTO_LEVEL = 256, 0.003
_LEAST_REFERENCES, _LEAST_FRAMES = 8, 3
_NEARBY = 3  # frames; these are no reference for each other
_CLOSER_SHARE = 0.02


def name_order(names: Sequence[str]) -> Ints:
    """Return the rows of `names` in order, with their numbers by value: 9 comes before 10."""
    keys = [
        [int(part) if at % 2 else part for at, part in enumerate(_DIGITS.split(name))]
        for name in names
    ]
    return np.array(sorted(range(len(names)), key=keys.__getitem__), int)


def mask_sketch(values: NDArray[np.int32]) -> bytes:
    """Return a byte for each of 432 evenly spread pixels of a mask, shape (height, width)."""
    rows, columns = (
        (2 * np.arange(count) + 1) * side // (2 * count)
        for count, side in zip((_ROWS, _COLUMNS), values.shape, strict=True)
    )
    sampled: Ints = values[rows[:, None], columns].astype(np.int64) % 251
    return sampled.astype(np.uint8).tobytes()


def frame_groups(sketches: NDArray[np.uint8], names: Sequence[str]) -> Ints:
    """Group the masks that follow one another by name, and hardly change.

    Two neighbours are linked if they differ on under 15% of the frame, and on under half as much
    as the first differs from most masks. The links count only if there are more of them than
    chance gives, by a binomial test.

    Parameters
    ----------
    sketches : (masks, 432) ndarray of uint8
        One `mask_sketch` in each row.
    names : sequence of str
        The masks' names, whose numbers are ordered by value.

    Returns
    -------
    (masks,) ndarray of int
        A label for each mask's group.
    """
    count = len(names)
    order = name_order(names)
    ordered = sketches[order]

    def changes(step: int) -> Floats:
        return np.asarray((ordered != np.roll(ordered, -step, axis=0)).mean(axis=1))

    steps = np.unique(np.linspace(1, max(count - 1, 1), _MASK_REFERENCES).astype(int))
    others = np.array([changes(step) for step in steps])
    limits = np.minimum(np.median(others, axis=0) / 2, _MOST_CHANGE)
    marked: Bools = (ordered != ordered[:, :1]).any(axis=1)
    close = (others < limits) & marked
    links = close[0, :-1]
    if not links.any() or not _beyond_chance(
        links.sum(), marked.sum(), close[:, marked].mean(), _MASK_LEVEL
    ):
        return np.arange(count)
    return np.append(0, np.cumsum(~links))[np.argsort(order)]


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
    for row in name_order(names).tolist():
        if len(parts := _DIGITS.split(names[row])) > 1:
            numbered[*parts[:-2], parts[-1]].append(row)
    series = [np.array(rows) for rows in numbered.values() if len(rows) >= _LEAST_FRAMES]
    if not series:
        return []
    references = np.unique(np.linspace(0, len(names) - 1, _PHOTO_REFERENCES).astype(int))
    looks = layouts(signatures), outlines(signatures)
    # Among few photos, the next file is often the closest by luck.
    luck = min(len(looks) * (_CLOSER_SHARE + 1 / len(references)), 1)
    videos = []
    for rows in series:
        steps = np.any([_follows(look, rows, references) for look in looks], axis=0)
        if steps.mean() > 0.5 and _beyond_chance(steps.sum(), len(steps), luck, _PHOTO_LEVEL):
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


def _beyond_chance(links: int, tries: int, chance: float, level: float) -> bool:
    """A one-sided binomial test of so many `links` between neighbours."""
    return bool(bdtrc(links - 1, tries, chance) <= level)
