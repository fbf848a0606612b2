"""Finding runs of video frames from their masks alone, where there are no photos to compare.

Like masks are no evidence by themselves: all masks of lungs are alike, and so are all empty ones.
Frames of a video are far more like the next frame than like the other masks of the set.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from ..arrays import Bools, Floats, Ints

_ROWS, _COLUMNS = 18, 24
_REFERENCES = 32
_MOST_CHANGE = 0.15
_LEVEL = 1e-3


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
    order = np.array(sorted(range(count), key=lambda at: _natural(names[at])))
    ordered = sketches[order]

    def changes(step: int) -> Floats:
        return np.asarray((ordered != np.roll(ordered, -step, axis=0)).mean(axis=1))

    steps = np.unique(np.linspace(1, max(count - 1, 1), _REFERENCES).astype(int))
    others = np.array([changes(step) for step in steps])
    limits = np.minimum(np.median(others, axis=0) / 2, _MOST_CHANGE)
    marked: Bools = (ordered != ordered[:, :1]).any(axis=1)
    close = (others < limits) & marked
    links = close[0, :-1]
    if not links.any() or bdtrc(links.sum() - 1, marked.sum(), close[:, marked].mean()) > _LEVEL:
        return np.arange(count)
    return np.append(0, np.cumsum(~links))[np.argsort(order)]


def _natural(name: str) -> list[str | int]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))]
