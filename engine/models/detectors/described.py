"""Examples as the detectors see them: rows of features."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Truth
from ...basis.matching import overlaps, region_truth
from ...features.light import LIGHT, light_features
from ...features.photo import GLOBAL, global_features, pooled_features
from ...features.region import FEATURE_NAMES, REGION, region_features
from ...features.sky import SKY, sky_features
from ...masks.legend import NO
from ...segmenters.table import SegmenterSpec
from .examples import BLUE_B, DetectorExample

_DC_LAB = SegmenterSpec("kmeans")
RECIPE = (2, _DC_LAB.version, *map(str, (REGION, GLOBAL, LIGHT, SKY)))
"""For caches. Its first number goes up whenever the examples change."""
_MEAN_B = FEATURE_NAMES.index("mean_b")


@dataclass(frozen=True, eq=False)
class Described:
    """The features and truths of examples, a row for each.

    Attributes
    ----------
    kinds, pure_blue_sky, bluish_cast
        As in `DetectorExample`.
    light, sky, overall, pooled
        From `light_features`, `sky_features`, `global_features` and `pooled_features`.
    region_counts
        The number of each example's regions.
    regions, blue_sky
        A row for each region: its `region_features`, and whether it is blue sky.
    """

    kinds: NDArray[np.str_]
    pure_blue_sky: Truth
    bluish_cast: Truth
    light: Floats
    sky: Floats
    overall: Floats
    pooled: Floats
    region_counts: Ints
    regions: Floats
    blue_sky: Truth

    @classmethod
    def of(cls, example: DetectorExample) -> "Described":
        """Describe one example, cut into regions by the paper's segmenter."""
        regions = _DC_LAB.segment(example.working)
        features = region_features(example.working, regions)
        blue_sky = region_truth(*overlaps(regions, example.sky), np.bincount(regions.ravel()))
        blue_sky[features[:, _MEAN_B] >= BLUE_B] = NO
        return cls(
            np.array([example.kind]),
            np.array([example.pure_blue_sky], np.int8),
            np.array([example.bluish_cast], np.int8),
            light_features(example.working)[None],
            sky_features(example.working)[None],
            global_features(example.working)[None],
            pooled_features(features)[None],
            np.array([len(features)]),
            features,
            blue_sky,
        )

    @classmethod
    def joined(cls, parts: Sequence["Described"]) -> "Described":
        """Put the rows of `parts` one after another."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))
