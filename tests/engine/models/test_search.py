import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from eigenregions.engine.models.gaussian import fit_gaussian
from eigenregions.engine.models.search import (
    SubsetScorer,
    all_subsets,
    inner_folds,
    search_features,
)


def samples(seed, count=300, columns=6):
    random = np.random.default_rng(seed)
    positive = random.random(count) < 0.3
    features = random.normal(size=(count, columns)) @ random.normal(size=(columns, columns))
    features[positive] = features[positive] * random.uniform(0.7, 1.5, columns) + 0.8
    return features, positive, np.arange(count) // 3


def refitted_rate(predict, features, positive, folds):
    taken = np.zeros(len(positive), bool)
    for held in (folds == fold for fold in np.unique(folds)):
        taken[held] = predict(features[~held], positive[~held], features[held])
    return (taken[positive].mean() + 1 - taken[~positive].mean()) / 2


def singles(count):
    return [[column] for column in range(count)]


@given(st.integers(0, 1000))
def test_subsets_in_any_order_score_as_refitted_classifiers_do(seed):
    features, positive, photos = samples(seed)
    features *= [1e-3, 1, 1e4, 1, 255, 1]
    groups, folds = [[4, 0], [1], [5, 2], [3]], inner_folds(photos, positive, seed)
    subsets = np.random.default_rng(seed).permutation(all_subsets(4))

    def predict(training, labels, test):
        return fit_gaussian(training, labels).log_odds(test) > 0

    columns = [[c for at in np.flatnonzero(subset) for c in groups[at]] for subset in subsets]
    expected = [refitted_rate(predict, features[:, own], positive, folds) for own in columns]
    found = SubsetScorer(features, positive, folds, groups).rates(subsets)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_the_winner_is_scikit_learns():
    features, positive, photos = samples(1, count=900, columns=5)
    folds = inner_folds(photos, positive, 0)

    def predict(training, labels, test):
        return QuadraticDiscriminantAnalysis().fit(training, labels).predict(test)

    subsets = all_subsets(5)
    rates = [refitted_rate(predict, features[:, subset], positive, folds) for subset in subsets]
    selection = search_features(features, positive, photos, singles(5), seed=0)
    assert selection.kept.tolist() == subsets[np.argmax(rates)].tolist()
    assert selection.best_rates.max() == pytest.approx(max(rates), abs=0.01)


def test_an_exhaustive_search_finds_a_pair_that_is_useless_apart():
    random = np.random.default_rng(0)
    features, positive = random.normal(size=(600, 16)), random.random(600) < 0.5
    features[:, 11] = features[:, 2] * np.where(positive, 1, -1) + random.normal(0, 0.05, 600)
    selection = search_features(features, positive, np.arange(600), singles(16), seed=0)
    assert {2, 11} <= set(selection.columns)
    assert selection.rates_alone.max() < 0.6 < 0.95 < selection.best_rates[1]


def test_the_floating_search_drops_a_feature_that_two_later_ones_make_needless():
    random = np.random.default_rng(0)
    features = random.normal(size=(900, 30))
    total = features[:, 7] + features[:, 21]
    features[:, 3] = total + random.normal(0, 0.8, 900)
    selection = search_features(features, total > 0, np.arange(900), singles(30), seed=0)
    assert selection.rates_alone.argmax() == 3
    assert {7, 21} <= set(selection.columns)
    assert selection.best_rates[1] > 0.97  # the pair alone, which adding cannot reach


def test_constant_and_repeated_features_are_harmless_and_do_not_survive():
    random = np.random.default_rng(0)
    positive = np.arange(200) % 2 == 0
    telling = positive * 9 + random.normal(size=200)
    features = np.column_stack([np.full(200, 1e6), telling, telling, np.zeros(200)])
    selection = search_features(features, positive, np.arange(200), singles(4), seed=0)
    assert selection.columns.tolist() in ([1], [2])
    assert selection.rates_alone.tolist() == [0.5, 1, 1, 0.5]


def test_positives_from_one_photo_leave_the_search_undecided():
    features, _, photos = samples(0)
    selection = search_features(features, photos == 0, photos, singles(6), seed=0)
    assert (selection.best_rates == 0.5).all()


def test_inner_folds_keep_groups_whole_and_share_out_a_rare_side():
    groups = np.arange(120) // 4
    folds = inner_folds(groups, groups < 3, seed=5)
    assert (folds.reshape(-1, 4) == folds[::4, None]).all()
    assert sorted(folds[:12:4]) == [0, 1, 2]
