import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import label

from eigenregions.engine.basis.fit import connected_parts, fit
from eigenregions.engine.basis.matching import matched, matched_iou, overlaps, region_truth
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES

Y, N, U = YES, NO, UNKNOWN


def row(values, dtype=np.int32):
    return np.array([values], dtype)


@pytest.mark.parametrize(
    ("regions", "expected"),
    [
        ([0, 0, 0, 0, 1, 1, 0, 0], 1),  # one region for both parts: it is cut up
        ([0, 0, 1, 1, 2, 2, 3, 3], (4 * 2 / 4 + 1) / 5),  # split
        ([0, 0, 0, 0, 0, 0, 1, 1], (4 * 4 / 6 + 1) / 5),  # leak
        ([0, 0, 0, 0, 0, 0, 0, 0], (4 * 4 / 7 + 1 / 7) / 5),  # the unknown pixel costs nothing
    ],
)
def test_fit_worked_by_hand(regions, expected):
    assert fit(row(regions), row([Y, Y, Y, Y, N, N, Y, U], np.int8)) == pytest.approx(expected)


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 12), st.integers(1, 4))
def test_parts_are_scikit_images(seed, height, width, count):
    regions = np.random.default_rng(seed).integers(count, size=(height, width), dtype=np.int32)
    np.testing.assert_array_equal(connected_parts(regions), label(regions, background=-1) - 1)


def parts(inside):
    labels, count = ndimage.label(inside, np.ones((3, 3)))
    return [labels == number for number in range(1, count + 1)]


@given(st.integers(0, 999))
def test_fit_is_the_definition(seed):
    random = np.random.default_rng(seed)
    truth = random.choice([Y, N, N, U], (9, 11)).astype(np.int8)
    regions = random.integers(4, size=truth.shape, dtype=np.int32)
    pieces = [part & (truth != U) for region in range(4) for part in parts(regions == region)]
    covered = sum(
        part.sum() * max((part & piece).sum() / (part | piece).sum() for piece in pieces)
        for part in parts(truth == Y)
    )
    assert fit(regions, truth) == pytest.approx(covered / (truth == Y).sum())
    assert fit((truth == Y).astype(np.int32), truth) == 1


def test_matching_counts_known_pixels_only():
    regions = row([0, 0, 0, 1, 1, 2, 2, 2, 3])
    yes, no = overlaps(regions, row([Y, U, U, Y, N, Y, Y, N, N], np.int8))
    assert matched(yes, no).tolist() == [True, False, True, False]
    assert matched(yes, no, "any").tolist() == [True, True, True, False]
    assert matched_iou(yes, no, matched(yes, no)) == 3 / 5
    area = np.bincount(regions[0])
    assert region_truth(yes, no, area).tolist() == [U, U, Y, N]
    assert region_truth(yes, no, area, purity=0.9).tolist() == [U, U, U, N]
