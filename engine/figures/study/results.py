"""The tables of one finished run, as its figures need them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...arrays import SizeWH
from ...basis.basis import Basis
from ...names import HUMAN
from ..colours import class_colour
from . import paper


@dataclass(frozen=True, eq=False)
class Results:
    """Each table is the view of that name, with short names for segmenters. Never change them."""

    version: str
    """Differs between runs, namings and additions, so that figures can be remembered by it."""
    grid_wh: SizeWH
    classes: pd.DataFrame
    bases: pd.DataFrame
    eigenregions: pd.DataFrame
    reconstruction: pd.DataFrame
    distances: pd.DataFrame
    scores: pd.DataFrame
    subsets: pd.DataFrame
    rates: pd.DataFrame
    predictions: pd.DataFrame
    labels: Mapping[str, str] = field(default_factory=dict)
    """The short name of each segmenter that has one, by its spec."""
    left_out: Collection[str] = ()
    """The analyses that the run lacks. Without ``subsets`` or ``classifiers``, a table is empty."""

    @property
    def class_names(self) -> list[str]:
        """The studied classes, in the run's order."""
        return list(self.classes["class"])

    @property
    def segmenters(self) -> list[str]:
        """The run's segmenters, without the human masks."""
        return [name for name in self.scores["segmenter"].unique() if name != HUMAN]

    def label(self, spec: str) -> str:
        """Return the name that a segmenter has in these tables."""
        return self.labels.get(spec, spec)

    def spec(self, name: str) -> str:
        """Return what a segmenter of these tables is, whatever the user calls it."""
        return next((spec for spec, label in self.labels.items() if label == name), name)

    def published(self, class_name: str) -> dict[str, float]:
        """Return the paper's distances for a class, by the names of the segmenters that ran."""
        distances = paper.DISTANCES.get(class_name, {})
        specs = {name: self.spec(name) for name in self.segmenters}
        return {name: distances[spec] for name, spec in specs.items() if spec in distances}

    def class_colour(self, name: str) -> str:
        """Return the colour that a class has throughout this run."""
        return class_colour(name, self.class_names)

    def basis(self, class_name: str, segmenter: str) -> Basis | None:
        """Return a stored basis, whose variances are shares, or None if it has no eigenregion."""
        rows = rows_of(self.eigenregions, class_name, segmenter).sort_values("component")
        if rows.empty:
            return None
        mean = rows_of(self.bases, class_name, segmenter)["mean"].iloc[0]
        vectors = np.stack(list(rows["vector"]))
        return Basis(np.asarray(mean), vectors, rows["variance_share"].to_numpy())

    def to_human(self) -> pd.DataFrame:
        """Return each segmenter's distances to the human basis."""
        distances = self.distances
        return distances[(distances["reference"] == HUMAN) & (distances["segmenter"] != HUMAN)]


def rows_of(table: pd.DataFrame, class_name: str, segmenter: str | None = None) -> pd.DataFrame:
    """Return the rows of a class, or of one segmenter on it."""
    wanted = table["class"] == class_name
    return table[wanted if segmenter is None else wanted & (table["segmenter"] == segmenter)]
