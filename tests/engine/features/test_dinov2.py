import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenregions.engine.errors import InputError
from eigenregions.engine.features.dinov2 import Dinov2Options, PatchFeatures, dinov2_features
from eigenregions.engine.runtime.workers import threads
from scripts import dinov2_reference as reference
from tests.pretrained import need_dinov2

SMALL = Dinov2Options(patches=12, layers=(1,))


@pytest.fixture(scope="module")
def picture():
    need_dinov2()
    return reference.reference_picture()


def ours_and_transformers(picture, quantized):
    options = Dinov2Options(reference.COLUMNS * reference.ROWS, reference.LAYERS, quantized)
    features = dinov2_features(picture, options)
    assert features.patches.shape == (reference.ROWS, reference.COLUMNS, 3 * 384)
    tokens = np.vstack([features.photo, *features.patches])
    expected = json.loads(reference.REFERENCE_PATH.read_text("utf-8"))
    return tokens[list(reference.TOKENS), reference.CHANNELS], np.array(expected)


def test_floats_equal_transformers(picture):
    np.testing.assert_allclose(*ours_and_transformers(picture, quantized=False), atol=2e-3)


def test_integers_are_close_to_transformers_at_each_layer(picture):
    a, b = (side.reshape(5, 3, -1) for side in ours_and_transformers(picture, quantized=True))
    cosines = np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))
    assert cosines.mean(axis=0).min() > 0.97
    assert cosines.min() > 0.9


@pytest.mark.parametrize(
    ("shape", "grid"), [((1, 1), (4, 3)), ((1, 480), (1, 12)), ((480, 1), (12, 1))]
)
def test_any_shape_gives_finite_features(picture, shape, grid):
    features = dinov2_features(np.zeros((*shape, 3), np.uint8), SMALL)
    assert features.patches.shape == (*grid, 384)
    assert features.patches.dtype == features.photo.dtype == np.float32
    assert np.isfinite(features.patches).all()


def test_threads_and_memory_layout_do_not_change_the_features(picture):
    layouts = [picture, np.asfortranarray(picture), picture[::-1].copy()[::-1]] * 2
    with threads(2) as workers:
        first, *others = workers.map(partial(dinov2_features, options=SMALL), layouts)
    assert all(np.array_equal(first.patches, other.patches) for other in others)


@given(st.integers(1, 4096), st.integers(1, 5000), st.integers(1, 5000))
def test_the_grid_has_about_the_patches_asked_for(patches, width, height):
    columns, rows = Dinov2Options(patches).grid_size((width, height))
    assert patches / 1.5 <= columns * rows <= patches * 1.5


@pytest.mark.parametrize(
    "values",
    [{"patches": n} for n in (0, 4097, 2.5)]
    + [{"layers": layers} for layers in ((), (0,), (13,), (12, 6), (6, 6))],
)
def test_bad_options_are_named(values):
    with pytest.raises(InputError, match=next(iter(values))):
        Dinov2Options(**values)


def test_the_cache_keeps_a_byte_for_each_feature_to_within_half_a_step():
    rng = np.random.default_rng(0)
    patches = (rng.normal(size=(18, 24, 768)) * np.arange(768)).astype(np.float32)
    features = PatchFeatures(patches, patches[0, 0] + 1)
    data = features.encode()
    decoded = PatchFeatures.decode(data)
    assert len(data) == 341_008  # as the model card says
    assert decoded.patches.dtype == np.float32
    assert np.array_equal(decoded.photo, features.photo)
    assert (np.abs(decoded.patches - patches) <= np.ptp(patches, axis=(0, 1)) / 509).all()
