"""The built-in detectors: for one photo, with no workspace and nothing to compile."""

from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Pixels
from ...features.light import light_features
from ...features.sky import sky_features
from ..odds import probability
from .learners import CastDetector, SkyDetector, unless_cast

PARAMETERS = Path(__file__).with_name("builtin.npz")
"""Rebuilt by ``scripts/build_detectors.py``."""


@dataclass(frozen=True)
class Detection:
    """Two scores on 0-1. Each is above a half for a detection, and is no calibrated probability."""

    pure_blue_sky: float
    bluish_cast: float


def detect(working: Pixels) -> Detection:
    """Look for pure blue sky and a bluish cast in a working image of the default size."""
    sky_detector, cast_detector = _detectors()
    cast = cast_detector.scores(light_features(working)[None])
    sky = unless_cast(sky_detector.scores(sky_features(working)[None]), cast)
    return Detection(*probability(np.append(sky, cast)).tolist())


def save_detectors(sky: SkyDetector, cast: CastDetector, path: Path = PARAMETERS) -> None:
    """Write two detectors as the plain arrays that `detect` reads."""
    arrays = {
        f"{type(detector).__name__}.{name}": np.asarray(value, np.float32)
        for detector in (sky, cast)
        for name, value in asdict(detector).items()
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def _detectors() -> tuple[SkyDetector, CastDetector]:
    with np.load(PARAMETERS) as arrays:
        sky, cast = (
            [arrays[f"{kind.__name__}.{field.name}"] for field in fields(kind)]
            for kind in (SkyDetector, CastDetector)
        )
    return SkyDetector(*sky), CastDetector(*cast)
