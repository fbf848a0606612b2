"""Which photos of a truth count as one observation in the intervals."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...errors import InputError
from ...photos.copies import copy_groups
from ...photos.sequences import frame_groups
from ..data.grouping import sequence_of, sequence_pattern
from .inputs import GroundTruth


def grouped_by(truth: GroundTruth, pattern: str) -> GroundTruth:
    """Also put in one group the photos in whose names the regular expression finds the same."""
    compiled = sequence_pattern(pattern)
    sequences = [sequence_of(photo.name, compiled) for photo in truth.photos]
    if not any(sequences):
        raise InputError(f"--group-by {pattern!r} fits no photo, such as {truth.photos[0].name}.")
    groups = _joined(
        [photo.group for photo in truth.photos], [name or at for at, name in enumerate(sequences)]
    )
    photos = [replace(p, group=str(group)) for p, group in zip(truth.photos, groups, strict=True)]
    return replace(
        truth, photos=photos, group_by=None if truth.group_by == "masks" else truth.group_by
    )


def photo_groups(
    truth: GroundTruth, positions: Sequence[int], sketches: Mapping[int, bytes]
) -> Ints:
    """Number the groups of the photos at `positions`, joining those whose `sketches` are alike."""
    given = [truth.photos[at].group for at in positions]
    found: dict[int, int] = {}
    if sketched := [at for at in positions if sketches[at]]:
        rows = np.array([np.frombuffer(sketches[at], np.uint8) for at in sketched])
        paths = [truth.photos[at].path for at in sketched]
        labels = copy_groups(rows) if truth.group_by == "photos" else frame_groups(rows, paths)
        found = dict(zip(sketched, labels.tolist(), strict=True))
    return _joined(given, [found.get(at, -1 - at) for at in positions])


def _joined(first: Sequence[Hashable], second: Sequence[Hashable]) -> Ints:
    """Number the groups of items that are linked by sharing a label in `first` or in `second`."""
    starts, ends = (pd.factorize(np.array(labels, object))[0] for labels in (first, second))
    if ends.max() + 1 == len(ends):
        return starts
    from scipy.sparse import coo_array  # slow to import
    from scipy.sparse.csgraph import connected_components

    count = len(starts)
    graph = coo_array((np.ones(count), (starts, count + ends)), shape=(2 * count, 2 * count))
    return np.asarray(connected_components(graph, directed=False)[1][starts])
