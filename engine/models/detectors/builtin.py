"""The built-in detectors: for one photo, with no workspace and nothing to compile."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Pixels
from ...features.light import light_features
from ...features.sky import sky_features
from ..model_file import ModelFile, read_model_file
from ..odds import probability
from .learners import CastDetector, SkyDetector, unless_cast

KIND = "detectors"
PARAMETERS = Path(__file__).with_name("builtin.npz")
"""Rebuilt by ``scripts/build_detectors.py``."""


@dataclass(frozen=True)
class Detection:
    """Two scores on 0-1. Each is above a half for a detection, and is no calibrated probability."""

    pure_blue_sky: float
    bluish_cast: float


def detect(working: Pixels) -> Detection:
    """Look for pure blue sky and a bluish cast.

    Parameters
    ----------
    working : uint8, shape (48, 64, 3)
        The sRGB working image, at the default size.
    """
    sky_detector, cast_detector = _detectors()
    cast = cast_detector.scores(light_features(working)[None])
    sky = unless_cast(sky_detector.scores(sky_features(working)[None]), cast)
    return Detection(*probability(np.append(sky, cast)).tolist())


@cache
def _detectors() -> tuple[SkyDetector, CastDetector]:
    return read_model_file(PARAMETERS, {KIND: _detectors_in})


def _detectors_in(file: ModelFile) -> tuple[SkyDetector, CastDetector]:
    sky, cast = (
        {field.name: file.arrays[f"{detector.__name__}.{field.name}"] for field in fields(detector)}
        for detector in (SkyDetector, CastDetector)
    )
    return (
        SkyDetector(sky["scale"], sky["supports"], sky["weights"], float(sky["bias"])),
        CastDetector(cast["weights"], float(cast["bias"])),
    )
