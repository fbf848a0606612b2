"""EdgeFlow (Ma and Manjunath 2000): boundaries lie where flows of colour and texture meet."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..photos.colour import lab_planes
from ..runtime.kernels import kernel
from .blur import blur_planes
from .labels import (
    Means,
    Pairs,
    contract,
    join,
    merged_regions,
    region_graph,
    set_numbers,
    singletons,
    squared_distance,
)
from .segmenter import Parameter, Segmenter

Planes = NDArray[np.float32]

# Direction d is d * 45 degrees, from the right towards the bottom.
_ACROSS = np.array([1, 1, 0, -1, -1, -1, 0, 1])
_DOWN = np.array([0, 1, 1, 1, 0, -1, -1, -1])
_COS = (_ACROSS / np.hypot(_ACROSS, _DOWN)).astype(np.float32)
_SIN = (_DOWN / np.hypot(_ACROSS, _DOWN)).astype(np.float32)
_TAN_22_5 = np.float32(np.tan(np.pi / 8))
_TEXTURE_WEIGHT = 0.4
_VANISHING = np.float32(1e-3)
FREQUENCIES = (0.2, 0.4)
"""Cycles per pixel."""
ORIENTATIONS = 6
_MARGIN = 8


def edgeflow(working: Pixels, *, sigma: float, merge: float) -> Regions:
    """Segment by EdgeFlow (Ma and Manjunath 2000), written from an outline of the method.

    Boundaries lie where flows of colour and texture meet. They are closed, and then similar
    neighbours are merged by Ward's criterion.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    sigma : float
        The scale of boundaries, in pixels.
    merge : float
        The contrast, in Lab and texture, at which a region of 1% of the frame stays apart from a
        much larger neighbour. Larger regions stay apart at less.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    lab = lab_planes(working)
    texture = gabor_magnitudes(lab[0])
    basins = _close_boundaries(settle(edge_flow(working, texture, sigma)))
    appearance = np.concatenate([lab, texture.sum(axis=0, keepdims=True) / len(FREQUENCIES)])
    parents = _merge_alike(*region_graph(basins, appearance), merge * merge * basins.size / 100)
    return merged_regions(basins, parents)


def _close_boundaries(flow: NDArray[np.float32]) -> Regions:
    """Put boundaries between opposed vectors, and close their gaps where they are narrowest."""
    import cv2

    across, down = flow
    right, below = boundaries = np.zeros(flow.shape, np.bool_)
    right[:, :-1] = (across[:, :-1] > 0) & (across[:, 1:] < 0)
    below[:-1] = (down[:-1] > 0) & (down[1:] < 0)
    beside = right | below
    beside[:, 1:] |= right[:, :-1]
    beside[1:] |= below[:-1]
    right[:, -1] = True  # nothing leads from the end of a row to the start of the next
    depth = cv2.distanceTransform((~beside).view(np.uint8), cv2.DIST_L2, 5)
    parents = _watershed(boundaries.reshape(2, -1), np.asarray(depth, np.float32))
    return set_numbers(parents).reshape(down.shape)


@kernel
def _watershed(boundaries: NDArray[np.bool_], depths: NDArray[np.float32]) -> NDArray[np.uint32]:
    """Join each pixel to its neighbour furthest from any boundary, without crossing one.

    `boundaries`, of shape (2, pixels), marks those to the right of each pixel and below it.
    """
    count, width = depths.size, depths.shape[1]
    depth = depths.reshape(count)
    parents, chosen, deepest = singletons(count), singletons(count), np.empty(count, np.float32)
    for pixel in range(count):
        deepest[pixel] = depth[pixel]
    for step, side in ((-width, 1), (-1, 0), (+width, 1), (+1, 0)):
        for i in range(np.uint64(count - abs(step))):
            here, there = i + np.uint64(max(-step, 0)), i + np.uint64(max(step, 0))
            if (depth[there] >= deepest[here]) & (not boundaries[side, i]):
                deepest[here], chosen[here] = depth[there], there
    for pixel in range(count):
        join(parents, np.uint32(pixel), chosen[pixel])
    return parents


