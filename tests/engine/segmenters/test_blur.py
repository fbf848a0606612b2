import numpy as np
import pytest
from scipy import ndimage

from eigenregions.engine.segmenters.blur import blur_planes


@pytest.mark.parametrize(
    ("shape", "sigma"), [((3, 20, 9), 1.0), ((4, 2, 7), 2.5), ((2, 1, 1), 1.0)]
)
def test_planes_are_blurred_apart_even_when_the_blur_is_taller_than_they_are(shape, sigma):
    planes = np.random.default_rng(0).random(shape, np.float32)
    expected = ndimage.gaussian_filter(planes, sigma, axes=(1, 2))
    np.testing.assert_allclose(blur_planes(planes, sigma), expected, atol=1e-5)
