"""`Eigenregions` against scikit-learn's PCA and its conventions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import eigenregions as er
from eigenregions.engine.basis.basis import Basis
from eigenregions.engine.basis.coverage import cell_counts, coverage
from eigenregions.engine.basis.distance import distance
from eigenregions.engine.basis.fit import fit
from eigenregions.engine.basis.matching import overlaps

MASKS = np.random.default_rng(0).random((60, 12, 16)) > 0.5


def test_it_is_the_pca_of_block_means():
    means = MASKS.reshape(60, 6, 2, 8, 2).mean(axis=(2, 4)).reshape(60, 48)
    ours, theirs = er.Eigenregions(10).fit(MASKS), PCA(10, svd_solver="full").fit(means)
    for name in "components_", "explained_variance_", "explained_variance_ratio_", "mean_":
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    np.testing.assert_allclose(ours.transform(MASKS), theirs.transform(means), atol=1e-9)
    whole = er.Eigenregions()
    rebuilt = whole.inverse_transform(whole.fit_transform(iter(MASKS)))
    np.testing.assert_allclose(rebuilt, means.reshape(60, 6, 8), atol=1e-9)


@given(st.integers(1, 70), st.integers(1, 70))
def test_coverage_of_any_size_is_the_block_mean_of_an_enlarged_copy(height, width):
    mask = np.random.default_rng([height, width]).random((height, width)) > 0.3
    enlarged = mask.repeat(6, 0).repeat(8, 1)
    expected = enlarged.reshape(6, height, 8, width).mean(axis=(1, 3)).ravel()
    np.testing.assert_allclose(er.coverage(mask), expected, atol=1e-12)


def test_masks_may_be_files_or_a_folder(tmp_path):
    for number, mask in enumerate(MASKS[:4]):
        Image.fromarray(mask).convert(("1", "L", "RGBA", "P")[number]).save(
            tmp_path / f"{number}.png"
        )
    expected = er.Eigenregions().fit(MASKS[:4]).components_
    for masks in tmp_path, sorted(tmp_path.glob("*.png")), MASKS[:4] * 1, MASKS[:4] * 1.0:
        np.testing.assert_allclose(er.Eigenregions().fit(masks).components_, expected, atol=1e-9)


def test_components_past_the_rank_keep_the_shape_and_do_not_move_the_distance():
    horizons = [np.indices((6, 8))[0] < row for row in (1, 2, 3) * 4]
    basis = er.Eigenregions(5).fit(horizons)
    assert basis.rank_ == 2
    np.testing.assert_allclose(basis.components_ @ basis.components_.T, np.eye(5), atol=1e-9)
    assert basis.explained_variance_ratio_[2:].tolist() == [0, 0, 0]
    assert er.distance(basis, er.Eigenregions(1).fit(horizons)) == pytest.approx(0, abs=1e-4)
    assert len(basis.plot().to_dict()["datasets"].popitem()[1]) == 3


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_mixin_order,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_scikit_learns_checks_that_need_no_table_of_features(check):
    check("Eigenregions", er.Eigenregions())


def test_it_works_in_a_grid_search_on_masks_of_many_sizes():
    tops = [np.indices((20 + n, 30 + 2 * n))[0] < 5 + n for n in range(8)]
    masks, labels = tops + [mask[::-1] for mask in tops], [0] * 8 + [1] * 8
    pipeline = make_pipeline(er.Eigenregions(), LogisticRegression())
    grid = {"eigenregions__n_components": [1, 2], "eigenregions__grid": [(2, 2), (8, 6)]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(masks, labels)
    assert pickle.loads(pickle.dumps(search)).predict(masks).tolist() == labels


def test_set_output_gives_named_columns_and_keeps_the_index():
    masks = pd.Series(list(MASKS[:5]), index=list("abcde"))
    basis = clone(er.Eigenregions(2).set_output(transform="pandas"))
    for table in basis.fit_transform(masks), basis.transform(masks):
        assert list(table.columns) == ["eigenregions0", "eigenregions1"]
        assert list(table.index) == list("abcde")
    with pytest.raises(NotFittedError):
        clone(basis).transform(masks)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: er.Eigenregions().fit([]), "Too few masks"),
        (lambda: er.Eigenregions().fit(MASKS[:1]), "Too few masks"),
        (lambda: er.Eigenregions(10).fit(MASKS[:10]), "at least 11, and got 10"),
        (lambda: er.Eigenregions(49).fit(MASKS), "48 cells"),
        (lambda: er.Eigenregions(0.9).fit(MASKS), "whole number"),
        (lambda: er.Eigenregions(grid=8).fit(MASKS), "pair"),
        (lambda: er.Eigenregions(grid=(0, 6)).fit(MASKS), "grid"),
        (lambda: er.Eigenregions(grid=(99, 99)).fit(MASKS), "768 cells"),
        (lambda: er.Eigenregions().fit(MASKS[0]), "single mask in a list"),
        (lambda: er.Eigenregions().fit([MASKS[0], MASKS]), r"masks\[1\] must have the shape"),
        (lambda: er.Eigenregions().fit(MASKS * 2.0), "outside 0 to 1"),
        (lambda: er.Eigenregions().fit([[[0, 1, 2]]]), r"values \[0, 1, 2\]"),
        (lambda: er.Eigenregions().fit([MASKS[0]] * 3), "alike"),
        (lambda: er.Eigenregions().fit(None), "sequence of masks"),
        (lambda: er.Eigenregions(2).fit(MASKS).inverse_transform([1, 2]), r"\(masks, 2\)"),
        (lambda: er.distance(er.Eigenregions(), MASKS), "not fitted"),
        (lambda: er.distance(MASKS, MASKS), "must be a fitted"),
        (
            lambda: er.distance(*(er.Eigenregions(grid=g).fit(MASKS) for g in [(8, 6), (6, 8)])),
            "grids differ",
        ),
        (lambda: coverage(np.ones((50, 70), bool)), "8x6 must divide the size 70x50"),
        (lambda: coverage(np.ones((6, 8), int)), "boolean"),
        (lambda: cell_counts(np.zeros((50, 70), np.int32)), "must divide"),
        (lambda: fit(np.zeros((2, 2), int), np.ones((2, 3), np.int8)), "the mask"),
        (lambda: overlaps(-np.ones((2, 2), int), np.ones((2, 2), np.int8)), "from 0"),
        (lambda: distance(Basis.of(np.eye(3)), Basis.of(np.eye(4))), "3 and 4 cells"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(call, cause):
    with pytest.raises(er.InputError, match=cause):
        call()
