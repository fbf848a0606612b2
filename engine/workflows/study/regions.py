"""What a run keeps of each photo and region between its stages, and the files that hold it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ....db.files import replacing
from ...arrays import Bools, Floats, Ints, Truth
from ...basis.matching import region_truth


@dataclass(frozen=True, eq=False)
class _Table:
    """Arrays with one row per item."""

    @classmethod
    def joined(cls, tables: Iterable[Self]) -> Self:
        """Return the rows of at least one table, end to end."""
        columns = zip(*(table.arrays().values() for table in tables), strict=True)
        return cls(*map(np.concatenate, columns))

    def take(self, rows: Bools | Ints) -> Self:
        """Return some of the rows."""
        return type(self)(*(array[rows] for array in self.arrays().values()))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the columns by name."""
        return dict(vars(self))

    def records(self) -> NDArray[np.void]:
        """Return the table as one structured array, which is quick to store."""
        columns = self.arrays()
        layout = [(name, array.dtype, array.shape[1:]) for name, array in columns.items()]
        return np.rec.fromarrays(list(columns.values()), layout)

    @classmethod
    def from_records(cls, records: NDArray[np.void]) -> Self:
        """Undo `records`."""
        return cls(*(np.ascontiguousarray(records[field.name]) for field in fields(cls)))


@dataclass(frozen=True, eq=False)
class RegionTable(_Table):
    """One segmenter's regions, in the order of their photos."""

    photo: Ints
    """The photo's position in the run."""
    number: Ints
    """The region's number in its photo."""
    features: Floats
    """Shape (regions, ``FEATURE_NAMES``)."""
    cell_counts: Ints
    """Shape (regions, cells); over the pixels of a cell, the coverage."""
    yes: Ints
    """The region's pixels that are each class, shape (regions, classes)."""
    no: Ints
    """Those known not to be."""

    def truth(self, class_index: int, purity: float) -> Truth:
        """Return each region's label, for a classifier of one class."""
        area = self.cell_counts.sum(axis=1)
        return region_truth(self.yes[:, class_index], self.no[:, class_index], area, purity)


@dataclass(frozen=True, eq=False)
class PhotoTable(_Table):
    """Each photo's masks on the grid, and how the segmenters did on it."""

    yes: Floats
    """The coverage of each class, shape (photos, classes, cells)."""
    no: Floats
    """The coverage of what is known not to be the class."""
    in_sample: Bools
    """Whether the photo is in each class's sample, shape (photos, classes)."""
    fit: Floats
    """Shape (photos, classes, segmenters); NaN outside the sample."""
    iou: Floats
    """Of the matched regions with the mask; shaped as `fit`."""
    matched: Ints
    """The number of matched regions; shaped as `fit`."""
    regions: Ints
    """The number of regions, shape (photos, segmenters)."""
    milliseconds: Floats
    """The time taken to segment; shaped as `regions`."""


@dataclass(frozen=True)
class ChunkFile:
    """The tables of a few photos of one fold. A file that exists is whole: it is a checkpoint."""

    path: Path
    positions: range
    fold: int

    def write(self, photos: PhotoTable, regions: Iterable[RegionTable]) -> None:
        """Store the photos, and each segmenter's regions with `photo` counted from 0."""
        with replacing(self.path) as scratch:
            np.savez(scratch, *(table.records() for table in regions), photos=photos.records())

    def photos(self) -> PhotoTable:
        """Read the photos."""
        with np.load(self.path) as stored:
            return PhotoTable.from_records(stored["photos"])

    def regions(self, segmenter_index: int) -> RegionTable:
        """Read one segmenter's regions."""
        with np.load(self.path) as stored:
            table = RegionTable.from_records(stored[f"arr_{segmenter_index}"])
        return replace(table, photo=table.photo + self.positions.start)
