"""Mean shift segmentation (Comaniciu and Meer 2002)."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels, Regions
from ..photos.colour import luv_planes
from ..runtime.aligned import SPARE, aligned
from ..runtime.kernels import kernel
from .labels import (
    Means,
    Pairs,
    contract,
    join,
    merged_regions,
    region_graph,
    root,
    set_numbers,
    singletons,
    squared_distance,
)
from .segmenter import Parameter, Segmenter

Planes = NDArray[np.float32]

_MAX_STEPS = 100
_LEAST_SQUARED_STEP = 0.01
_SHORTCUT = 0.04
_BRIGHT = 80
_OUTSIDE = 1e6


def meanshift(working: Pixels, *, spatial: int, range: float, min_size: int) -> Regions:
    """Segment by mean shift with a flat kernel (Comaniciu and Meer 2002), as EDISON does.

    Each pixel moves to a mode of the density in position and Luv colour. Neighbours with like
    modes form regions, and touching regions less than ``range / 2`` apart are fused.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    spatial : int
        The kernel's radius in position, in pixels.
    range : float
        Its radius in colour, in Luv units.
    min_size : int
        A region of fewer pixels joins the neighbour that is nearest in colour.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    modes = find_modes(luv_planes(working), spatial, float(range), _SHORTCUT * range)
    regions = set_numbers(_flood(modes)).reshape(working.shape[:2])
    parents = _fuse(*region_graph(regions, modes), range / 2, min_size)
    return merged_regions(regions, parents)


@kernel
def _strips(luv: Planes, spatial: int) -> Planes:
    """Lay the picture out so that every window is one run of memory, which vectorises.

    Strip x holds, row after row, the columns from ``x - spatial + 1`` to ``x + spatial``.
    """
    _, height, width = luv.shape
    side = 2 * spatial
    strips = np.empty((width, 3, (height + side) * side + 16), np.float32)
    strips[0] = _OUTSIDE
    for right in range(width + spatial):
        # A strip is the one before it, moved on by one place, with a new column on the right.
        x = max(right - spatial, 0)
        for plane in range(3):
            strip, before = strips[x, plane], strips[max(x - 1, 0), plane, 1:]
            for i in range(len(before)):
                strip[i] = before[i]
            strip[-1] = _OUTSIDE
            for y in range(-1, height):  # the margin's last row has been moved into, too
                inside = y >= 0 and right < width
                strip[(y + spatial) * side - 1] = luv[plane, y, right] if inside else _OUTSIDE
    return strips


@kernel
def find_modes(luv: Planes, spatial: int, colour_radius: float, shortcut: float) -> Planes:
    """Return the colour at which each pixel's mean shift ends.

    Parameters
    ----------
    luv : ndarray of float32, shape (3, height, width)
    spatial, colour_radius : int, float
        The kernel's radii, in pixels and in Luv units.
    shortcut : float
        A path that reaches a pixel which an earlier path crossed, less than this from it in Luv,
        takes that path's mode. 0 follows every path to its end.

    Returns
    -------
    modes : ndarray of float32, shape (3, height, width)
    """
    _, height, width = luv.shape
    strips, side = _strips(luv, spatial), 2 * spatial
    length = (side * side + 15) // 16 * 16
    across = aligned(np.empty(length + SPARE, np.float32))
    down = aligned(np.empty(length + SPARE, np.float32))
    for i in range(length):
        across[i], down[i] = i % side - spatial + 1, i // side - spatial + 1
    near, alike = np.float32(spatial * spatial), np.float32(colour_radius * colour_radius)
    zero, half = np.float32(0), np.float32(0.5)
    modes = np.empty((3, height * width), np.float32)
    path_colours = np.empty((height * width, 3), np.float32)
    path_colours[:] = _OUTSIDE
    path_starts = np.zeros(height * width, np.int64)
    for start_x in range(width):
        for start_y in range(height):
            pixel = start_y * width + start_x
            x, y = np.float32(start_x), np.float32(start_y)
            light = luv[0, start_y, start_x]
            u, v = luv[1, start_y, start_x], luv[2, start_y, start_x]
            for steps in range(_MAX_STEPS):
                column, row = np.uint32(max(x, zero)), np.uint32(max(y, zero))
                off_x, off_y = x - np.float32(column), y - np.float32(row)
                weight = np.float32(4 if light > _BRIGHT else 1)
                first = np.uint64(row * side)
                count = sum_x = sum_y = sum_l = sum_u = sum_v = zero
                for i in range(np.uint64(length)):
                    dx, dy = across[i] - off_x, down[i] - off_y
                    dl = strips[column, 0, first + i] - light
                    du, dv = strips[column, 1, first + i] - u, strips[column, 2, first + i] - v
                    if (dx * dx + dy * dy < near) & (weight * dl * dl + du * du + dv * dv < alike):
                        count += np.float32(1)
                        sum_x, sum_y = sum_x + dx, sum_y + dy
                        sum_l, sum_u, sum_v = sum_l + dl, sum_u + du, sum_v + dv
                share = np.float32(1) / max(count, np.float32(1))
                x, y = x + sum_x * share, y + sum_y * share
                light, u, v = light + sum_l * share, u + sum_u * share, v + sum_v * share
                in_space, in_colour = sum_x**2 + sum_y**2, sum_l**2 + sum_u**2 + sum_v**2
                # As in EDISON, the first step is measured against the window's size.
                step = in_space + in_colour if steps else in_space / near + in_colour / alike
                if step * share * share < _LEAST_SQUARED_STEP:
                    break
                at = np.uint32(np.uint32(y + half) * width + np.uint32(x + half))
                gap = (path_colours[at, 0] - light) ** 2 + (path_colours[at, 1] - u) ** 2
                if (
                    gap + (path_colours[at, 2] - v) ** 2 < shortcut * shortcut
                    and path_starts[at] != pixel
                ):
                    earlier = path_starts[at]
                    light, u, v = modes[0, earlier], modes[1, earlier], modes[2, earlier]
                    break
                path_colours[at, 0], path_colours[at, 1], path_colours[at, 2] = light, u, v
                path_starts[at] = pixel
            modes[0, pixel], modes[1, pixel], modes[2, pixel] = light, u, v
    return modes.reshape(luv.shape)


