"""Outlines as sorted numbers, so that matching two of them costs their length and not the frame."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Ints, Regions
from ..runtime.kernels import kernel


@dataclass(frozen=True)
class OutlineGrid:
    """Numbers the pixels of a stack of frames, one for each class, in reading order.

    Each frame has a margin of `tolerance` pixels, so that no search reaches into the next row or
    the next class.
    """

    shape: tuple[int, ...]
    tolerance: float

    @property
    def row_length(self) -> int:
        """How much a pixel's number exceeds that of the pixel above it."""
        return self.shape[1] + int(self.tolerance)

    @property
    def frame_length(self) -> int:
        """How much a pixel's number exceeds its number in the class before."""
        return (self.shape[0] + int(self.tolerance)) * self.row_length

    def class_outlines(self, labels: Regions, inside: Bools, truth: Regions, known: Bools) -> Ints:
        """Return the known pixels of each class that have a known 4-neighbour outside it.

        Parameters
        ----------
        labels, truth
            Shape (height, width): rows of `inside`, and rows of `known`.
        inside, known
            Shape (labels, classes): whether a label is the class, and whether the truth can tell.
        """
        steps = np.array([self.row_length, self.frame_length])
        return _class_outlines(_edge_pixels(labels), labels, inside, truth, known, steps)

    def region_outline(self, labels: Regions, known: Bools) -> Ints:
        """Return the `known` pixels whose known neighbour below or right is another region."""
        marked = np.zeros((self.shape[0], self.row_length), bool)
        width = self.shape[1]
        marked[:, : width - 1] = (labels[:, 1:] != labels[:, :-1]) & known[:, 1:] & known[:, :-1]
        marked[:-1, :width] |= (labels[1:] != labels[:-1]) & known[1:] & known[:-1]
        return np.flatnonzero(marked)

    def near(self, outline: Ints, other: Ints) -> Bools:
        """Say which pixels of `outline` lie within the tolerance, Euclidean, of one of `other`."""
        return _near(outline, other, self.row_length, float(self.tolerance))

    def lengths(self, outline: Ints, classes: int) -> Ints:
        """Count the pixels of an outline in each class."""
        return np.diff(np.searchsorted(outline, np.arange(classes + 1) * self.frame_length))


def _edge_pixels(labels: Regions) -> Ints:
    """Return the flat indices of the pixels that differ from a 4-neighbour, and of a few more."""
    flat, edges = labels.ravel(), np.zeros(labels.size, bool)
    for step in (1, labels.shape[1]):
        differs = flat[step:] != flat[:-step]
        edges[step:] |= differs
        edges[:-step] |= differs
    return np.flatnonzero(edges)


@kernel
def _class_outlines(
    edges: Ints, labels: Regions, inside: Bools, truth: Regions, known: Bools, steps: Ints
) -> Ints:
    height, width = labels.shape
    edge_labels = labels.ravel()[edges]
    outlines = np.empty(inside.sum(axis=1)[edge_labels].sum(), np.int64)
    count = 0
    for c in range(inside.shape[1]):
        is_class, is_known = inside[:, c].copy(), known[:, c].copy()
        y = 0
        for at in range(len(edges) if is_class.any() else 0):
            if not is_class[edge_labels[at]]:
                continue
            while edges[at] >= (y + 1) * width:
                y += 1
            x = int(edges[at]) - y * width
            up, down = max(y - 1, 0), min(y + 1, height - 1)
            left, right = max(x - 1, 0), min(x + 1, width - 1)
            touches = 0
            for row, column in (up, x), (down, x), (y, left), (y, right):
                touches |= int(is_known[truth[row, column]] & ~is_class[labels[row, column]])
            outlines[count] = c * steps[1] + y * steps[0] + x
            count += touches & int(is_known[truth[y, x]])
    return outlines[:count]


@kernel
def _near(outline: Ints, other: Ints, row_length: int, tolerance: float) -> Bools:
    """Sweep both outlines once for each row of the disc, with the pixels still unmatched."""
    near = np.zeros(len(outline), np.bool_)
    waiting = np.arange(len(outline))
    count = len(outline)
    for step in range(2 * int(tolerance) + 1):
        rise = (step + 1) // 2 * (1 if step % 2 else -1)
        reach = int(np.sqrt(tolerance * tolerance - rise * rise))
        at = left = 0
        for pixel in waiting[:count]:
            centre = outline[pixel] + rise * row_length
            while at < len(other) and other[at] < centre - reach:
                at += 1
            if at < len(other) and other[at] <= centre + reach:
                near[pixel] = True
            else:
                waiting[left] = pixel
                left += 1
        count = left
    return near
