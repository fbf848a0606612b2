"""A mask: raw values, their legend, and the classes that were looked for."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Regions, SizeWH, Truth
from ..runtime.kernels import kernel
from ..runtime.workers import lazy
from .encoding import encode_runs, run_lengths
from .legend import Legend

Value = TypeVar("Value", bound=np.generic)

_MOST_TABULATED_AREAS = 100_000  # regions times new pixels; with more, the kernel is quicker


@dataclass(frozen=True, eq=False)
class Mask:
    """What someone marked on a photo.

    Attributes
    ----------
    values
        Shape (height, width), upright, covering the photo's frame at any scale. Every value is
        in the legend and lies in 0..2**24 - 1; a colour is ``red << 16 | green << 8 | blue``.
    legend
        What the values mean.
    looked_for
        The classes that would have been marked had they been there.
    """

    values: NDArray[np.int32]
    legend: Legend
    looked_for: frozenset[str]

    @lazy
    def present(self) -> dict[tuple[str, ...], list[int]]:
        """The values that occur, gathered by what they are named, in the order of the names."""
        gathered: dict[tuple[str, ...], list[int]] = {}
        for value in sorted(set(self._runs[0].tolist())):
            gathered.setdefault(self.legend.names[value], []).append(value)
        return dict(sorted(gathered.items()))

    def truth(self, name: str) -> Truth:
        """Say for each pixel whether it is the class `name`.

        Returns
        -------
        (height, width) ndarray of int8
            ``YES`` (1), ``NO`` (0) or ``UNKNOWN`` (-1), by `Legend.verdict`.
        """
        verdicts = [self.legend.verdict(v[0], name, self.looked_for) for v in self.present.values()]
        return np.array(verdicts, np.int8)[self.regions]

    def shares(self) -> dict[str, float]:
        """Return the fraction of the frame, 0 to 1, of each class that is looked for or marked."""
        shares = dict.fromkeys(sorted(self.looked_for), 0.0)
        areas, classes = np.bincount(self._run_regions, self._runs[1]), self.legend.classes
        for names, share in zip(self.present, (areas / self.values.size).tolist(), strict=True):
            for name in classes.intersection(names):
                shares[name] = shares.get(name, 0.0) + share
        return shares

    def resized(self, size_wh: SizeWH) -> "Mask":
        """Return the mask at another size: each pixel takes the class with most area under it."""
        if self.values.shape == size_wh[::-1]:
            return self
        first_values = np.array([values[0] for values in self.present.values()], np.int32)
        count, (width, height) = len(first_values), size_wh
        if height <= len(self.values) and count * width * height <= _MOST_TABULATED_AREAS:
            winners = area_table(self.region_runs, self.values.shape, count, size_wh).argmax(axis=2)
        else:
            winners = area_vote(self.regions, count, width, height)
        return Mask(first_values[winners], self.legend, self.looked_for)

    def painted(self, by_region: NDArray[Value]) -> NDArray[Value]:
        """Return ``by_region[self.regions]``, several times as fast on a large mask."""
        return np.repeat(by_region[self._run_regions], self._runs[1]).reshape(self.values.shape)

    def encoded(self) -> bytes:
        """Return the values as they are stored."""
        return encode_runs(self.values.shape, self._runs)

    @lazy
    def regions(self) -> Regions:
        """The mask as a segmentation, with one int32 label for each entry of `present`."""
        return np.repeat(self._run_regions, self._runs[1]).reshape(self.values.shape)

    @property
    def region_runs(self) -> tuple[Regions, Ints]:
        """`regions` in reading order, as the label and the length of each run of equal values."""
        return self._run_regions, self._runs[1]

    @lazy
    def _runs(self) -> tuple[Ints, Ints]:
        return run_lengths(self.values)

    @lazy
    def _run_regions(self) -> Regions:
        """The region of each run. Work is done on runs, which are far fewer than pixels."""
        gathered = enumerate(self.present.values())
        values, regions = np.array(sorted((v, n) for n, same in gathered for v in same), np.int32).T
        run_regions: Regions = regions[np.searchsorted(values, self._runs[0])]
        return run_regions


def area_table(
    runs: tuple[Regions, Ints], shape: tuple[int, ...], count: int, size_wh: SizeWH
) -> Floats:
    """Return the area of each region under each new pixel, in the exact units of `area_vote`.

    The time grows with the runs and not with the old pixels, and Numba need not be loaded.

    Parameters
    ----------
    runs, shape
        The label and length of each run, in reading order, and their height and width.
    count, size_wh
        The number of labels, and the new size in pixels, which is no higher than the old.

    Returns
    -------
    (height, width, count) ndarray of float
    """
    (labels, lengths), (old_height, old_width), (width, height) = runs, shape, size_wh
    # A region steps up where its run or a row starts, and the region before it steps down.
    ends, row_starts = lengths.cumsum(), np.arange(old_height) * old_width
    inside = ends % old_width > 0
    first = labels[ends.searchsorted(row_starts, "right")]
    label = np.concatenate([first, labels[1:][inside[:-1]], labels[inside]])
    row, column = np.divmod(np.concatenate([row_starts, ends[inside], ends[inside]]), old_width)
    step = np.ones(len(label))
    step[old_height + np.count_nonzero(inside) :] = -1
    # A step is shared between two new rows, and is complete from the next new column on.
    y, above = np.divmod(row * height, old_height)
    x, before = np.divmod(column * width, old_width)
    tall = np.minimum(old_height - above, height)
    steps = step * np.array([tall, height - tall])[:, None] * np.array([old_width - before, before])
    corners = np.array([[0, 1], [width + 1, width + 2]])[..., None] * count
    places = (y * (width + 1) + x) * count + label + corners
    table = np.bincount(places.ravel(), steps.ravel(), (height + 1) * (width + 1) * count)
    return table.reshape(height + 1, width + 1, count)[:-1, :-1].cumsum(axis=1, dtype=float)


@kernel
def area_vote(regions: Regions, count: int, width: int, height: int) -> Regions:
    """Give each new pixel the region, of `count`, with most area under it; the lowest on a tie.

    Lengths are whole multiples of 1 / (old size * new size), so the areas are exact.

    Parameters
    ----------
    regions : (old height, old width) ndarray of int32
        Labels from 0 to ``count - 1``.
    count, width, height : int
        The number of labels, and the new size in pixels.

    Returns
    -------
    (height, width) ndarray of int32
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
