import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from sklearn.metrics import confusion_matrix

from eigenregions.engine.masks.legend import Legend
from eigenregions.engine.masks.mask import Mask
from eigenregions.engine.stats.overlap import BOUNDARY_TOLERANCE, score_classes

NAMES = {0: ("other",), 1: ("a",), 2: ("b",), 3: ("c",), 9: ("unknown",)}


def mask(values, names=NAMES):
    legend = Legend(names)
    return Mask(np.asarray(values, np.int32), legend, legend.classes)


def score(predicted, truth, name="a", names=NAMES):
    (scores,) = score_classes(mask(truth, names), [mask(predicted, names)], [name])
    at = scores.classes.index(name)
    return (*scores.areas[at].tolist(), scores.boundary_f[at])


def square(left, size=400):
    truth = np.zeros((size, size), np.int8)
    truth[100:200, left : left + 100] = 1
    return truth


def test_areas_and_boundaries_worked_by_hand():
    assert score(square(104), square(100)) == (9600, 400, 400, 1)
    # The tolerance is 4.2 pixels. Top and bottom match for 54 each, and one side for 4 at each end.
    assert score(square(150), square(100))[3] == pytest.approx((2 * 54 + 2 * 4) / 396)


def test_what_the_truth_does_not_know_makes_no_error_and_no_boundary():
    truth = square(100)
    truth[:, 150:] = 9
    assert score(square(100), truth) == (5000, 0, 0, 1)
    assert score(np.zeros_like(truth), truth) == (0, 5000, 0, 0)


def test_only_the_truth_can_excuse_a_pixel():
    names = {1: ("skin",), 2: ("person",), 9: ("unknown",)}
    assert score([[1, 2, 9, 1]], [[1, 1, 1, 2]], "skin", names)[:3] == (1, 2, 0)


def test_overlapping_classes_are_each_scored():
    names = {0: ("other",), 1: ("a",), 2: ("a", "b")}
    assert score([[1, 1, 2]], [[2, 1, 0]], "a", names)[:3] == (2, 0, 1)
    assert score([[1, 1, 2]], [[2, 1, 0]], "b", names)[:3] == (0, 1, 1)


def test_a_class_that_the_truth_did_not_look_for_counts_as_other():
    (scores,) = score_classes(mask([[0, 0, 1]], {0: ("other",), 1: ("a",)}), [mask([[2, 9, 2]])])
    assert scores.areas[scores.classes.index("other")].tolist() == [1, 1, 1]


def boundary_f(predicted, truth, value):
    known = truth != 9
    outlines = [
        known & (side == value) & ndimage.binary_dilation(known & (side != value))
        for side in (predicted, truth)
    ]
    if not all(outline.any() for outline in outlines):
        same = ((predicted == value) == (truth == value))[known].all()
        return float(same and not any(outline.any() for outline in outlines))
    tolerance = max(1, BOUNDARY_TOLERANCE * np.hypot(*truth.shape))
    precision, recall = (
        np.mean(ndimage.distance_transform_edt(~other)[outline] <= tolerance)
        for outline, other in (outlines, outlines[::-1])
    )
    return 2 * precision * recall / (precision + recall) if precision + recall else 0


@given(
    st.integers(0, 10**6),
    st.sampled_from([(1, 1), (1, 9), (7, 1), (13, 20), (240, 400), (9, 4600)]),
)
def test_it_agrees_with_scikit_learn_and_a_distance_transform(seed, shape):
    random = np.random.default_rng(seed)
    truth, predicted = (
        random.choice(list(NAMES), (side, side))[
            np.ix_(*(np.arange(length) * side // length for length in shape))
        ]
        for side in random.integers(1, 12, 2)
    )
    (scores,) = score_classes(mask(truth), [mask(predicted)], "abc")
    matrix = confusion_matrix(truth.ravel(), predicted.ravel(), labels=[1, 2, 3, 0, 9])[:4]
    hits = matrix.diagonal()
    expected = [hits, matrix.sum(axis=1) - hits, matrix.sum(axis=0)[:4] - hits]
    np.testing.assert_array_equal(scores.areas.T, expected)
    assert scores.confusion.sum() == matrix.sum()
    for at, value in enumerate([1, 2, 3, 0]):
        wanted = boundary_f(predicted, truth, value) if (truth == value).any() else np.nan
        assert scores.boundary_f[at] == pytest.approx(wanted, nan_ok=True)
    if shape == (240, 400):
        missed = ((truth == 1) & (predicted != 1)).reshape(6, 40, 8, 50).mean(axis=(1, 3))
        np.testing.assert_allclose(scores.errors[0, 0], missed.ravel(), atol=1e-6)
