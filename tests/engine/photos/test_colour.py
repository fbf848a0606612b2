import cv2
import numpy as np
import pytest
from skimage import color

from eigenregions.engine.photos.colour import (
    linear_to_srgb,
    luv_planes,
    srgb_to_lab,
    srgb_to_linear,
)

CUBE = np.moveaxis(np.mgrid[0:256:5, 0:256:5, 0:256:5], 0, -1).reshape(52, -1, 3).astype(np.uint8)


def test_lab_is_scikit_images():
    lab = srgb_to_lab(CUBE)
    assert lab.dtype == np.float32
    np.testing.assert_allclose(lab, color.rgb2lab(CUBE), atol=1e-3)


def test_lab_takes_any_shape_but_only_bytes():
    assert srgb_to_lab(np.uint8([255, 255, 255])) == pytest.approx([100, 0, 0], abs=0.01)
    with pytest.raises(TypeError, match="uint8"):
        srgb_to_lab(CUBE / 255)


def test_luv_is_opencvs_of_values_taken_as_linear():
    expected = cv2.cvtColor(np.float32(CUBE / 255), cv2.COLOR_LRGB2Luv)
    np.testing.assert_allclose(np.moveaxis(luv_planes(CUBE), 0, -1), expected, atol=0.05)


def test_every_level_survives_linear_light():
    levels = np.arange(256, dtype=np.uint8)
    assert srgb_to_linear(levels)[[0, 128, 255]] == pytest.approx([0, 0.21586, 1], abs=1e-5)
    assert np.array_equal(linear_to_srgb(srgb_to_linear(levels)), levels)
    assert linear_to_srgb(np.array([-0.5, 7.0])).tolist() == [0, 255]