@kernel
def _merge_alike(
    pairs: Pairs, means: Means, areas: NDArray[np.float32], limit: float
) -> NDArray[np.uint32]:
    """Merge neighbours that are each other's cheapest, while the added error is under `limit`."""
    parents, partners = singletons(len(areas)), singletons(len(areas))
    least = np.empty(len(areas), np.float32)
    merged = True
    while merged:
        pairs = contract(parents, pairs, means, areas)
        least[:] = limit
        for i in range(len(pairs)):
            one, other = pairs[i, 0], pairs[i, 1]
            cost = squared_distance(means, one, other)
            cost *= areas[one] * areas[other] / (areas[one] + areas[other])
            if cost < least[one]:
                partners[one], least[one] = other, cost
            if cost < least[other]:
                partners[other], least[other] = one, cost
        merged = False
        for one in range(len(areas)):
            if least[one] < np.float32(limit) and partners[partners[one]] == one:
                join(parents, np.uint32(one), partners[one])
                merged = True
    return parents


def edge_flow(working: Pixels, texture: Planes, sigma: float) -> Planes:
    """Return each pixel's flow towards the nearest likely boundary.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
    texture : ndarray of float32, shape (12, height, width)
        From `gabor_magnitudes`.
    sigma : float
        The blur of each cue, in pixels. The prediction error looks 4 `sigma` ahead.

    Returns
    -------
    flow : ndarray of float32, shape (2, height, width)
        The components to the right and downward.
    """
    height, width = working.shape[:2]
    energies, probabilities = np.zeros((2, 4, height, width), np.float32)
    colour = working.transpose(2, 0, 1).astype(np.float32, order="C")
    for cues, weight in ((colour, 1 - _TEXTURE_WEIGHT), (texture, _TEXTURE_WEIGHT)):
        blurred = blur_planes(cues, sigma)
        _add_energy_and_probability(blurred, max(4.0 * sigma, 1.0), weight, energies, probabilities)
    return _likeliest_half_circle(energies, probabilities)


@kernel
def _add_energy_and_probability(
    cues: Planes, look_ahead: float, weight: float, energies: Planes, probabilities: Planes
) -> None:
    """Add the cues' edge energy, and the chance of a boundary ahead, for directions 0 to 3.

    The opposite direction has the same energy and the remaining chance. Each cue's energy is
    scaled by its mean, so that cues in different units count as their weights say.
    """
    count, height, width = cues.shape
    margin = int(look_ahead + 1.5)
    padded = np.empty((height + 2 * margin, width + 2 * margin), np.float32)
    slopes = np.empty((2, height, width), np.float32)
    share = np.float32(weight / count)
    for cue in range(count):
        for y in range(len(padded)):
            source, row = cues[cue, min(max(y - margin, 0), height - 1)], padded[y]
            row[:margin], row[margin + width :] = source[0], source[width - 1]
            row = row[margin:]
            for x in range(width):
                row[x] = source[x]
        total = np.float32(0)
        for y in range(height):
            left, right = padded[margin + y, margin - 1 :], padded[margin + y, margin + 1 :]
            above, below = padded[margin + y - 1, margin:], padded[margin + y + 1, margin:]
            for x in range(width):
                dx, dy = right[x] - left[x], below[x] - above[x]
                slopes[0, y, x], slopes[1, y, x] = dx, dy
                total += np.sqrt(dx * dx + dy * dy)
        scale = share / np.float32(total / (height * width) + _VANISHING)
        for d in range(4):
            cos, sin = _COS[d], _SIN[d]
            across, down = round(look_ahead * cos), round(look_ahead * sin)
            for y in range(height):
                here = padded[margin + y, margin:]
                ahead = padded[margin + y + down, margin + across :]
                behind = padded[margin + y - down, margin - across :]
                for x in range(width):
                    energies[d, y, x] += scale * abs(cos * slopes[0, y, x] + sin * slopes[1, y, x])
                for x in range(width):
                    forward = abs(ahead[x] - here[x]) + _VANISHING
                    backward = abs(behind[x] - here[x]) + _VANISHING
                    probabilities[d, y, x] += share * forward / (forward + backward)


