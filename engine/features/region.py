"""The features of a photo's regions: colour, texture and area."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..photos.colour import lab_planes
from ..runtime.kernels import kernel
from .extractor import Extractor
from .texture import COOCCURRENCE_FEATURES, cooccurrence_features, fourier_amplitudes

_CHANNELS = ("red", "green", "blue", "l", "a", "b")
COLOUR_FEATURES = (
    *(f"mean_{channel}" for channel in _CHANNELS),
    *(f"std_{channel}" for channel in _CHANNELS),
    "delta_e",
)
FEATURE_NAMES = (*COLOUR_FEATURES, "fourier_amplitude", *COOCCURRENCE_FEATURES, "area")
TABLE_2_FEATURES = (*COLOUR_FEATURES[:12], *COOCCURRENCE_FEATURES)
"""The 19 features behind Table 2 of the 2009 paper."""


def region_features(working: Pixels, regions: Regions) -> NDArray[np.float32]:
    """Compute the colour, texture and area of each region.

    Parameters
    ----------
    working : uint8, shape (height, width, 3)
        The sRGB working image.
    regions : int32, shape (height, width)
        Numbered from 0 without gaps.

    Returns
    -------
    float32, shape (regions, 22)
        `FEATURE_NAMES`. The area is a share of the frame. All are finite, even for one pixel.
    """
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


REGION = Extractor("region", "Colour, texture and area of each region", region_features)


@kernel
def sort_by_region(regions: Regions) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Sort the pixels by region.

    Parameters
    ----------
    regions : int32, shape (height, width)
        Numbered from 0 without gaps.

    Returns
    -------
    order : uint32, shape (height * width,)
        Indices into the flattened picture.
    starts : uint32, shape (regions + 1,)
        Region r has the pixels ``order[starts[r] : starts[r + 1]]``.
    """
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


@kernel
def colour_features(
    rgb: Pixels, lab: NDArray[np.float32], order: NDArray[np.uint32], starts: NDArray[np.uint32]
) -> NDArray[np.float32]:
    """Compute the mean and standard deviation of six channels in each region.

    Parameters
    ----------
    rgb : uint8, shape (pixels, 3)
    lab : float32, shape (3, pixels)
    order, starts : uint32
        From `sort_by_region`.

    Returns
    -------
    float32, shape (regions, 13)
        `COLOUR_FEATURES`. R, G and B are on 0-255, and L on 0-100. ``delta_e`` is the mean
        distance in Lab from the region's mean.
    """
    features = np.zeros((len(starts) - 1, 13), np.float32)
    values = np.empty(len(order), np.float32)
    distances = np.zeros(len(order), np.float32)
    for channel in range(6):
        for i in range(len(order)):
            values[i] = rgb[order[i], channel] if channel < 3 else lab[channel - 3, order[i]]
        in_lab = np.float32(channel >= 3)
        for region in range(len(features)):
            start, stop = starts[region], starts[region + 1]
            total = squares = delta_e = 0.0
            for i in range(start, stop):
                total += values[i]
            mean = np.float32(total / (stop - start))
            for i in range(start, stop):
                square = (values[i] - mean) * (values[i] - mean)
                squares += square
                distances[i] += in_lab * square
            features[region, channel] = mean
            features[region, 6 + channel] = np.sqrt(squares / (stop - start))
            if channel == 5:
                for i in range(start, stop):
                    delta_e += np.sqrt(distances[i])
                features[region, 12] = delta_e / (stop - start)
    return features
