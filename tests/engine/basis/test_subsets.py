import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from eigenregions.engine.basis.position import position_score
from eigenregions.engine.basis.subsets import (
    extrapolated_curve,
    photos_needed,
    subset_curve,
    subset_sizes,
)


def test_position_score_is_the_roc_area_on_held_out_masks():
    masks = np.random.default_rng(0).random((20, 6)) < np.linspace(0.9, 0.2, 6)
    folds = np.arange(20) % 2
    expected = [
        roc_auc_score(masks[folds == f].ravel(), np.tile(masks[folds != f].mean(axis=0), 10))
        for f in (0, 1)
    ]
    assert position_score(masks * 1.0, ~masks * 1.0, folds) == pytest.approx(np.mean(expected))
    assert np.isnan(position_score(masks * 1.0, ~masks * 1.0, folds * 0))


def test_subset_sizes_double_past_the_papers():
    assert subset_sizes(10) == []
    assert subset_sizes(1000) == [10, 20, 50, 100, 200, 400, 800]


def test_subsets_approach_the_whole_and_disjoint_ones_stay_further_apart():
    coverages = np.random.default_rng(0).normal(size=(120, 6)) * 0.7 ** np.arange(6)
    points = subset_curve(coverages, np.arange(120), np.arange(120), seed=0)
    assert [point.size for point in points] == [10, 20, 50, 100]
    assert (np.diff([point.mean for point in points]) < 0).all()
    assert all(point.min < point.mean < point.disjoint for point in points[:3])
    assert np.isnan(points[3].disjoint)


def test_photos_needed_worked_by_hand():
    sizes, disjoint = [25, 100, 400, 800], [80, 40, 20, np.nan]  # 400 / sqrt(n)
    needed = photos_needed(900, 0.08, sizes, disjoint, fit_tolerance=0.02, distance_tolerance=10)
    assert (needed.for_fit, needed.for_basis) == pytest.approx((3600, 2 * 1600), abs=1)
    assert needed.total == needed.for_fit
    assert photos_needed(900, 0.08, sizes, disjoint, distance_tolerance=40).for_basis == 100
    further, degrees = extrapolated_curve(900, sizes, disjoint)
    assert (further[0], further[-1]) == pytest.approx((400, 2250))
    assert degrees == pytest.approx(400 / np.sqrt(further))


@pytest.mark.parametrize("photos", [41, 67, 199, 390, 427, 1500])
def test_photos_are_enough_only_when_the_curve_gets_there_and_no_estimate_is_far_off(photos):
    sizes = [size for size in subset_sizes(photos) if 2 * size <= photos]
    disjoint = 90 * np.array(sizes) ** -0.2
    for tolerance in np.arange(5, 60, 0.5):
        needed = photos_needed(photos, 0.01, sizes, disjoint, distance_tolerance=tolerance).total
        assert (needed is not None and needed <= photos) == (disjoint[-1] <= tolerance)
        assert (needed or 0) <= 5 * photos


@pytest.mark.parametrize("disjoint", [[60, 61], [60, np.nan]])
def test_a_curve_that_does_not_fall_gives_no_number(disjoint):
    assert photos_needed(40, 0.1, [10, 20], disjoint).total is None
