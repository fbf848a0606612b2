import numpy as np
import pytest
from skimage import segmentation
from sklearn.metrics import adjusted_rand_score

from eigenregions.engine.photos.read import read_photo, working_image
from eigenregions.engine.segmenters.table import SegmenterSpec


@pytest.fixture(scope="module")
def real(shared):
    paths = sorted(shared.glob("photos/*/images/*"))[::25]
    return [working_image(read_photo(path).pixels) for path in paths]


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("kmeans", 5, 7), ("felzenszwalb", 14, 28), ("meanshift", 8, 14), ("edgeflow", 6, 20)],
)
def test_defaults_give_about_as_many_regions_as_the_papers(real, name, least, most):
    assert least < np.mean([SegmenterSpec(name).segment(w).max() + 1 for w in real]) < most


@pytest.mark.parametrize("min_size", [1, 40])
def test_felzenszwalb_is_scikit_images(real, min_size):
    ours = SegmenterSpec.of("felzenszwalb", {"min_size": min_size}).segment
    scores = [
        adjusted_rand_score(
            ours(w).ravel(), segmentation.felzenszwalb(w, 50, 0.8, min_size).ravel()
        )
        for w in real
    ]
    assert np.mean(scores) > 0.99
