"""A mask: raw values, their legend, and the classes that were looked for."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, SizeWH, Truth
from engine.masks.legend import Legend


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

    @cached_property
    def present(self) -> dict[tuple[str, ...], list[int]]:
        """The values that occur, gathered by what they are named, in the order of the names."""
        flat = self.values.ravel()
        run_starts = flat[np.flatnonzero(flat[1:] != flat[:-1]) + 1]
        gathered: dict[tuple[str, ...], list[int]] = {}
        for value in np.unique(np.append(run_starts, flat[0])).tolist():
            gathered.setdefault(self.legend.names[value], []).append(value)
        return dict(sorted(gathered.items()))

    def truth(self, name: str) -> Truth:
        """Return ``YES``, ``NO`` or ``UNKNOWN`` for the class `name` at each pixel."""
        truth = np.empty(self.values.shape, np.int8)
        for values in self.present.values():
            truth[self._where(values)] = self.legend.verdict(values[0], name, self.looked_for)
        return truth

    def shares(self) -> dict[str, float]:
        """Return the share of the frame of each class that was looked for or is marked."""
        shares = dict.fromkeys(sorted(self.looked_for), 0.0)
        for names, values in self.present.items():
            share = int(np.count_nonzero(self._where(values))) / self.values.size
            for name in self.legend.classes.intersection(names):
                shares[name] = shares.get(name, 0.0) + share
        return shares

    def resized(self, size_wh: SizeWH) -> "Mask":
        """Return the mask at another size: each pixel takes the class with most area under it."""
        winner = np.zeros(size_wh[::-1], np.int32)
        most = np.zeros(size_wh[::-1], np.float32)
        for values in self.present.values():
            inside = self._where(values).astype(np.float32)
            area = cv2.resize(inside, size_wh, interpolation=cv2.INTER_AREA)
            winner[area > most] = values[0]
            np.maximum(most, area, out=most)
        return Mask(winner, self.legend, self.looked_for)

    def _where(self, values: list[int]) -> Bools:
        found: Bools = self.values == values[0]
        for value in values[1:]:
            found |= self.values == value
        return found
