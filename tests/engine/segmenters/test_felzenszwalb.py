import numpy as np
import pytest
from skimage import segmentation
from sklearn.metrics import adjusted_rand_score

from eigenregions.engine.segmenters.felzenszwalb import felzenszwalb


@pytest.mark.parametrize(
    ("k", "sigma", "min_size"), [(50, 0.8, 40), (50, 0.8, 1), (400, 0.4, 10), (10, 2.5, 5)]
)
def test_regions_are_scikit_images(workings, k, sigma, min_size):
    for working in workings:
        ours = felzenszwalb(working, k=k, sigma=sigma, min_size=min_size)
        theirs = segmentation.felzenszwalb(working, k, sigma, min_size)
        assert adjusted_rand_score(ours.ravel(), theirs.ravel()) > 0.99
        assert np.bincount(ours.ravel()).min() >= min_size


def test_k_is_on_the_scale_of_0_to_255():
    pair = np.uint8([[[0, 0, 0], [30, 40, 0]]])
    assert felzenszwalb(pair, k=49, sigma=0, min_size=1).max() == 1
    assert felzenszwalb(pair, k=51, sigma=0, min_size=1).max() == 0
