import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import balanced_accuracy_score, jaccard_score

from eigenregions.engine.models.gaussian import RIDGE, GaussianClassifier
from eigenregions.engine.stats.moments import Moments
from eigenregions.engine.stats.rates import confusion_counts, iou, rate


@pytest.fixture
def examples():
    random = np.random.default_rng(0)
    labels = random.random(300) < 0.3
    return (random.normal(size=(300, 3)) * (1 + labels[:, None]) + labels[:, None]), labels


def fitted(features, labels):
    return GaussianClassifier.fit(Moments.of(features[labels]), Moments.of(features[~labels]))


def test_posterior_is_bayes_rule(examples):
    features, labels = examples
    ridge = np.diag(RIDGE * features.var(axis=0, ddof=1))
    yes, no = (
        len(side) * multivariate_normal(side.mean(0), np.cov(side.T) + ridge).pdf(features)
        for side in (features[labels], features[~labels])
    )
    np.testing.assert_allclose(fitted(features, labels).posterior(features), yes / (yes + no))


@pytest.mark.parametrize("constant", [0, 0.1, 1e6 / 3])
def test_units_and_constant_features_change_nothing(examples, constant):
    features, labels = examples
    changed = np.column_stack([features * [1e-3, 1, 1e5], np.full(300, constant)])
    expected = fitted(features, labels).posterior(features)
    np.testing.assert_allclose(fitted(changed, labels).posterior(changed), expected, atol=1e-6)


def test_rates_are_scikit_learns(examples):
    features, labels = examples
    predicted = features[:, 0] > 0.5
    counts = confusion_counts(predicted, labels, ~labels, np.arange(300) // 10, 30).sum(axis=0)
    assert rate(counts) == pytest.approx(balanced_accuracy_score(labels, predicted))
    assert iou(counts) == pytest.approx(jaccard_score(labels, predicted))
    assert np.isnan(rate(np.array([0, 0, 1, 5])))
