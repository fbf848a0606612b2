import numpy as np
import pytest
from skimage import data

from eigenregions.engine.photos.read import working_image


@pytest.fixture(scope="session")
def workings():
    """scikit-image's sample photos at the working size."""
    return [working_image(load()) for load in (data.astronaut, data.coffee, data.chelsea)]


@pytest.fixture
def quadrants():
    """Four flat colours, and the regions that they should give."""
    regions = np.kron([[0, 1], [2, 3]], np.ones((24, 32), int))
    return np.uint8([[220, 30, 30], [30, 200, 60], [20, 40, 210], [240, 240, 240]])[
        regions
    ], regions
