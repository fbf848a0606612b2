"""For tests that need pretrained weights."""

import os

import pytest

from eigenregions.engine.features.dinov2 import load_dinov2
from eigenregions.engine.runtime.weights import WeightsUnavailableError


def need_dinov2():
    """Download the weights if need be. Where they cannot be had it is a skip, except in CI."""
    try:
        load_dinov2()
    except WeightsUnavailableError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
