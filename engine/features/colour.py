"""The colour of each region."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Pixels
from engine.kernels import kernel

_CHANNELS = ("red", "green", "blue", "l", "a", "b")
COLOUR_FEATURES = (
    *(f"mean_{channel}" for channel in _CHANNELS),
    *(f"std_{channel}" for channel in _CHANNELS),
    "delta_e",
)


@kernel
def colour_features(
    rgb: Pixels, lab: NDArray[np.float32], order: NDArray[np.uint32], starts: NDArray[np.uint32]
) -> NDArray[np.float32]:
    """Return `COLOUR_FEATURES` for each region, from `rgb`, shape (n, 3), and `lab`, (3, n).

    R, G and B are on 0-255. `delta_e` is the mean distance in Lab from the region's mean.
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
