"""EOFs, k-means and Fourier coefficients against scikit-learn and the FFT."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from solutions.solver import patterns


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def data(rng):
    return rng.normal(size=(40, 4)) @ rng.normal(size=(4, 4)) + rng.uniform(5, 9, 4)


def test_the_leading_eof_is_the_first_principal_component(data):
    pattern, variance = patterns.leading_eof(data)
    pca = PCA(1).fit(data)
    assert abs(pattern @ pca.components_[0]) == pytest.approx(1)
    assert variance == pytest.approx(pca.explained_variance_[0])


def test_the_multiplier_is_the_variance_that_no_direction_beats(data, rng):
    pattern, variance = patterns.leading_eof(data)
    assert patterns.variance_along(data, -3 * pattern) == pytest.approx(variance)
    assert all(patterns.variance_along(data, e) < variance for e in rng.normal(size=(50, 4)))


def test_k_means_agrees_with_scikit_learn(data):
    fit = KMeans(3, init=data[:3], n_init=1, tol=0).fit(data)
    assert_allclose(patterns.k_means(data, data[:3]), fit.cluster_centers_)
    assert patterns.within_cluster_ss(data, fit.labels_) == pytest.approx(fit.inertia_)


def test_each_round_lowers_the_cost(data):
    path = patterns.lloyd_path(data, data[:3])
    costs = [patterns.squared_distances(data, centres).min(axis=1).sum() for centres in path]
    assert np.all(np.diff(costs) < 0)


def test_an_empty_cluster_stays_put_and_costs_nothing():
    assert_allclose(patterns.k_means([[0], [2]], [[0], [50]]), [[1], [50]])
    assert patterns.within_cluster_ss([[0], [2], [7]], [0, 0, 2]) == 2


@pytest.mark.parametrize(("n", "harmonics"), [(1, 0), (3, 1), (9, 4), (24, 11)])
def test_the_fourier_basis_is_orthonormal(n, harmonics):
    basis = patterns.fourier_basis(n, harmonics)
    assert_allclose(basis.T @ basis, np.eye(2 * harmonics + 1), atol=1e-12)


def test_fourier_coefficients_are_least_squares_and_match_the_fft(rng):
    y = rng.normal(size=20)
    found, spectrum = patterns.fourier_coefficients(y, 4), np.fft.rfft(y, norm="ortho")
    assert_allclose(found, np.linalg.lstsq(patterns.fourier_basis(20, 4), y)[0])
    assert_allclose(found[1::2] - 1j * found[2::2], np.sqrt(2) * spectrum[1:5])
