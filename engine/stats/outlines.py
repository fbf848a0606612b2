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

    def class_outlines(self, runs: Ints, known: Bools, inside: Bools) -> Ints:
        """Return the known pixels of each class that have a known 4-neighbour outside it.

        Parameters
        ----------
        runs
            Shape (runs, 3), in reading order and none across two rows: where each ends, as a flat
            index; its row of `known`; and its row of `inside`.
        known, inside
            Shape (labels, classes): whether the truth can tell, and whether a label is the class.
        """
        sizes = self.shape[1], self.row_length, self.frame_length
        return np.sort(_class_outlines(runs, known, inside, *sizes))

    def region_outline(self, labels: Regions, known: Bools) -> Ints:
        """Return the `known` pixels whose known neighbour below or right is another region."""
        marked = np.zeros((self.shape[0], self.row_length), bool)
        width = self.shape[1]
        marked[:, : width - 1] = (labels[:, 1:] != labels[:, :-1]) & known[:, 1:] & known[:, :-1]
        marked[:-1, :width] |= (labels[1:] != labels[:-1]) & known[1:] & known[:-1]
        return np.flatnonzero(marked)

    def matches(self, outline: Ints, other: Ints, classes: int = 1) -> Ints:
        """Count each class's pixels of `outline`, and those within the tolerance of one of `other`.

        The result has the shape (2, classes). Distances are Euclidean.
        """
        sizes = self.row_length, self.frame_length, classes
        return _matches(outline, other, float(self.tolerance), *sizes)


@kernel
def _class_outlines(
    runs: Ints, known: Bools, inside: Bools, width: int, row_length: int, frame_length: int
) -> Ints:
    """Walk each run beside the runs above and below it, and note where those leave its classes."""
    labels, classes = np.nonzero(inside)
    firsts = np.searchsorted(labels, np.arange(len(inside) + 1))
    last = len(runs) - 1
    outlines = np.empty(runs[last, 0] * max(1, np.diff(firsts).max()), np.int64)
    count = start = row_start = origin = first_above = first_below = 0
    for run in range(len(runs)):
        end, label = runs[run, 0], runs[run, 2]
        has_above, has_below = row_start > 0, row_start + width < runs[last, 0]
        while runs[first_above, 0] + width <= start:
            first_above += 1
        while has_below and runs[first_below, 0] - width <= start:
            first_below += 1
        left = run - 1 if start > row_start else run
        right = run + 1 if end < row_start + width else run
        for entry in range(firsts[label], firsts[label + 1]):
            c = classes[entry]
            if not known[runs[run, 1], c]:
                continue
            offset = c * frame_length + origin - row_start
            opens = known[runs[left, 1], c] & ~inside[runs[left, 2], c]
            closes = known[runs[right, 1], c] & ~inside[runs[right, 2], c]
            above, below = first_above if has_above else run, first_below if has_below else run
            at = start
            while at < end:
                above_end = runs[above, 0] + width
                below_end = runs[below, 0] - width if has_below else end
                stop = min(end, above_end, below_end)
                if (known[runs[above, 1], c] & ~inside[runs[above, 2], c]) | (
                    known[runs[below, 1], c] & ~inside[runs[below, 2], c]
                ):
                    for pixel in range(at, stop):
                        outlines[count] = offset + pixel
                        count += 1
                else:
                    if opens and at == start:
                        outlines[count] = offset + at
                        count += 1
                    if closes and stop == end and not (opens and end == start + 1):
                        outlines[count] = offset + end - 1
                        count += 1
                above, below = above + int(stop == above_end), below + int(stop == below_end)
                at = stop
        start = end
        if end == row_start + width:
            row_start, origin = end, origin + row_length
    return outlines[:count]


@kernel
def _matches(
    outline: Ints, other: Ints, tolerance: float, row_length: int, frame_length: int, classes: int
) -> Ints:
    """Mark `other` as bits, a class at a time, and search the rows of a disc, the nearest first."""
    radius = int(tolerance)
    steps = np.arange(2 * radius + 1)
    rises = (steps + 1) // 2 * (1 - 2 * (steps % 2))
    reaches = np.sqrt(tolerance * tolerance - rises * rises).astype(np.int64)
    margin = radius * (row_length + 1)
    lows = margin + rises * row_length - reaches
    bits = np.zeros((frame_length + 2 * margin) // 32 + 2, np.int64)  # 32 to a word
    counts = np.zeros((2, classes), np.int64)
    starts = np.arange(classes + 1) * frame_length
    ours, theirs = np.searchsorted(outline, starts), np.searchsorted(other, starts)
    for c in range(classes):
        marked = other[theirs[c] : theirs[c + 1]] - starts[c] + margin
        for place in marked:
            bits[place >> 5] |= 1 << (place & 31)
        counts[0, c] = ours[c + 1] - ours[c]
        for pixel in outline[ours[c] : ours[c + 1]] - starts[c]:
            found = 0
            for row in range(len(lows)):
                low, length = pixel + lows[row], 2 * reaches[row] + 1
                while length > 0:
                    window = (bits[low >> 5] | bits[(low >> 5) + 1] << 32) >> (low & 31)
                    found |= window & ((1 << min(length, 32)) - 1)
                    low, length = low + 32, length - 32
                if found:
                    counts[1, c] += 1
                    break
        for place in marked:
            bits[place >> 5] = 0
    return counts
