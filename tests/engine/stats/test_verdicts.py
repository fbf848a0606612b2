import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from eigenregions.engine.basis.position import position_score
from eigenregions.engine.basis.subsets import photos_needed, subset_curve, subset_sizes
from eigenregions.engine.stats.bootstrap import mean_interval
from eigenregions.engine.stats.ranking import rank_by_fit


@pytest.mark.parametrize("count", [400, 25_000])
def test_interval_agrees_with_students(count):
    values = np.random.default_rng(0).normal(size=count)
    expected = stats.t.interval(0.95, count - 1, values.mean(), stats.sem(values))
    found = mean_interval(values, np.arange(count), seed=0)
    assert found == pytest.approx(expected, abs=0.24 / np.sqrt(count))


def test_copies_of_a_photo_do_not_narrow_an_interval():
    values, groups = np.random.default_rng(0).normal(size=50), np.arange(50)
    copied = mean_interval(np.tile(values, 9), np.tile(groups, 9), seed=0)
    assert copied == pytest.approx(mean_interval(values, groups, seed=0))


def test_a_small_steady_lead_is_real_and_a_noisy_one_is_a_tie():
    random = np.random.default_rng(0)
    best, noise = random.random(100), random.normal(0, 0.3, 100)
    fits = np.column_stack([best - 0.01, best, best + noise - noise.mean() - 0.02, best])
    table = rank_by_fit(fits, ["steady", "best", "noisy", "twin"], np.arange(100), seed=0)
    assert table["verdict"].tolist() == ["behind", "best", "tied", "tied"]
    assert table["gap"].tolist() == pytest.approx([0.01, 0, 0.02, 0])


def test_too_few_photos_give_a_reason_and_no_verdict():
    table = rank_by_fit(np.array([[0.1, 0.9]] * 4), ["a", "b"], np.arange(4), seed=0)
    assert "verdict" not in table
    assert "at least 5" in table["reason"][0]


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
    needed = photos_needed(100, 0.08, sizes, disjoint, fit_tolerance=0.02, distance_tolerance=10)
    assert (needed.for_fit, needed.for_basis) == pytest.approx((400, 1600), abs=1)
    assert needed.total == needed.for_basis
    assert photos_needed(100, 0.08, sizes, disjoint, distance_tolerance=40).for_basis == 100


@pytest.mark.parametrize("disjoint", [[60, 61], [60, np.nan]])
def test_a_curve_that_does_not_fall_gives_no_number(disjoint):
    assert photos_needed(40, 0.1, [10, 20], disjoint).total is None
