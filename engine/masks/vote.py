"""Resizing a segmentation by area."""

import numpy as np

from engine.arrays import Regions
from engine.kernels import kernel


@kernel
def area_vote(regions: Regions, count: int, width: int, height: int) -> Regions:
    """Give each new pixel the region, of `count`, with most area under it; the lowest on a tie.

    Lengths are whole multiples of 1 / (old size * new size), so the areas are exact.
    """
    old_height, old_width = regions.shape
    winners = np.empty((height, width), np.int32)
    areas = np.zeros(count, np.int64)
    seen = np.empty(count, np.int32)
    for y in range(height):
        top, bottom = y * old_height, (y + 1) * old_height
        for x in range(width):
            left, right = x * old_width, (x + 1) * old_width
            first, last, found = left // width, (right - 1) // width, 0
            for row in range(top // height, (bottom - 1) // height + 1):
                tall = min(bottom, (row + 1) * height) - max(top, row * height)
                for column in range(first, last + 1):
                    region = regions[row, column]
                    if areas[region] == 0:
                        seen[found] = region
                        found += 1
                    wide = min(right, (column + 1) * width) - max(left, column * width)
                    areas[region] += tall * wide
            winner, most = 0, 0
            for i in range(found):
                region = seen[i]
                if areas[region] > most or (areas[region] == most and region < winner):
                    winner, most = region, areas[region]
                areas[region] = 0
            winners[y, x] = winner
    return winners
