import numpy as np
import pytest
from sklearn.linear_model import Ridge

from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from eigenregions.engine.models.ridge import RidgeSums, patch_targets


def samples(seed, count=60):
    rng = np.random.default_rng(seed)
    features, targets = rng.normal(2, 1, (count, 5)), rng.random((count, 3))
    targets[:, 1:][rng.random((count, 2)) < 0.4] = np.nan
    return features, targets


def test_each_class_equals_scikit_learn_on_its_known_samples():
    features, targets = samples(0)
    scores = RidgeSums.of(features, targets).fit(3.0).predict(features)
    for column, target in enumerate(targets.T):
        known = ~np.isnan(target)
        expected = Ridge(3.0).fit(features[known], target[known]).predict(features)
        np.testing.assert_allclose(scores[:, column], expected, atol=1e-5)


def test_a_fold_that_is_taken_away_leaves_no_trace():
    kept, fold = samples(1), samples(2)
    kept[1][:, 2] = np.nan
    whole = RidgeSums(3) + RidgeSums.of(*kept) + RidgeSums.of(*fold)
    head, expected = (whole - RidgeSums.of(*fold)).fit(1.0), RidgeSums.of(*kept).fit(1.0)
    np.testing.assert_allclose(head.weights, expected.weights, atol=1e-6)
    assert np.isnan(head.offsets).tolist() == [False, False, True]
    with pytest.raises(ValueError, match="No sample"):
        (whole - whole).fit(1.0)


def test_targets_are_shares_of_the_known_pixels():
    row = [YES, YES, NO, UNKNOWN, YES, UNKNOWN, UNKNOWN, UNKNOWN, NO, NO, NO, NO]
    targets = patch_targets(np.array([[row]], np.int8), (3, 1))
    np.testing.assert_allclose(targets.ravel(), [2 / 3, np.nan, 0], atol=1e-6)
