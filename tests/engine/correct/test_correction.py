import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from eigenregions.engine.correct.advice import cast_name
from eigenregions.engine.correct.classic import (
    Scene,
    grey_edge,
    grey_world,
    max_rgb,
    retinex,
    shades_of_grey,
)
from eigenregions.engine.correct.correction import NO_CORRECTION, Correction
from eigenregions.engine.correct.error import colour_error
from eigenregions.engine.correct.table import CLASSIC_METHODS, METHODS, find_method
from eigenregions.engine.errors import InputError
from eigenregions.engine.photos.colour import RGB_TO_XYZ, cast, linear_to_srgb, srgb_to_linear
from tests.pretrained import need_dinov2

ESTIMATES = [grey_world, max_rgb, shades_of_grey, grey_edge, retinex]
WARM = np.array([1.3, 1.0, 0.65])


def noise(seed=0, top=256, shape=(48, 64, 3)):
    return np.random.default_rng(seed).integers(0, top, shape, np.uint8)


def grey_patches():
    return noise(top=200, shape=(6, 8, 1)).repeat(8, 0).repeat(8, 1).repeat(3, 2)


@given(st.tuples(*[st.floats(0.6, 1.6)] * 3))
def test_a_correction_is_a_gain_in_linear_light(light):
    light, pixels = np.array(light), noise(top=150)
    expected = linear_to_srgb(srgb_to_linear(pixels) * (RGB_TO_XYZ[1] @ light / light))
    difference = np.abs(Correction.for_light(light).apply(pixels) - expected.astype(int))
    assert difference[pixels > 25].max() <= 1
    assert difference.max() <= 3


@given(st.integers(0, 1000), st.sampled_from([0, 14]))
def test_every_depth_follows_the_same_formula(seed, lift):
    correction = Correction(np.random.default_rng(seed).normal(0, 0.3, (3, 3)), lift)
    pixels = noise(seed, shape=(37, 41, 3))
    exact = correction.apply_to_levels(pixels.astype(float))
    assert np.abs(correction.apply(pixels) - exact).max() < 0.8
    assert np.abs(correction.apply(pixels * np.uint16(257)) / 257 - exact).max() < 0.01


def test_strips_give_the_same_picture_and_spare_alpha():
    rgba = noise(shape=(300, 500, 4))
    correction, before = Correction.for_light(WARM), rgba.copy()
    correction.apply_in_place(rgba[..., :3])
    assert np.array_equal(rgba[..., :3], correction.apply(before[..., :3]))
    assert np.array_equal(rgba[..., 3], before[..., 3])


def test_no_correction_changes_nothing():
    assert np.array_equal(NO_CORRECTION.apply(noise()), noise())
    assert Correction.for_light(WARM).scaled(0).is_none


@given(st.tuples(*[st.floats(0.3, 3)] * 3))
def test_highlights_stay_white_and_black_stays_black(light):
    pixels = np.array([[[255, 255, 255], [252, 253, 251], [0, 0, 0]]], np.uint8)
    white, nearly, black = Correction.for_light(np.array(light)).apply(pixels)[0]
    assert white.tolist() == [255, 255, 255]
    assert np.ptp(nearly) <= 4
    assert not black.any()


def test_a_highlight_with_one_clipped_channel_comes_back_neutral():
    wrong = cast(np.full((1, 1, 3), 245, np.uint8), WARM)
    assert wrong[0, 0, 0] == 255
    assert np.ptp(Correction.for_light(WARM).apply(wrong)) <= 1


@pytest.mark.parametrize("estimate", ESTIMATES)
def test_each_estimate_finds_the_light_on_grey_things(estimate):
    light = estimate(Scene.of(cast(grey_patches(), WARM)))
    assert light / light[1] == pytest.approx(WARM, rel=0.03)


@pytest.mark.parametrize("estimate", ESTIMATES)
def test_clipped_pixels_are_left_out(estimate):
    wrong = cast(grey_patches(), WARM)
    wrong[:16, :32] = 40, 90, 255
    light = estimate(Scene.of(wrong))
    assert light / light[1] == pytest.approx(WARM, rel=0.03)


def test_the_means_worked_by_hand():
    linear = np.array([[[0.1, 0.4, 0.2], [0.5, 0.2, 0.2]]], np.float32)
    scene = Scene(linear, np.ones((1, 2), bool))
    assert grey_world(scene) == pytest.approx([0.3, 0.3, 0.2])
    assert max_rgb(scene) == pytest.approx([0.5, 0.4, 0.2])
    assert shades_of_grey(scene) == pytest.approx([0.44545, 0.35728, 0.2], abs=1e-4)


@pytest.mark.parametrize("name", CLASSIC_METHODS)
def test_each_classic_method_removes_a_cast_and_names_it(name):
    wrong = cast(grey_patches(), WARM / (RGB_TO_XYZ[1] @ WARM))
    advice = METHODS[name].advise(wrong)
    assert colour_error(advice.correction.apply(wrong), grey_patches()) < 0.8
    assert "a warm cast" in advice.sentence


def plain_pictures():
    flat = np.full((60, 80, 3), (200, 60, 30), np.uint8)
    jpeg = io.BytesIO()
    Image.fromarray(flat).save(jpeg, "JPEG", quality=60)
    on_white = np.pad(flat, ((20, 20), (20, 20), (0, 0)), constant_values=255)
    greys = [grey_patches(), flat * 0, flat * 0 + 255]
    return [*greys, flat, flat[:1, :1], np.asarray(Image.open(jpeg)), on_white]


@pytest.mark.parametrize("name", METHODS)
def test_grey_black_white_and_one_colour_pictures_need_nothing(name):
    assert all(METHODS[name].advise(picture).correction.is_none for picture in plain_pictures())


@pytest.mark.parametrize("name", METHODS)
def test_odd_pictures_give_a_finite_correction(name):
    if METHODS[name].pretrained:
        need_dinov2()
    clipped, no_blue = noise(), noise()
    clipped[..., 0], no_blue[..., 2] = 255, 0
    for picture in clipped, no_blue, noise(top=4), noise()[:1], noise()[:, :1], noise()[:2, :2]:
        assert np.abs(METHODS[name].advise(picture).correction.change).max() < 2


@pytest.mark.parametrize(
    ("light", "name"),
    [
        ((0.5, 1, 1.9), "a strong bluish cast"),
        ((1.08, 1, 0.92), "a slight warm cast"),
        ((0.85, 1.1, 0.85), "a green cast"),
        ((1.1, 0.85, 1.1), "a magenta cast"),
    ],
)
def test_casts_are_named(light, name):
    assert cast_name(Correction.for_light(np.array(light))) == name


def test_methods_are_found_however_they_are_spelt():
    assert find_method("Gray_World") is find_method("greyworld") is METHODS["grey-world"]
    with pytest.raises(InputError, match="shades-of-grey"):
        find_method("magic")
