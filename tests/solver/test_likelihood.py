"""The likelihoods, against the course's figures and SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize_scalar

from solutions.solver import likelihood as solver


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


def test_the_figures_of_the_course():
    rng = np.random.default_rng(0)
    counts = rng.poisson(3.2, 200)
    X = rng.normal(size=(300, 3))
    y = X @ (2, -1, 0.5) + rng.normal(0, 0.5, 300)
    rate = minimize_scalar(solver.poisson_nll, args=(counts,), bounds=(0.1, 10)).x
    w, sigma = solver.gaussian_mle(X, y)
    assert [rate, *w, sigma] == pytest.approx([3.5450, 2.0067, -0.9955, 0.4344, 0.5097], abs=5e-5)
    assert solver.log_loss([1], [0.01]) == pytest.approx(4.605, abs=5e-4)


def test_bernoulli_log_likelihood_matches_scipy_where_the_product_underflows(rng):
    p, x = rng.uniform(0.01, 0.99), rng.integers(0, 2, 10_000)
    expected = stats.bernoulli.logpmf(x, p).sum()
    assert solver.bernoulli_log_likelihood(p, x) == pytest.approx(expected)


@pytest.mark.parametrize("x", [[0, 0, 0], [1], [1, 0, 0, 1, 1, 1, 1]])
def test_no_probability_is_more_likely_than_the_bernoulli_mle(x):
    best = solver.bernoulli_log_likelihood(solver.bernoulli_mle(x), x)
    assert all(solver.bernoulli_log_likelihood(p, x) <= best for p in np.linspace(0, 1, 101))


def test_log_loss_is_the_mean_negative_log_likelihood(rng):
    y, p = rng.integers(0, 2, 30), rng.uniform(0.001, 0.999, 30)
    assert solver.log_loss(y, p) == pytest.approx(-stats.bernoulli.logpmf(y, p).mean())


def test_poisson_nll_matches_scipy_where_the_factorial_overflows(rng):
    lam, counts = rng.uniform(0.1, 500), [0, 500, *rng.integers(0, 500, 20)]
    assert solver.poisson_nll(lam, counts) == pytest.approx(
        -stats.poisson.logpmf(counts, lam).sum()
    )


def test_poisson_advantage_is_a_difference_of_nlls(rng):
    lam, counts = rng.uniform(1, 9), rng.poisson(5, 12)
    expected = solver.poisson_nll(lam, counts) - solver.poisson_nll(counts.mean(), counts)
    assert solver.poisson_advantage(12, counts.sum(), lam) == pytest.approx(expected)


def test_gaussian_mle_of_a_constant_matches_scipy(rng):
    y = rng.normal(3, 2, 9)
    (mean,), sigma = solver.gaussian_mle(np.ones((9, 1)), y)
    assert (mean, sigma) == pytest.approx(stats.norm.fit(y))


def test_laplace_nll_matches_scipy(rng):
    w, b, X, y = rng.normal(size=3), rng.uniform(0.1, 5), rng.normal(size=(9, 3)), rng.random(9)
    assert solver.laplace_nll(w, b, X, y) == pytest.approx(-stats.laplace.logpdf(y, X @ w, b).sum())


@pytest.mark.parametrize("n", [1, 2, 7, 10])
def test_the_l1_interval_holds_the_minimisers_and_nothing_else(rng, n):
    x = rng.normal(size=n)
    low, high = solver.l1_interval(x)
    inside = np.abs(x - np.linspace(low, high, 5)[:, None]).sum(axis=1)
    assert inside == pytest.approx(inside[0])
    assert all(np.abs(x - outside).sum() > inside[0] for outside in (low - 1e-6, high + 1e-6))
    assert solver.l1_centre(x) == pytest.approx(np.median(x))