@kernel
def _likeliest_half_circle(energies: Planes, probabilities: Planes) -> Planes:
    """Sum the four neighbouring directions that are likeliest together, weighted by energy."""
    _, height, width = energies.shape
    flow = np.empty((2, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            lead = across = down = np.float32(0)
            for d in range(4):
                lead += probabilities[d, y, x] - np.float32(0.5)
                across += energies[d, y, x] * _COS[d]
                down += energies[d, y, x] * _SIN[d]
            best = best_across = best_down = np.float32(0)
            for d in range(4):
                if abs(lead) > best:
                    sign = np.float32(1 if lead > 0 else -1)
                    best, best_across, best_down = abs(lead), sign * across, sign * down
                # Turning the half circle one step swaps direction d for its opposite.
                lead -= np.float32(2) * probabilities[d, y, x] - np.float32(1)
                across -= np.float32(2) * energies[d, y, x] * _COS[d]
                down -= np.float32(2) * energies[d, y, x] * _SIN[d]
            flow[0, y, x], flow[1, y, x] = best_across, best_down
    return flow


@kernel
def settle(flow: Planes) -> Planes:
    """Propagate the flow: pass each vector to the neighbour that it points at while they agree.

    `flow`, float32 of shape (2, height, width), is changed in place and returned.
    """
    _, height, width = flow.shape
    vectors = flow.reshape(2, height * width)
    # Only a pixel that has a vector can receive one, so this list of them never grows.
    holders = np.empty((height * width, 2), np.int32)
    for y in range(height):
        for x in range(width):
            holders[y * width + x, 0], holders[y * width + x, 1] = y, x
    moves = np.empty((height * width, 2), np.uint32)
    carried = np.empty((height * width, 2), np.float32)
    for _ in range(height + width):
        kept = count = np.uint64(0)
        for i in range(len(holders)):
            y, x = holders[i, 0], holders[i, 1]
            across, down = flow[0, y, x], flow[1, y, x]
            holders[kept, 0], holders[kept, 1] = y, x
            kept += np.uint64((across != 0) | (down != 0))
            to_x = x + (across > _TAN_22_5 * abs(down)) - (-across > _TAN_22_5 * abs(down))
            to_y = y + (down > _TAN_22_5 * abs(across)) - (-down > _TAN_22_5 * abs(across))
            if 0 <= to_x < width and 0 <= to_y < height:
                to = np.uint32(to_y * width + to_x)
                moves[count, 0], moves[count, 1] = y * width + x, to
                carried[count, 0], carried[count, 1] = across, down
                count += np.uint64(across * vectors[0, to] + down * vectors[1, to] > 0)
        if count == 0:
            break
        holders = holders[:kept]
        for i in range(count):
            vectors[0, moves[i, 0]] = vectors[1, moves[i, 0]] = 0
        for i in range(count):
            vectors[0, moves[i, 1]] += carried[i, 0]
            vectors[1, moves[i, 1]] += carried[i, 1]
    return flow


def gabor_magnitudes(lightness: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the magnitudes of a bank of Gabor filters.

    Parameters
    ----------
    lightness : ndarray of float32, shape (height, width)

    Returns
    -------
    magnitudes : ndarray of float32, shape (12, height, width)
        A plane for each of `FREQUENCIES` and `ORIENTATIONS`, in the units of `lightness`.
    """
    import cv2
    from scipy import fft

    height, width = lightness.shape
    padded = cv2.copyMakeBorder(
        lightness - lightness.mean(), _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_REFLECT
    )
    bands = fft.ifft2(fft.fft2(padded) * _bank(*padded.shape), overwrite_x=True)
    inner = bands[:, _MARGIN : _MARGIN + height, _MARGIN : _MARGIN + width]
    return np.asarray(np.abs(inner), np.float32)


@lru_cache(maxsize=4)
def _bank(height: int, width: int) -> NDArray[np.float32]:
    """The filters' spectra: Gaussians that meet their neighbours at about half their peak."""
    down, across = np.meshgrid(np.fft.fftfreq(height), np.fft.fftfreq(width), indexing="ij")
    bank = []
    for frequency in FREQUENCIES:
        for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS:
            gap = np.hypot(across - frequency * np.cos(angle), down - frequency * np.sin(angle))
            bank.append(2 * np.exp(-0.5 * (gap / (frequency / 4)) ** 2))
    return np.array(bank, np.float32)


EDGEFLOW = Segmenter(
    "edgeflow",
    "Follows changes of colour and texture to where they meet, then merges like neighbours.",
    edgeflow,
    (
        Parameter("sigma", float, 1, (0.25, 20), (0.5, 4), "The scale of boundaries, in pixels."),
        Parameter("merge", float, 20, (0, 1000), (8, 50), "Higher merges more unlike neighbours."),
    ),
)
