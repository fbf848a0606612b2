"""What the values of masks and maps mean, when they are read for an evaluation."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from ...errors import InputError
from ...formats.choices import NO_CHOICES, Choices, Encoding
from ...formats.legends.class_files import Classes
from ...formats.rasters.files import Raster, Values, distinct
from ...formats.rasters.meanings import as_regions, by_legend
from ...formats.renaming import rename
from ...masks.legend import Legend, is_class
from ...masks.mask import Mask
from ...stats.overlap import STRAY
from .inputs import GroundTruth

_LEAST_BLEND_GAP = 16
"""Between legend values that lie this far apart, another value may be a blend of the two."""


@dataclass(frozen=True)
class Reading:
    """How the user wants masks and maps to be read.

    Attributes
    ----------
    classes, choices
        The legend or renaming, and the other decisions, that were given.
    regions
        Whether only the regions are compared, so that maps need no legend.
    """

    classes: Classes = field(default_factory=Classes)
    choices: Choices = NO_CHOICES
    regions: bool = False

    def legend_for(self, model: str, truth: GroundTruth, nearby: Classes | None = None) -> Classes:
        """Return the legend of maps that bring none: the given, one `nearby` or the truth's."""
        legends = [self.classes, *([nearby] if nearby else []), truth.legend]
        legend = next((each for each in legends if each.names), Classes())
        if self.regions or not truth.has_classes:
            return Classes()
        if not legend.names:
            raise InputError(
                f"No legend says what the values of {model} are. Put a classes.csv beside its "
                "maps, or give --classes FILE. For maps without classes, give --regions."
            )
        return legend.numbered(self.choices.count_from)


class Meaning:
    """Reads rasters by a legend and the `given` renaming, or without a legend as regions."""

    def __init__(self, legend: Classes, given: Classes, encoding: Encoding | None = None) -> None:
        self._legend, self._encoding = legend, encoding
        self._has_classes = bool(legend.names)
        self._classes = frozenset(filter(is_class, legend.names))
        tables = (
            [legend]
            if legend.renaming == given.renaming and legend.may_contain == given.may_contain
            else [legend, given]
        )
        self._renamings = [table for table in tables if table.renaming or table.may_contain]
        gaps = np.diff(sorted(legend.values))
        self._may_blend = gaps.min(initial=_LEAST_BLEND_GAP) >= _LEAST_BLEND_GAP
        self._by_number = (
            min(legend.values, default=-1) >= 0
            and not legend.range_starts
            and (encoding in ("values", "greys") or not (encoding or legend.colours))
        )

    def of_mask(self, raster: Raster, name: str) -> Mask:
        """Read the truth. A value that is not in the legend raises `InputError`."""
        if not self._has_classes:
            return as_regions(raster, name, self._encoding)
        mask = self._plain(raster) or by_legend(raster, self._legend, name, self._encoding)
        return self._renamed(mask)

    def of_map(self, raster: Raster, name: str) -> Mask:
        """Read a prediction. A value that is not in the legend is wrong wherever it lies."""
        in_colour = raster.kind == "colours"
        known = self._legend.colours if in_colour else self._legend.values
        if mask := self._plain(raster):
            return self._renamed(mask)
        if self._may_blend or raster.kind != "numbers" or self._legend.colours:
            with suppress(InputError):
                return self.of_mask(raster, name)
        strays = {
            value: (f"{STRAY}#{value:06x}" if in_colour else f"{STRAY}{value}",)
            for value in distinct(raster.values)
            if value not in known
        }
        if raster.lossy or not (known and strays):
            return self.of_mask(raster, name)
        wider = Classes(colours=known | strays) if in_colour else Classes(known | strays)
        return self._renamed(by_legend(raster if in_colour else Raster(raster.values), wider, name))

    def _plain(self, raster: Raster) -> Mask | None:
        """Spare the usual file a pass: its runs, which scoring needs, show that the legend fits."""
        if self._by_number and raster.kind == "numbers" and not raster.lossy:
            mask = Mask(_narrowed(raster.values), Legend(self._legend.values), self._classes)
            with suppress(KeyError):
                return mask if mask.present else None
        return None

    def _renamed(self, mask: Mask) -> Mask:
        for table in self._renamings:
            mask = rename(mask, table.renaming, table.may_contain)
        return mask


def _narrowed(values: Values) -> Values:
    """Hold 8-bit values in a quarter of the memory, which is then reused from file to file."""
    fits = np.bitwise_or.reduce(values, axis=None) >> 8 == 0
    return cast(Values, values.astype(np.uint8)) if fits else values
