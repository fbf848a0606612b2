"""The features of a photo's regions: colour, texture and area."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Pixels, Regions
from engine.features.colour import COLOUR_FEATURES, colour_features
from engine.features.texture import (
    COOCCURRENCE_FEATURES,
    cooccurrence_features,
    fourier_amplitudes,
)
from engine.kernels import kernel
from engine.photos.colour import lab_planes

FEATURE_NAMES = (*COLOUR_FEATURES, "fourier_amplitude", *COOCCURRENCE_FEATURES, "area")
TABLE_2_FEATURES = (*COLOUR_FEATURES[:12], *COOCCURRENCE_FEATURES)
"""The 19 features behind Table 2 of the 2009 paper."""
FEATURES_VERSION = 1
"""Goes up whenever the same regions would get other features, so that cached ones are dropped."""


def region_features(working: Pixels, regions: Regions) -> NDArray[np.float32]:
    """Return a row of `FEATURE_NAMES` for each region. All are finite, even for one pixel."""
    if regions.shape != working.shape[:2]:
        raise ValueError(f"regions of shape {regions.shape} do not fit a {working.shape} image")
    regions = regions.astype(np.int32, copy=False)
    lab = lab_planes(working)
    order, starts = sort_by_region(regions)
    return np.column_stack(
        [
            colour_features(working.reshape(-1, 3), lab.reshape(3, -1), order, starts),
            fourier_amplitudes(lab[0], order, starts),
            cooccurrence_features(lab[0], regions, order, starts),
            (starts[1:] - starts[:-1]).astype(np.float32) / regions.size,
        ]
    )


@kernel
def sort_by_region(regions: Regions) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return `order` and `starts`: region r has the pixels ``order[starts[r] : starts[r + 1]]``."""
    flat = regions.reshape(regions.size)
    lowest = highest = 0
    for i in range(len(flat)):
        lowest, highest = min(lowest, flat[i]), max(highest, flat[i])
    if lowest < 0:
        raise ValueError("regions must be numbered from 0 without gaps")
    starts = np.zeros(highest + 3, np.uint32)
    for i in range(len(flat)):
        starts[flat[i] + 2] += 1
    for i in range(2, len(starts)):
        if starts[i] == 0:
            raise ValueError("regions must be numbered from 0 without gaps")
        starts[i] += starts[i - 1]
    order = np.empty(len(flat), np.uint32)
    for i in range(len(flat)):
        order[starts[flat[i] + 1]] = i
        starts[flat[i] + 1] += 1
    return order, starts[:-1]
