import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenregions.engine.errors import InputError
from eigenregions.engine.masks.colours import ColourRule
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES, Legend, class_name
from eigenregions.engine.masks.mask import Mask, area_table, area_vote

LEGEND = Legend(
    {
        0: ("other",),
        1: ("sky",),
        2: ("vegetation",),
        3: ("vegetation",),
        4: ("person",),
        5: ("park",),
        6: ("person", "skin"),
        9: ("unknown",),
    },
    {"park": ("vegetation",)},
)


def mask(rows, looked_for=("sky", "vegetation")):
    return Mask(np.array(rows, np.int32), LEGEND, frozenset(looked_for))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sky", [NO, YES, NO, NO, NO, NO, NO, UNKNOWN]),
        ("vegetation", [NO, NO, YES, YES, NO, UNKNOWN, NO, UNKNOWN]),
        ("skin", [UNKNOWN, NO, NO, NO, UNKNOWN, NO, YES, UNKNOWN]),
    ],
)
def test_yes_no_unknown(name, expected):
    assert mask([[0, 1, 2, 3, 4, 5, 6, 9]]).truth(name).tolist() == [expected]


@pytest.mark.parametrize(
    ("text", "name"),
    [(" Blue  SKY ", "blue sky"), ("_background_", "other"), ("Void", "unknown")],
)
def test_class_names_have_one_spelling(text, name):
    assert class_name(text) == name


def test_shares_count_overlaps_and_absent_classes():
    shares = mask([[2, 3, 4, 6]]).shares()
    assert shares == {"sky": 0, "vegetation": 0.5, "person": 0.5, "skin": 0.25}


def test_values_of_one_class_vote_together():
    small = mask([[1, 1, 1, 2, 2, 3, 3]]).resized((1, 1))
    assert small.truth("vegetation").tolist() == [[YES]]


@given(
    st.integers(1, 9), st.integers(1, 9), st.integers(1, 7), st.integers(1, 7), st.integers(0, 99)
)
def test_resizing_takes_the_class_with_most_area(old_h, old_w, height, width, seed):
    big = mask(np.random.default_rng(seed).choice([1, 2, 4], (old_h, old_w)))
    common = np.kron(big.values, np.ones((height, width), int))  # a multiple of both sizes
    blocks = common.reshape(height, old_h, width, old_w)
    areas = {value: (blocks == value).sum(axis=(1, 3)) for value in (1, 2, 4)}
    small = big.resized((width, height)).values
    won = sum(areas[value] * (small == value) for value in areas)
    np.testing.assert_array_equal(won, np.max(list(areas.values()), axis=0))


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 50), st.integers(0, 99))
def test_areas_from_runs_are_exact_and_vote_as_the_kernel(old_h, old_w, width, seed):
    random = np.random.default_rng(seed)
    values = random.choice([1, 2, 4], 200).repeat(random.integers(1, 60, 200))
    big = mask(np.resize(values, (old_h, old_w)))
    count, height = len(big.present), int(random.integers(1, old_h + 1))
    areas = area_table(big.region_runs, (old_h, old_w), count, (width, height))
    assert (areas.sum(axis=2) == old_h * old_w).all()
    np.testing.assert_array_equal(areas.argmax(2), area_vote(big.regions, count, width, height))


@pytest.mark.parametrize(("colour", "kept"), [((90, 140, 230), YES), ((200, 200, 200), UNKNOWN)])
def test_only_blue_sky_stays_blue_sky(colour, kept):
    working = np.array([[colour, (0, 0, 255)]], np.uint8)
    truth = np.array([[YES, NO]], np.int8)
    assert ColourRule.parse("Blue").narrow(truth, working).tolist() == [[kept, NO]]


def test_colour_rules():
    assert ColourRule.parse("L* > 50.5") == ColourRule(0, False, 50.5)
    with pytest.raises(InputError, match="blue, green"):
        ColourRule.parse("teal")
