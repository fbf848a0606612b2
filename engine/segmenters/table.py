"""The segmenters by name, and a choice of one with its parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from ..arrays import Pixels, Regions
from ..errors import InputError
from ..names import BEST, HUMAN
from .dino import DINO
from .edgeflow import EDGEFLOW
from .felzenszwalb import FELZENSZWALB
from .grid import GRID
from .kmeans import KMEANS
from .meanshift import MEANSHIFT
from .plugins import Plugins, load_plugins
from .scikit_image import QUICKSHIFT, SLIC, WATERSHED
from .segmenter import PretrainedSegmenter, Segmenter

if TYPE_CHECKING:
    from ..features.dinov2 import PatchFeatures

BUILT_IN = {
    segmenter.name: segmenter
    for segmenter in (
        KMEANS,
        EDGEFLOW,
        FELZENSZWALB,
        MEANSHIFT,
        DINO,
        SLIC,
        QUICKSHIFT,
        WATERSHED,
        GRID,
    )
}
DEFAULT_SEGMENTERS = ("kmeans", "edgeflow", "felzenszwalb", "meanshift", "grid")


class _Table(Mapping[str, Segmenter]):
    """The built-in segmenters, then the plug-ins, which are loaded only when they are needed."""

    @cached_property
    def plugins(self) -> Plugins:
        return load_plugins(reserved=(*BUILT_IN, HUMAN, BEST))

    def loaded_versions(self) -> dict[str, int]:
        """Return the version of each plug-in that this process has loaded, and load none."""
        loaded = self.plugins.segmenters if "plugins" in vars(self) else {}
        return {name: segmenter.version for name, segmenter in loaded.items()}

    def __getitem__(self, name: str) -> Segmenter:
        return BUILT_IN.get(name) or self.plugins.segmenters[name]

    def __iter__(self) -> Iterator[str]:
        return iter(BUILT_IN | self.plugins.segmenters)

    def __len__(self) -> int:
        return len(BUILT_IN) + len(self.plugins.segmenters)


SEGMENTERS = _Table()


def find_segmenter(name: str) -> Segmenter:
    """Look a segmenter up, in any letter case, or raise `InputError`."""
    key = name.strip().lower()
    if key in SEGMENTERS:
        return SEGMENTERS[key]
    unknown = f"There is no segmenter '{name}'. Choose from: {', '.join(SEGMENTERS)}."
    raise InputError(SEGMENTERS.plugins.problems.get(key, unknown))


@dataclass(frozen=True)
class SegmenterSpec:
    """A segmenter with checked parameters. Make one with `parse` or `of`.

    Its `str` is canonical: ``kmeans:k=6``, or the bare name when every value is the default.
    """

    name: str
    changes: tuple[tuple[str, float], ...] = ()
    """The values that differ from the defaults, in the segmenter's order."""

    @classmethod
    def parse(cls, text: str, more: Mapping[str, float] | None = None) -> Self:
        """Read ``NAME`` or ``NAME:key=value,key=value``, with `more` values besides."""
        name, _, settings = text.partition(":")
        values: dict[str, str | float] = dict(more or {})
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
        checked = segmenter.checked_values(values)
        changed = [p.name for p in segmenter.parameters if checked[p.name] != p.default]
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

    @property
    def pretrained(self) -> bool:
        """Whether it needs the photo's pretrained features."""
        return isinstance(self.segmenter, PretrainedSegmenter)

    def segment(self, working: Pixels, photo: "Pixels | PatchFeatures | None" = None) -> Regions:
        """Cut an image into regions.

        Parameters
        ----------
        working : ndarray of uint8, shape (height, width, 3)
            sRGB.
        photo
            For a `pretrained` segmenter: the larger picture that `working` was reduced from, or
            its features. By default they are computed from `working`.

        Returns
        -------
        regions : ndarray of int32, shape (height, width)
            Numbered from 0 without gaps, in the reading order of their first pixels.
        """
        if working.dtype != np.uint8 or working.shape[2:] != (3,) or not working.size:
            raise InputError(
                "A segmenter takes uint8 of shape (height, width, 3), not "
                f"{working.dtype} of shape {working.shape}."
            )
        features = [_features_of(working if photo is None else photo)] if self.pretrained else []
        regions: Regions = self.segmenter.function(working, *features, **self.values)
        return regions


def _features_of(photo: "Pixels | PatchFeatures") -> "PatchFeatures":
    """Round new features as the cache does, so that a photo has the same regions everywhere."""
    from ..features.dinov2 import PatchFeatures, dinov2_features

    if isinstance(photo, PatchFeatures):
        return photo
    return PatchFeatures.decode(dinov2_features(photo).encode())
