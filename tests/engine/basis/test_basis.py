import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm
from skimage.measure import block_reduce
from sklearn.decomposition import PCA

from eigenregions.engine.basis.basis import Basis
from eigenregions.engine.basis.coverage import cell_counts, coverage
from eigenregions.engine.basis.distance import distance, frechet_distance
from eigenregions.engine.stats.moments import Moments


def samples(seed, count=80, cells=12):
    random = np.random.default_rng(seed)
    return random.random((count, cells)) @ random.random((cells, cells)) / cells


def test_coverage_is_the_block_mean():
    regions = np.random.default_rng(0).integers(3, size=(48, 64), dtype=np.int32)
    for region, counts in enumerate(cell_counts(regions)):
        expected = block_reduce(regions == region, 8, np.mean).ravel()
        np.testing.assert_allclose(counts / 64, expected)
        np.testing.assert_allclose(coverage(regions == region), expected)


def test_basis_is_scikit_learns_pca():
    coverages = samples(0)
    basis, pca = Basis.of(coverages).signed(), PCA().fit(coverages)
    np.testing.assert_allclose(basis.variances, pca.explained_variance_, atol=1e-12)
    np.testing.assert_allclose(basis.variance_shares, pca.explained_variance_ratio_, atol=1e-10)
    np.testing.assert_allclose(basis.vectors, pca.components_, atol=1e-6)
    np.testing.assert_allclose(
        basis.project(coverages, 3), pca.transform(coverages)[:, :3], atol=1e-8
    )
    np.testing.assert_allclose(basis.reconstruct(coverages, 12), coverages)


@pytest.mark.parametrize(("count", "rank"), [(0, 0), (1, 0), (2, 1), (5, 4)])
def test_a_small_sample_has_a_small_rank(count, rank):
    assert Basis.of(samples(0, count)).signed().rank == rank


def test_signs_follow_the_reference():
    reference, other = Basis.of(samples(1)), Basis.of(samples(2))
    assert (np.vecdot(other.signed(reference).vectors, reference.vectors) >= 0).all()


def test_distance_worked_by_hand():
    cos, sin = np.cos(np.radians(150)), np.sin(np.radians(150))
    reference = Basis(np.zeros(3), np.eye(3), np.array([6.0, 3.0, 1.0]))
    turned = Basis(np.zeros(3), np.array([[cos, sin, 0], [-sin, cos, 0]]), np.array([1.0, 1.0]))
    assert distance(reference, turned) == pytest.approx(0.6 * 30 + 0.3 * 30 + 0.1 * 90)
    assert distance(turned, reference) == pytest.approx(30)


def test_an_empty_basis_has_no_distance():
    full, empty = Basis.of(samples(0)), Basis.of(samples(0, 1))
    assert np.isnan(
        [distance(full, empty), distance(empty, full), frechet_distance(full, empty)]
    ).all()


def test_frechet_distance_is_the_textbook_formula():
    first, second = samples(3), samples(4)
    one, other = np.cov(first.T), np.cov(second.T)
    squared = np.sum((first.mean(0) - second.mean(0)) ** 2)
    squared += np.trace(one + other - 2 * sqrtm(one @ other).real)
    found = frechet_distance(Basis.of(first), Basis.of(second))
    assert found == pytest.approx(np.sqrt(squared / np.trace(one)), rel=1e-5)


@given(st.integers(0, 999), st.integers(2, 30))
def test_distance_is_an_angle_and_zero_to_itself(seed, count):
    one, other = Basis.of(samples(seed, count)), Basis.of(samples(seed + 1, count))
    assert 0 < distance(one, other) <= 90
    assert distance(one, one) == pytest.approx(0, abs=1e-4)


@given(st.integers(0, 999))
def test_moments_add_subtract_and_repeat_as_samples_do(seed):
    values = samples(seed, 20, 4)
    rest = Moments.of(values) - Moments.of(values[:5])
    np.testing.assert_allclose(rest.covariance, np.cov(values[5:].T), atol=1e-12)
    repeats = np.random.default_rng(seed).integers(4, size=20)
    expected = np.cov(np.repeat(values, repeats, axis=0).T)
    np.testing.assert_allclose(Moments.of(values, repeats).covariance, expected, atol=1e-12)


@pytest.mark.parametrize("samples", [2, 9, 60])
def test_few_samples_on_a_fine_grid_give_the_same_basis(samples):
    random = np.random.default_rng(samples)
    coverages, repeats = random.random((samples, 192)), np.arange(1, samples + 1) % 4
    ours = Basis.of(coverages, repeats)
    theirs = PCA(ours.rank, svd_solver="full").fit(coverages.repeat(repeats, axis=0))
    assert ours.rank == np.count_nonzero(repeats) - 1
    np.testing.assert_allclose(ours.mean, theirs.mean_)
    np.testing.assert_allclose(ours.variances, theirs.explained_variance_)
    np.testing.assert_allclose(np.abs(np.vecdot(ours.vectors, theirs.components_)), 1)