@kernel
def _flood(modes: Planes) -> NDArray[np.uint32]:
    """Return the forest that joins 8-neighbours whose modes differ by under 1 in each channel.

    Each pixel's mode is overwritten with that of the first pixel of its set.
    """
    _, height, width = modes.shape
    parents = singletons(height * width)
    close = np.empty(width, np.bool_)
    for y in range(height):
        for down, across in ((0, 1), (1, -1), (1, 0), (1, 1)):
            if y + down == height:
                break
            left, length = max(-across, 0), width - abs(across)
            close[:] = True
            for plane in range(3):
                here, there = modes[plane, y, left:], modes[plane, y + down, left + across :]
                for x in range(length):
                    close[x] &= abs(here[x] - there[x]) < np.float32(1)
            for x in range(length):
                one = np.uint32(y * width + left + x)
                other = np.uint32(one + down * width + across)
                if close[x] & (parents[one] != parents[other]):
                    join(parents, one, other)
    flat = modes.reshape(3, height * width)
    for pixel in range(height * width):
        first = root(parents, np.uint32(pixel))
        for plane in range(3):
            flat[plane, pixel] = flat[plane, first]
    return parents


@kernel
def _fuse(
    pairs: Pairs, means: Means, areas: NDArray[np.float32], colour_radius: float, min_size: int
) -> NDArray[np.uint32]:
    """Fuse touching regions of like colour, twice, then small ones with their nearest in colour."""
    parents = singletons(len(areas))
    for _ in range(2):
        for i in range(len(pairs)):
            one, other = pairs[i, 0], pairs[i, 1]
            distance = squared_distance(means, one, other)
            if min(means[one, 0], means[other, 0]) > _BRIGHT:
                distance += np.float32(3) * (means[one, 0] - means[other, 0]) ** 2
            if distance < colour_radius * colour_radius:
                join(parents, one, other)
        pairs = contract(parents, pairs, means, areas)
    nearest, least = singletons(len(areas)), np.empty(len(areas), np.float32)
    while True:
        least[:] = np.inf
        for i in range(len(pairs)):
            distance = squared_distance(means, pairs[i, 0], pairs[i, 1])
            for end in range(2):
                one = pairs[i, end]
                if areas[one] < min_size and distance < least[one]:
                    nearest[one], least[one] = pairs[i, 1 - end], distance
        before = len(pairs)
        for region in range(len(areas)):
            if least[region] < np.inf:
                join(parents, np.uint32(region), nearest[region])
        pairs = contract(parents, pairs, means, areas)
        if len(pairs) == before:
            return parents


MEANSHIFT = Segmenter(
    "meanshift",
    "Groups pixels that climb to the same peak of density in position and colour.",
    meanshift,
    (
        Parameter("spatial", int, 6, (1, 20), (2, 10), "The window's radius in pixels."),
        Parameter("range", float, 15, (0.5, 200), (5, 30), "The window's radius in Luv colour."),
        Parameter("min_size", int, 20, (1, 100_000), (5, 200), "Least region area, in pixels."),
    ),
)
