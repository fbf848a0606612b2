"""The texture of each region's lightness: its spectrum, and its co-occurrence matrix."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Regions
from ..runtime.kernels import kernel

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
_PADDED = 40  # frequencies across, from 0 to half the rate, filled up to whole vectors


def _half_spectrum(period: int, count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return `count` cosines, then sines, at each position, and each frequency's repeats."""
    angles = 2 * np.pi / period * np.outer(np.arange(period), np.arange(count))
    repeats = np.bincount(
        np.minimum(np.arange(period), period - np.arange(period)), minlength=count
    )
    return np.hstack([np.cos(angles), np.sin(angles)]).astype(np.float32), repeats.astype(
        np.float32
    )


_WAVES_ACROSS, _REPEATS_ACROSS = _half_spectrum(_ACROSS, _PADDED)
_WAVES_DOWN, _REPEATS_DOWN = _half_spectrum(_DOWN, _DOWN // 2 + 1)


@kernel
def fourier_amplitudes(
    lightness: NDArray[np.float32], order: NDArray[np.uint32], starts: NDArray[np.uint32]
) -> NDArray[np.float32]:
    """Compute the mean Fourier amplitude of each region's lightness, over the root of its area.

    The region's mean is removed, and the rest of the frame is 0. The mean is over 64x48 evenly
    spaced frequencies, which at the default working size is the frame's whole transform. Rows
    without the region are skipped, which makes this direct sum faster than an FFT per region.

    Parameters
    ----------
    lightness : float32, shape (height, width)
        L, on 0-100.
    order, starts : uint32
        From `sort_by_region`.

    Returns
    -------
    float32, shape (regions,)
        In units of L.
    """
    width = np.uint32(lightness.shape[1])
    flat = lightness.reshape(lightness.size)
    amplitudes = np.zeros(len(starts) - 1, np.float32)
    rows = np.empty((_DOWN, 2 * _PADDED), np.float32)
    for region in range(len(amplitudes)):
        members = order[starts[region] : starts[region + 1]]
        mean = 0.0
        for pixel in members:
            mean += flat[pixel]
        mean /= len(members)
        rows[:] = 0
        y, row_start = 0, members[0] // width * width
        for pixel in members:
            while pixel >= row_start + width:
                y, row_start = y + 1, row_start + width
            row, wave = rows[y % _DOWN], _WAVES_ACROSS[np.int64(pixel - row_start) % _ACROSS]
            value = np.float32(flat[pixel] - mean)
            for u in range(2 * _PADDED):
                row[u] += value * wave[u]
        amplitudes[region] = _mean_amplitude(rows, min(y + 1, _DOWN)) / np.sqrt(len(members))
    return amplitudes


@kernel
def _mean_amplitude(rows: NDArray[np.float32], height: int) -> float:
    """Finish the transform of `rows`, which are transformed across and 0 from `height` on."""
    even, odd = np.empty(2 * _PADDED, np.float32), np.empty(2 * _PADDED, np.float32)
    half, total = len(_REPEATS_DOWN), 0.0
    for v in range(half):
        even[:] = odd[:] = 0
        for y in range(0, height, 2):
            cos, next_cos = _WAVES_DOWN[y, v], _WAVES_DOWN[y + 1, v]
            sin, next_sin = _WAVES_DOWN[y, half + v], _WAVES_DOWN[y + 1, half + v]
            for u in range(2 * _PADDED):
                even[u] += cos * rows[y, u] + next_cos * rows[y + 1, u]
                odd[u] += sin * rows[y, u] + next_sin * rows[y + 1, u]
        at_v_and_minus_v = np.float32(0)
        for u in range(_PADDED):
            cc, cs, sc, ss = even[u], even[_PADDED + u], odd[u], odd[_PADDED + u]
            both = np.sqrt((cc - ss) ** 2 + (cs + sc) ** 2) + np.sqrt(
                (cc + ss) ** 2 + (cs - sc) ** 2
            )
            at_v_and_minus_v += _REPEATS_ACROSS[u] * both
        total += _REPEATS_DOWN[v] * at_v_and_minus_v / 2
    return total / (_ACROSS * _DOWN)


@kernel
def cooccurrence_features(
    lightness: NDArray[np.float32],
    regions: Regions,
    order: NDArray[np.uint32],
    starts: NDArray[np.uint32],
) -> NDArray[np.float32]:
    """Describe each region's co-occurrence matrix (Haralick, Shanmugam and Dinstein 1973).

    The matrix is symmetric, of L in 32 fixed levels, over all pairs of 8-neighbours inside the
    region. A region without a pair counts as flat.

    Parameters
    ----------
    lightness : float32, shape (height, width)
        L, on 0-100.
    regions : int32, shape (height, width)
        Numbered from 0 without gaps.
    order, starts : uint32
        From `sort_by_region`.

    Returns
    -------
    float32, shape (regions, 7)
        `COOCCURRENCE_FEATURES`. Entropy is in bits.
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
        base, low, high = region * LEVELS, len(counts), 0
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
    # The cells that are not empty, listed without a branch that the processor would have to guess.
    cells, held = np.empty((LEVELS * LEVELS, 3), np.int32), 0
    for i in range(low, high):
        for j in range(i, high):
            count = counts[i, j] + (counts[j, i] if j > i else 0)
            cells[held, 0], cells[held, 1], cells[held, 2] = count, j - i, i + j
            held += count > 0
    energy = contrast = homogeneity = moment = entropy = shade = prominence = 0.0
    for cell in range(held):
        mass, gap = cells[cell, 0] / pairs, np.int64(cells[cell, 1])
        offset = cells[cell, 2] - level_sum / pairs
        p = mass / 2 if gap else mass
        energy += mass * p
        contrast += mass * gap * gap
        homogeneity += mass / (1 + gap)
        moment += mass / (1 + gap * gap)
        entropy -= mass * np.log2(np.float32(p))
        shade += mass * offset**3
        prominence += mass * offset**4
    for k, value in enumerate((energy, contrast, homogeneity, moment, entropy, shade, prominence)):
        features[k] = value
