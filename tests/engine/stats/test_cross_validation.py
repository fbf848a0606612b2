from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from eigenregions.engine.runtime.workers import threads
from eigenregions.engine.stats.cross_validation import (
    FoldMoments,
    Split,
    cross_validate,
    too_few_examples,
)
from eigenregions.engine.stats.rates import confusion_counts, evaluate_classifiers

RANDOM = np.random.default_rng(0)
FEATURES, TARGETS = RANDOM.normal(size=(60, 4)), RANDOM.normal(size=(60, 2))
FOLDS = RANDOM.choice([0, 1, 3], 60)


@dataclass
class RidgeEstimator:
    features: np.ndarray
    targets: np.ndarray

    def fit(self, split):
        return Ridge().fit(self.features[split.training], self.targets[split.training])


def test_predictions_are_scikit_learns_whole_or_in_batches():
    expected = cross_val_predict(Ridge(), FEATURES, TARGETS, cv=PredefinedSplit(FOLDS))
    with threads(2) as workers:
        fitted = cross_validate(RidgeEstimator(FEATURES, TARGETS), FOLDS, mapper=workers.map)
    np.testing.assert_allclose(fitted.predict(FEATURES, FOLDS), expected)
    for batch in slice(0, 1), slice(10, 25):
        np.testing.assert_allclose(fitted.predict(FEATURES[batch], FOLDS[batch]), expected[batch])


def test_a_fold_that_the_training_draw_lacks_still_gets_a_model():
    fitted = cross_validate(RidgeEstimator(FEATURES, TARGETS), FOLDS, held_out=np.arange(4))
    np.testing.assert_allclose(fitted.models[2].coef_, Ridge().fit(FEATURES, TARGETS).coef_)


def test_streamed_moments_leave_out_the_held_out_fold():
    moments = FoldMoments(4, folds=4)
    for row, fold in zip(FEATURES, FOLDS, strict=True):
        moments.add(fold, row[None])
    training = moments.training(Split(1, FOLDS != 1))
    np.testing.assert_allclose(training.covariance, np.cov(FEATURES[FOLDS != 1].T))
    assert moments.counts.tolist() == np.bincount(FOLDS).tolist()


def test_examples_must_be_left_whichever_fold_is_held_out():
    def reason(yes):
        no, folds = np.full(3, 9), np.arange(3)
        return too_few_examples(np.array(yes), no, folds, least=3, samples="regions", name="sky")

    assert reason([9, 2, 1]) is None
    assert reason([9, 1, 1]).startswith("too few examples: 11 regions are sky")


def test_the_evaluation_agrees_with_scikit_learn():
    yes, predicted = FEATURES[:, 0] > 0, FEATURES[:, 0] + FEATURES[:, 1] > 0
    counts = confusion_counts(predicted, yes, ~yes, np.arange(60), 60)
    row = evaluate_classifiers(counts[:, None], np.arange(60)).iloc[0]
    assert row["rate"] == pytest.approx(balanced_accuracy_score(yes, predicted))
    assert row["found"] == pytest.approx(recall_score(yes, predicted))
    assert row["false_alarms"] == pytest.approx(1 - recall_score(~yes, ~predicted))
    assert row["low"] < row["rate"] < row["high"]
