import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import color, data
from skimage.feature import graycomatrix, graycoprops

from eigenregions.engine.features.region import FEATURE_NAMES, TABLE_2_FEATURES, region_features
from eigenregions.engine.photos.colour import srgb_to_lab
from eigenregions.engine.photos.read import working_image
from eigenregions.engine.segmenters.table import SegmenterSpec


def features_from_libraries(working, inside):
    lab = color.rgb2lab(working)
    values = np.dstack([working, lab])[inside]
    offsets = (lab - lab[inside].mean(axis=0)) * inside[..., None]
    height, width = inside.shape
    down, across = -(-height // 48), -(-width // 64)
    spectrum = np.fft.fft2(offsets[..., 0], (48 * down, 64 * across))[::down, ::across]

    levels = np.minimum(srgb_to_lab(working)[..., 0] * np.float32(0.32), 31).astype(np.uint8)
    counts = graycomatrix(np.where(inside, levels, 32), [1], np.arange(4) * np.pi / 4, 33, True)
    matrix = counts[:32, :32].sum(axis=3, keepdims=True)
    if not matrix.any():
        matrix[0, 0] = 1
    p = matrix[..., 0, 0] / matrix.sum()
    i, j = np.indices(p.shape)
    spread = i + j - 2 * graycoprops(matrix, "mean").item()
    return [
        *values.mean(axis=0),
        *values.std(axis=0),
        np.linalg.norm(offsets[inside], axis=1).mean(),
        abs(spectrum).mean() / np.sqrt(inside.sum()),
        graycoprops(matrix, "ASM").item(),
        graycoprops(matrix, "contrast").item(),
        (p / (1 + abs(i - j))).sum(),
        graycoprops(matrix, "homogeneity").item(),
        graycoprops(matrix, "entropy").item() / np.log(2),
        (p * spread**3).sum(),
        (p * spread**4).sum(),
        inside.mean(),
    ]


def assert_matches_libraries(working, regions):
    features = region_features(working, regions)
    assert features.dtype == np.float32
    expected = [features_from_libraries(working, regions == r) for r in range(regions.max() + 1)]
    np.testing.assert_allclose(features, expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("size_wh", [(64, 48), (150, 101)])
@pytest.mark.parametrize("segmenter", ["kmeans", "edgeflow"])
def test_features_of_a_photo_match_the_libraries(size_wh, segmenter):
    working = working_image(data.astronaut(), size_wh)
    assert_matches_libraries(working, SegmenterSpec(segmenter).segment(working))


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 12), st.integers(0, 1000))
def test_features_of_scattered_regions_match_the_libraries(height, width, count, seed):
    random = np.random.default_rng(seed)
    regions = np.unique_inverse(random.integers(count, size=(height, width))).inverse_indices
    assert_matches_libraries(random.integers(256, size=(height, width, 3), dtype=np.uint8), regions)


def test_a_black_and_a_white_pixel_by_hand():
    row = region_features(np.uint8([[[0] * 3, [255] * 3]]), np.zeros((1, 2), np.int32))[0]
    named = dict(zip(FEATURE_NAMES, row, strict=True))
    expected = {"mean_red": 127.5, "std_l": 50, "delta_e": 50, "energy": 0.5, "contrast": 31**2}
    expected |= {"homogeneity": 1 / 32, "inverse_difference_moment": 1 / 962, "entropy": 1}
    expected |= {"cluster_shade": 0, "area": 1}
    assert {name: named[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_a_lone_pixel_has_the_texture_of_a_flat_region():
    regions = np.ones((4, 4), np.int32)
    regions[0, 0] = 0
    lone, flat = region_features(np.full((4, 4, 3), 90, np.uint8), regions)
    np.testing.assert_allclose(lone[:-1], flat[:-1], atol=1e-5)


def test_table_2_has_twelve_colour_and_seven_cooccurrence_features():
    assert len(TABLE_2_FEATURES) == 19
    assert set(FEATURE_NAMES) - set(TABLE_2_FEATURES) == {"delta_e", "fourier_amplitude", "area"}


@pytest.mark.parametrize("regions", [[[0, 2]], [[1, 1]], [[-1, 0]], [[0, 0, 0]]])
def test_regions_that_do_not_fit_are_refused(regions):
    with pytest.raises(ValueError, match="regions"):
        region_features(np.zeros((1, 2, 3), np.uint8), np.int32(regions))
