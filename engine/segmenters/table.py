"""The segmenters by name, and a choice of one with its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ..arrays import Pixels, Regions
from ..errors import InputError
from .edgeflow import EDGEFLOW
from .felzenszwalb import FELZENSZWALB
from .grid import GRID
from .kmeans import KMEANS
from .meanshift import MEANSHIFT
from .scikit_image import QUICKSHIFT, SLIC, WATERSHED
from .segmenter import Segmenter

SEGMENTERS = {
    segmenter.name: segmenter
    for segmenter in (
        KMEANS,
        EDGEFLOW,
        FELZENSZWALB,
        MEANSHIFT,
        SLIC,
        QUICKSHIFT,
        WATERSHED,
        GRID,
    )
}
DEFAULT_SEGMENTERS = ("kmeans", "edgeflow", "felzenszwalb", "meanshift", "grid")


def find_segmenter(name: str) -> Segmenter:
    """Look a segmenter up, in any letter case."""
    try:
        return SEGMENTERS[name.strip().lower()]
    except KeyError:
        choices = ", ".join(SEGMENTERS)
        raise InputError(f"There is no segmenter '{name}'. Choose from: {choices}.") from None


@dataclass(frozen=True)
class SegmenterSpec:
    """A segmenter with checked parameters. Make one with `parse` or `of`.

    Its `str` is canonical: ``kmeans:k=6``, or the bare name when every value is the default.
    """

    name: str
    changes: tuple[tuple[str, float], ...] = ()
    """The values that differ from the defaults, in the segmenter's order."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read ``NAME`` or ``NAME:key=value,key=value``."""
        name, _, settings = text.partition(":")
        values: dict[str, str] = {}
        for setting in filter(str.strip, settings.split(",")):
            key, _, value = setting.partition("=")
            key = key.strip().lower().replace("-", "_")
            if key in values:
                raise InputError(f"'{text}' sets {key} twice.")
            values[key] = value.strip()
        return cls.of(name, values)

    @classmethod
    def of(cls, name: str, values: Mapping[str, str | float]) -> Self:
        """Check `values`; parameters that they leave out keep their defaults."""
        segmenter = find_segmenter(name)
        parameters = {parameter.name: parameter for parameter in segmenter.parameters}
        try:
            for key in values:
                if key not in parameters:
                    raise InputError(f"there is no parameter '{key}'")
            checked = {key: parameters[key].check(value) for key, value in values.items()}
        except InputError as error:
            valid = "; ".join(map(str, segmenter.parameters))
            raise InputError(f"{segmenter.name}: {error}. Set key=value for: {valid}.") from None
        changed = [key for key, p in parameters.items() if checked.get(key, p.default) != p.default]
        return cls(segmenter.name, tuple((key, checked[key]) for key in changed))

    def __str__(self) -> str:
        settings = ",".join(f"{key}={value}".removesuffix(".0") for key, value in self.changes)
        return f"{self.name}:{settings}" if settings else self.name

    @property
    def segmenter(self) -> Segmenter:
        """The algorithm, with its summary and typed parameters."""
        return find_segmenter(self.name)

    @property
    def values(self) -> dict[str, float]:
        """Every parameter's value, defaults included."""
        return {p.name: p.type(p.default) for p in self.segmenter.parameters} | dict(self.changes)

    @property
    def version(self) -> int:
        """The algorithm's version, for cache keys."""
        return self.segmenter.version

    def segment(self, working: Pixels) -> Regions:
        """Cut a working image into regions, numbered in reading order of their first pixels."""
        return self.segmenter.function(working, **self.values)
