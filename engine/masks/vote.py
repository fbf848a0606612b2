"""Resizing a segmentation by area."""

import numpy as np

from engine.arrays import Ints, Regions
from engine.kernels import kernel


@kernel
def area_vote(regions: Regions, count: int, width: int, height: int) -> Regions:
    """Give each new pixel the region, of `count`, with most area under it; the lowest on a tie.

    Lengths are whole multiples of 1 / (old size * new size), so the areas are exact.
    """
    old_height, old_width = regions.shape
    winners = np.empty((height, width), np.int32)
    areas = np.zeros(count, np.int64)
    for y in range(height):
        top, bottom = y * old_height, (y + 1) * old_height
        first_row, end_row = top // height, (bottom - 1) // height + 1
        for x in range(width):
            left, right = x * old_width, (x + 1) * old_width
            first_column, end_column = left // width, (right - 1) // width + 1
            under = regions[first_row:end_row, first_column:end_column]
            winner = under[0, 0]
            if _is_mixed(under):
                for row in range(first_row, end_row):
                    tall = min(bottom, (row + 1) * height) - max(top, row * height)
                    for column in range(first_column, end_column):
                        wide = min(right, (column + 1) * width) - max(left, column * width)
                        region = regions[row, column]
                        areas[region] += tall * wide
                        if (areas[region], winner) > (areas[winner], region):
                            winner = region
                for region in under.flat:
                    areas[region] = 0
            winners[y, x] = winner
    return winners


@kernel
def _is_mixed(under: Ints) -> bool:
    differences = 0
    for row in range(under.shape[0]):
        for column in range(under.shape[1]):
            differences |= under[row, column] ^ under[0, 0]
    return differences != 0
