"""What the numbers in mask files are, decided for the whole data set."""

import cv2
import numpy as np
import pytest
from PIL import Image

from eigenregions.engine.errors import InputError
from tests.engine.formats.documents import BINARY, SKY, paletted

LEGEND = "0,other\n1,sky\n100,tree\n255,unknown"


def greys(*levels):
    return [(level,) * 3 for level in levels]


@pytest.fixture
def one(files):
    files.photo("images/a.jpg")
    return files


@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_greys_that_an_optimiser_put_into_a_palette(one, suffix):
    values = one.top(15, 1)
    values[50:] = 2
    one.picture(f"masks/a{suffix}", paletted(values, greys(0, 2, 255)))
    one.text("classes.csv", "0,other\n1,sky\n2,tree\n255,unknown")
    assert one.only() == {"sky": 0, "tree": 0.25}


def test_indices_and_greys_that_both_fit_are_a_question(one):
    one.picture("masks/a.png", paletted(one.top(15, 1), greys(0, 100)))
    one.text("classes.csv", LEGEND)
    found = [each["images/a.jpg"] for each in one.answers("What does it refer to")]
    assert found == [{"sky": 0.25, "tree": 0}, {"sky": 0, "tree": 0.25}]


def test_another_mask_of_the_data_set_decides(one):
    one.picture("masks/a.png", paletted(one.top(15, 1), greys(0, 100)))
    values = one.top(15, 1)
    values[50:] = 2
    one.photo("images/b.jpg")
    one.picture("masks/b.png", paletted(values, greys(0, 100, 255)))
    one.text("classes.csv", LEGEND)
    assert list(one.shares().values()) == [{"sky": 0, "tree": 0.25}] * 2


def test_indices_and_colours_that_both_fit_are_a_question(one):
    one.picture("masks/a.png", paletted(one.top(15, 1), [(0, 0, 0), (0, 128, 0)]))
    one.text("classes.csv", "0,#000000,other\n1,#0000ff,sky\n2,#008000,tree")
    assert [each["images/a.jpg"]["sky"] for each in one.answers("refer to")] == [0.25, 0]


@pytest.mark.parametrize(
    ("count", "dtype", "first"), [(2, "u1", 1), (20, "u1", 1), (80, "u1", 1), (20, "u2", 1000)]
)
def test_numbered_instances_of_one_class(one, count, dtype, first):
    values = np.zeros((60, 80), dtype)
    values[:15] = first + np.arange(80) * count // 80
    one.picture("masks/sky/a.png", values)
    assert one.only() == SKY


@pytest.mark.parametrize("levels", [4, 16, 256])
def test_a_soft_mask_is_cut_half_way_however_many_values_it_has(one, levels):
    soft = cv2.GaussianBlur(one.top(), (0, 0), 1.5) / 255
    one.picture("masks/sky/a.png", np.uint8((soft * (levels - 1)).round() * (255 / (levels - 1))))
    assert one.only() == SKY


def test_a_faint_matte_among_soft_ones_is_empty(one):
    one.photo("images/b.jpg")
    one.picture("sky/a.png", cv2.GaussianBlur(one.top(), (0, 0), 2))
    one.picture("sky/b.png", cv2.GaussianBlur(one.top(15, 12), (0, 0), 6))
    assert list(one.shares().values()) == [SKY, {"sky": 0}]


@pytest.mark.parametrize("middle", [1, 128])
def test_three_flat_levels_of_one_class_are_a_question(one, middle):
    values = one.top()
    values[15:30] = middle
    one.picture("masks/sky/a.png", values)
    assert one.answers("several values")[0] == {"images/a.jpg": {"sky": 0.5}}


@pytest.mark.parametrize("legend", [BINARY, "0-127,other\n128-255,sky"])
def test_a_grey_mask_with_a_few_tinted_pixels(one, legend):
    values = one.top(15, (255, 255, 255))
    values[40, 40], values[3, 3] = (1, 0, 2), (255, 253, 254)
    one.picture("masks/a.png", values)
    one.text("classes.csv", legend)
    assert one.only() == SKY


def test_class_numbers_in_one_channel_are_no_noise(one):
    one.mask("masks/a.png", 15, (3, 0, 0))
    one.text("classes.csv", BINARY)
    with pytest.raises(InputError, match="in colour"):
        one.shares()


@pytest.mark.parametrize("scale", [2, 4, 8])
@pytest.mark.parametrize("how", ["LANCZOS", "BICUBIC", "BILINEAR"])
def test_an_enlarged_colour_mask(one, scale, how):
    values = one.top(15, (135, 206, 235))
    values[45:, :40] = 0, 128, 0
    size = 80 * scale, 60 * scale
    one.picture("masks/a.png", Image.fromarray(values).resize(size, Image.Resampling[how]))
    one.text("classes.csv", "black,other\n#87ceeb,sky\n#008000,tree")
    assert one.only() == pytest.approx({"sky": 0.25, "tree": 0.125}, abs=0.004)


def test_a_plain_list_without_the_background_is_a_question(one):
    one.mask("masks/a.png", 15, 1)
    one.text("classes.txt", "sky\ntree")
    found = [each["images/a.jpg"] for each in one.answers("Which value is 'sky'")]
    assert found == [{"sky": 0.75, "tree": 0.25}, {"sky": 0.25, "tree": 0}]


@pytest.mark.parametrize("word", ["ignore", "Unlabeled", "unlabelled", "void"])
def test_words_for_unknown(one, word):
    one.mask("masks/a.png", 15, 2)
    one.text("classes.txt", f"{word}\nbackground\nsky")
    (mask,) = one.masks().values()
    assert (mask.shares(), mask.legend.names[0]) == (SKY, ("unknown",))
