import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from skimage.color import rgb2lab

from eigenregions.engine.features.photo import POOLED_FEATURES, global_features, pooled_features
from eigenregions.engine.features.region import FEATURE_NAMES, region_features
from eigenregions.engine.models.odds import log_odds
from eigenregions.engine.models.regions import (
    FEATURE_GROUPS,
    RegionEstimator,
    RegionSample,
    confusion_matrix,
    first_photos,
    photo_scores,
)
from eigenregions.engine.stats.cross_validation import Split
from eigenregions.engine.stats.curves import ErrorCurve, balanced_threshold, threshold_passing


@given(st.integers(0, 1000))
def test_a_curve_counts_each_folds_mistakes_from_all_taken_to_none(seed):
    random = np.random.default_rng(seed)
    positive, folds = np.arange(200) < 60, random.integers(4, size=200)
    scores = np.round(random.normal(positive * 2.0, 3))  # with ties
    curve = ErrorCurve.of(scores, positive, folds)
    taken, in_fold = scores > curve.thresholds[:, None], np.eye(4, dtype=int)[folds]
    np.testing.assert_array_equal(curve.false_positives, (taken & ~positive) @ in_fold)
    np.testing.assert_array_equal(curve.false_negatives, (~taken & positive) @ in_fold)
    assert (curve.mistakes(-1e9), curve.mistakes(1e9)) == ((140, 0), (0, 60))


def test_the_cheapest_threshold_on_true_log_odds_is_the_ratio_of_the_costs():
    random = np.random.default_rng(0)
    chance = random.uniform(0.001, 0.999, 100_000)
    scores, positive = np.log(chance / (1 - chance)), random.random(len(chance)) < chance
    curve = ErrorCurve.of(scores, positive, np.arange(len(chance)) % 5)
    assert curve.cheapest(4, 1)[0] == pytest.approx(log_odds(0.8), abs=0.2)
    assert curve.cheapest(1, 9)[0] == pytest.approx(log_odds(0.1), abs=0.2)


def test_a_fold_has_no_say_in_its_own_cheapest_threshold():
    scores, positive = np.array([10.0, 11, 20, 21]), np.array([False, True, False, True])
    _, *mistakes = ErrorCurve.of(scores, positive, np.array([0, 0, 1, 1])).cheapest(1, 1)
    assert mistakes == [1, 1]  # each fold alone could be told apart perfectly


def test_thresholds_worked_by_hand():
    scores = np.array([0, 0, 0, 1, 2, 4, 5, 6.0])
    assert balanced_threshold(scores, np.array([0, 0, 0, 0, 0, 1, 0, 1], bool)) == 3
    assert threshold_passing(np.arange(1000.0), 0.01) == 990


def test_confusion_counts_only_regions_that_are_one_class_or_none():
    truths = np.array([[1, 1, 0, 0, 0, -1, 1], [0, -1, 1, 0, 0, 0, 1]])
    odds = np.array([[2, 1, -1, -1, 3, 9, 9], [1, 5, -2, -1, -1, 9, 9.0]])
    assert confusion_matrix(truths, odds).tolist() == [[1, 1, 0], [0, 0, 1], [1, 0, 1]]


def test_equation_4_weighs_likely_regions_by_their_area():
    odds = np.array([log_odds(p) for p in (0.9, 0.6, 0.4, 0.2)])
    found = photo_scores(odds, np.array([0.5, 0.2, 0.3, 1]), np.array([0, 0, 0, 1]), 2)
    np.testing.assert_allclose(found, [0.5 * 0.9 + 0.2 * 0.6, 0])


def test_global_features_agree_with_scikit_image():
    working = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    lab = rgb2lab(working).reshape(-1, 3)
    lightness = np.histogram(lab[:, 0], 32, (0, 100))[0]
    colour = np.histogram2d(lab[:, 1], lab[:, 2], 16, [(-128, 128)] * 2)[0].ravel()
    expected = [*lab.mean(axis=0), entropy(lightness, base=2), entropy(colour, base=2)]
    np.testing.assert_allclose(global_features(working), expected, atol=0.01)


def test_equations_5_to_8_with_a_region_of_one_pixel():
    regions = np.zeros((10, 10), np.int32)
    regions[7:], regions[0, 0] = 1, 2
    working = np.array([(100, 100, 119), (90, 100, 121), (20, 100, 30)], np.uint8)[regions]
    pooled = dict(
        zip(POOLED_FEATURES, pooled_features(region_features(working, regions)), strict=True)
    )
    assert np.isfinite(list(pooled.values())).all()
    assert pooled["mean(mean_red)"] == pytest.approx(70)
    assert pooled["variance(mean_red)"] == pytest.approx((30**2 + 20**2 + 50**2) / 3)
    assert pooled["blue_share"] == pytest.approx(0.3)


@pytest.fixture
def regions():
    random, photo_of = np.random.default_rng(0), np.arange(400) // 4
    features = random.normal(size=(400, len(FEATURE_NAMES)))
    return RegionSample(features, random.random((400, 48)), photo_of, photo_of, photo_of % 4)


def test_the_groups_hold_every_feature_once():
    names = [name for group in FEATURE_GROUPS.values() for name in group]
    assert len(FEATURE_GROUPS) == 16
    assert len(set(names)) == len(names) == len(FEATURE_NAMES) + 10


def test_held_out_regions_change_neither_the_search_nor_the_classifier(regions):
    yes, training = regions.features[:, 3] + regions.coverages[:, 0] > 1, regions.folds > 0
    known, split, probe = np.ones_like(yes), Split(0, training), regions[training]
    before = RegionEstimator(regions, yes, known, seed=0).fit(split)
    regions.features[~training] *= 7
    regions.coverages[~training] = 1
    after = RegionEstimator(regions, yes ^ ~training, known, seed=0).fit(split)
    np.testing.assert_array_equal(before.predict(probe), after.predict(probe))
    np.testing.assert_array_equal(before.selection.best_rates, after.selection.best_rates)


def test_draws_for_the_learning_curve_are_nested_and_only_of_what_is_offered(regions):
    offered = regions.folds > 0
    few, many = (first_photos(regions, offered, count, seed=[0]) for count in (10, 30))
    assert (few.sum(), many.sum()) == (40, 120)
    assert not (few & ~many).any()
    assert not (many & ~offered).any()
