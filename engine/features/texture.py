"""The texture of each region's lightness: its spectrum, and its co-occurrence matrix."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Regions
from engine.kernels import kernel

COOCCURRENCE_FEATURES = (
    "energy",
    "contrast",
    "homogeneity",
    "inverse_difference_moment",
    "entropy",
    "cluster_shade",
    "cluster_prominence",
)
LEVELS = 32

_ACROSS, _DOWN = 64, 48
_HALF_ACROSS, _HALF_DOWN = _ACROSS // 2 + 1, _DOWN // 2 + 1


def _waves(period: int) -> NDArray[np.float32]:
    """Row t holds the cosines, then the sines, at t of the frequencies up to half the rate."""
    angles = 2 * np.pi / period * np.outer(np.arange(period), np.arange(period // 2 + 1))
    return np.hstack([np.cos(angles), np.sin(angles)]).astype(np.float32)


_WAVES_ACROSS, _WAVES_DOWN = _waves(_ACROSS), _waves(_DOWN)


@kernel
def fourier_amplitudes(
    lightness: NDArray[np.float32], order: NDArray[np.uint32], starts: NDArray[np.uint32]
) -> NDArray[np.float32]:
    """Return the mean Fourier amplitude of each region's lightness, over the root of its area.

    The region's mean is removed, and the rest of the frame is 0. The mean is over 64x48 evenly
    spaced frequencies, which at the default working size is the frame's whole transform. Rows
    without the region are skipped, which makes this direct sum faster than an FFT per region.
    """
    width = np.uint32(lightness.shape[1])
    flat = lightness.reshape(lightness.size)
    amplitudes = np.zeros(len(starts) - 1, np.float32)
    rows = np.empty((_DOWN, 2 * _HALF_ACROSS), np.float32)
    even, odd = np.empty(2 * _HALF_ACROSS, np.float32), np.empty(2 * _HALF_ACROSS, np.float32)
    for region in range(len(amplitudes)):
        members = order[starts[region] : starts[region + 1]]
        mean = 0.0
        for pixel in members:
            mean += flat[pixel]
        mean /= len(members)
        top = members[0] // width
        height = min(members[-1] // width - top + 1, _DOWN)
        rows[:] = 0
        for pixel in members:
            y, x = (pixel // width - top) % _DOWN, pixel % width % _ACROSS
            value = np.float32(flat[pixel] - mean)
            for u in range(2 * _HALF_ACROSS):
                rows[y, u] += value * _WAVES_ACROSS[x, u]
        total = 0.0
        for v in range(_HALF_DOWN):
            even[:] = 0
            odd[:] = 0
            for y in range(height):
                cos, sin = _WAVES_DOWN[y, v], _WAVES_DOWN[y, _HALF_DOWN + v]
                for u in range(2 * _HALF_ACROSS):
                    even[u] += cos * rows[y, u]
                    odd[u] += sin * rows[y, u]
            for u in range(_HALF_ACROSS):
                cc, cs, sc, ss = even[u], even[_HALF_ACROSS + u], odd[u], odd[_HALF_ACROSS + u]
                both = np.sqrt((cc - ss) ** 2 + (cs + sc) ** 2)
                both += np.sqrt((cc + ss) ** 2 + (cs - sc) ** 2)
                total += both * (1 + (0 < u < _ACROSS // 2)) * (1 + (0 < v < _DOWN // 2)) / 2
        amplitudes[region] = total / (_ACROSS * _DOWN * np.sqrt(len(members)))
    return amplitudes


@kernel
def cooccurrence_features(
    lightness: NDArray[np.float32],
    regions: Regions,
    order: NDArray[np.uint32],
    starts: NDArray[np.uint32],
) -> NDArray[np.float32]:
    """Return `COOCCURRENCE_FEATURES` for each region.

    The matrix is symmetric, of L in 32 fixed levels, over all pairs of 8-neighbours inside the
    region. Entropy is in bits. A region without a pair counts as flat.
    """
    height, width = regions.shape
    # A pixel's code holds its region and level. The margin, in no region, saves bounds checks.
    stride = width + 1
    codes = np.empty((height + 1) * stride + 1, np.int32)
    codes[:] = -1
    for y in range(height):
        for x in range(width):
            level = min(max(int(lightness[y, x] * np.float32(LEVELS / 100)), 0), LEVELS - 1)
            codes[y * stride + x] = regions[y, x] * LEVELS + level
    features = np.zeros((len(starts) - 1, 7), np.float32)
    counts = np.zeros((LEVELS, LEVELS + 1), np.int32)
    for region in range(len(features)):
        base, low, high = region * LEVELS, LEVELS, 0
        for pixel in order[starts[region] : starts[region + 1]]:
            at = pixel + pixel // np.uint32(width)
            level = codes[at] - base
            low, high = min(low, level), max(high, level)
            for step in (1, stride - 1, stride + 0, stride + 1):
                other = min(np.uint32(codes[np.uint32(at + step)] - base), np.uint32(LEVELS))
                counts[np.uint32(level), other] += 1
        _describe_matrix(counts, low, high + 1, features[region])
        counts[low : high + 1] = 0
    return features


@kernel
def _describe_matrix(
    counts: NDArray[np.int32], low: int, high: int, features: NDArray[np.float32]
) -> None:
    """Fill in the features of `counts` plus its transpose, whose levels lie in [low, high)."""
    pairs = level_sum = 0
    for i in range(low, high):
        for j in range(low, high):
            pairs += counts[i, j]
            level_sum += counts[i, j] * (i + j)
    if pairs == 0:
        features[0] = features[2] = features[3] = 1
        return
    energy = contrast = homogeneity = moment = entropy = shade = prominence = 0.0
    for i in range(low, high):
        for j in range(i, high):
            count = counts[i, j] + (counts[j, i] if j > i else 0)
            if count:
                mass = count / pairs
                p = mass / 2 if j > i else mass
                gap, offset = j - i, i + j - level_sum / pairs
                energy += mass * p
                contrast += mass * gap * gap
                homogeneity += mass / (1 + gap)
                moment += mass / (1 + gap * gap)
                entropy -= mass * np.log2(np.float32(p))
                shade += mass * offset**3
                prominence += mass * offset**4
    for k, value in enumerate((energy, contrast, homogeneity, moment, entropy, shade, prominence)):
        features[k] = value
