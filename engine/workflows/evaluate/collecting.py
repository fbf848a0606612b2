"""Gathering the results of single photos into the tables of an evaluation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...formats.dataset import some
from ...masks.legend import OTHER_NAME
from ...stats.evaluation import AREAS, MEAN
from ...stats.overlap import ERROR_GRID_WH, ClassScores
from ...stats.partitions import REGION_MEASURES
from ...text import counted
from .cases import Scored


class Collector:
    """Gathers the photos' results as packed rows, with classes and segmenters as numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._codes: dict[str, int] = {}
        self._sought: set[str] = set()
        self._rescaled: Counter[str] = Counter()
        self._foreign: dict[str, list[str]] = {}
        self._numbers, self._boundary_f, self._errors, self._cells = (bytearray() for _ in range(4))
        self._regions: list[tuple[Any, ...]] = []

    def add(self, scored: Scored) -> None:
        """Take in one photo."""
        self._sought |= scored.sought
        self._rescaled.update(scored.rescaled)
        for name, scores in scored.classes.items():
            self._add_classes(scored.position, self.names.index(name), scores)
        self._regions += [(scored.position, name, *row) for name, row in scored.regions.items()]

    def _add_classes(self, position: int, model: int, scores: ClassScores) -> None:
        held = np.flatnonzero(scores.areas.any(axis=1))
        numbers = np.empty((len(held), 6), np.int32)
        numbers[:, :2], numbers[:, 2] = (position, model), self._coded(scores.classes)[held]
        numbers[:, 3:] = scores.areas[held]
        self._numbers += numbers.tobytes()
        self._boundary_f += scores.boundary_f[held].tobytes()
        self._errors += scores.errors[held].astype(np.float16).tobytes()
        true, predicted = np.nonzero(scores.confusion)
        cells = np.empty((len(true), 5), np.int32)
        cells[:, :2], cells[:, 4] = (position, model), scores.confusion[true, predicted]
        cells[:, 2] = self._coded(scores.truth_labels)[true]
        cells[:, 3] = self._coded(scores.predicted_labels)[predicted]
        self._cells += cells.tobytes()

    def _coded(self, names: Sequence[str]) -> NDArray[np.int32]:
        return np.array([self._codes.setdefault(n, len(self._codes)) for n in names], np.int32)

    def class_tables(self) -> tuple[pd.DataFrame, NDArray[np.float16], pd.DataFrame]:
        """Return the rows, errors and confusion of an `Evaluation`, for the truth's classes."""
        if not self._numbers:
            return self.regions()
        numbers = np.frombuffer(self._numbers, np.int32).reshape(-1, 6)
        errors = np.frombuffer(self._errors, np.float16).reshape(len(numbers), 2, -1)
        boundary_f = np.frombuffer(self._boundary_f)
        rows = self._table(numbers, ["class"], AREAS).assign(boundary_f=boundary_f)
        sought = np.array([name in self._sought for name in self._codes])[numbers[:, 2]]
        foreign = rows[~sought & (rows["class"] != OTHER_NAME)].groupby("segmenter")["class"]
        self._foreign = {str(name): sorted(set(classes)) for name, classes in foreign}
        counts = np.frombuffer(self._cells, np.int32).reshape(-1, 5)
        cells = self._table(counts, ["class", "predicted"], ["pixels"])
        if sought.all():
            return rows, errors, cells
        return rows[sought].reset_index(drop=True), errors[sought], cells

    def _table(self, numbers: NDArray[np.int32], named: list[str], rest: list[str]) -> pd.DataFrame:
        table = pd.DataFrame(numbers, columns=["position", "segmenter", *named, *rest], copy=False)
        classes = pd.Index([f"{name} (class)" if name == MEAN else name for name in self._codes])
        for column in ("segmenter", *named):
            names = pd.Index(self.names) if column == "segmenter" else classes
            table[column] = pd.Categorical.from_codes(table[column].to_numpy(), names)
        return table

    def regions(self) -> tuple[pd.DataFrame, NDArray[np.float16], pd.DataFrame]:
        """Return the same for regions, which have rows alone."""
        columns = ["position", "segmenter", *REGION_MEASURES, "regions", "pixels"]
        rows = pd.DataFrame(self._regions, columns=columns).astype({"regions": int, "pixels": int})
        errors = np.zeros((len(rows), 0, np.prod(ERROR_GRID_WH)), np.float16)
        cells = self._table(np.empty((0, 5), np.int32), ["class", "predicted"], ["pixels"])
        return rows, errors, cells

    def notes(self) -> Iterator[str]:
        """Yield what a reader should know of the maps. Ask after the tables."""
        for name, classes in self._foreign.items():
            yield (
                f"{name} predicts classes that the truth does not have: {some(classes)}. They are "
                "wrong wherever the truth names a class."
            )
        for name, count in self._rescaled.items():
            yield f"{counted(count, 'map')} of {name} had another size, and got that of the mask."
