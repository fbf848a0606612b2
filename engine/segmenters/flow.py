"""The flow field of EdgeFlow: vectors that point at boundaries, and gather along them."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Pixels
from engine.kernels import kernel
from engine.segmenters.blur import blur

Planes = NDArray[np.float32]

# Direction d is d * 45 degrees, from the right towards the bottom.
_ACROSS = np.array([1, 1, 0, -1, -1, -1, 0, 1])
_DOWN = np.array([0, 1, 1, 1, 0, -1, -1, -1])
_COS = (_ACROSS / np.hypot(_ACROSS, _DOWN)).astype(np.float32)
_SIN = (_DOWN / np.hypot(_ACROSS, _DOWN)).astype(np.float32)
_TAN_22_5 = np.float32(np.tan(np.pi / 8))
_TEXTURE_WEIGHT = 0.4
_VANISHING = np.float32(1e-3)


def edge_flow(working: Pixels, texture: Planes, sigma: float) -> Planes:
    """Return each pixel's flow towards the nearest likely boundary, as planes across and down."""
    height, width = working.shape[:2]
    energies, chances = np.zeros((2, 4, height, width), np.float32)
    colour = np.moveaxis(working, 2, 0).astype(np.float32)
    for cues, weight in ((colour, 1 - _TEXTURE_WEIGHT), (texture, _TEXTURE_WEIGHT)):
        blurred = np.stack([blur(cue, sigma) for cue in cues])
        _add_evidence(blurred, max(4.0 * sigma, 1.0), weight, energies, chances)
    return _likeliest_half_circle(energies, chances)


@kernel
def _add_evidence(
    cues: Planes, reach: float, weight: float, energies: Planes, chances: Planes
) -> None:
    """Add the cues' edge energy, and the chance of a boundary ahead, for directions 0 to 3.

    The opposite direction has the same energy and the remaining chance. Each cue's energy is
    scaled by its mean, so that cues in different units count as their weights say.
    """
    count, height, width = cues.shape
    margin = int(reach + 1.5)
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
            across, down = round(reach * cos), round(reach * sin)
            for y in range(height):
                here = padded[margin + y, margin:]
                ahead = padded[margin + y + down, margin + across :]
                behind = padded[margin + y - down, margin - across :]
                for x in range(width):
                    energies[d, y, x] += scale * abs(cos * slopes[0, y, x] + sin * slopes[1, y, x])
                for x in range(width):
                    forward = abs(ahead[x] - here[x]) + _VANISHING
                    backward = abs(behind[x] - here[x]) + _VANISHING
                    chances[d, y, x] += share * forward / (forward + backward)


@kernel
def _likeliest_half_circle(energies: Planes, chances: Planes) -> Planes:
    """Sum the four neighbouring directions that are likeliest together, weighted by energy."""
    _, height, width = energies.shape
    flow = np.empty((2, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            lead = across = down = np.float32(0)
            for d in range(4):
                lead += chances[d, y, x] - np.float32(0.5)
                across += energies[d, y, x] * _COS[d]
                down += energies[d, y, x] * _SIN[d]
            best = best_across = best_down = np.float32(0)
            for d in range(4):
                if abs(lead) > best:
                    sign = np.float32(1 if lead > 0 else -1)
                    best, best_across, best_down = abs(lead), sign * across, sign * down
                # Turning the half circle one step swaps direction d for its opposite.
                lead -= np.float32(2) * chances[d, y, x] - np.float32(1)
                across -= np.float32(2) * energies[d, y, x] * _COS[d]
                down -= np.float32(2) * energies[d, y, x] * _SIN[d]
            flow[0, y, x], flow[1, y, x] = best_across, best_down
    return flow


@kernel
def settle(flow: Planes) -> Planes:
    """Pass each vector on to the neighbour that it points at while the two agree, in place."""
    _, height, width = flow.shape
    moves = np.empty((height * width, 4), np.int32)
    carried = np.empty((height * width, 2), np.float32)
    for _ in range(height + width):
        count = 0
        for y in range(height):
            for x in range(width):
                across, down = flow[0, y, x], flow[1, y, x]
                if across == 0 and down == 0:
                    continue
                to_x = x + (across > _TAN_22_5 * abs(down)) - (-across > _TAN_22_5 * abs(down))
                to_y = y + (down > _TAN_22_5 * abs(across)) - (-down > _TAN_22_5 * abs(across))
                if 0 <= to_x < width and 0 <= to_y < height:
                    moves[count, 0], moves[count, 1] = y, x
                    moves[count, 2], moves[count, 3] = to_y, to_x
                    carried[count, 0], carried[count, 1] = across, down
                    count += across * flow[0, to_y, to_x] + down * flow[1, to_y, to_x] > 0
        if count == 0:
            break
        for i in range(count):
            flow[0, moves[i, 0], moves[i, 1]] = flow[1, moves[i, 0], moves[i, 1]] = 0
        for i in range(count):
            flow[0, moves[i, 2], moves[i, 3]] += carried[i, 0]
            flow[1, moves[i, 2], moves[i, 3]] += carried[i, 1]
    return flow
