import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import entropy
from sklearn.linear_model import Lasso, Ridge

from solutions.solver import bayes, priors


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def update(rng):
    return rng.dirichlet(np.full(5, 3.0)), rng.uniform(-4, 0, 5)


@pytest.fixture
def regression(rng):
    X = rng.normal(size=(40, 4)) + rng.normal(size=(40, 1))
    return X, X @ [2, 0, -1, 0] + rng.normal(size=40)


def test_cost_from_a_flat_prior_is_lost_entropy(update):
    belief, _ = update
    assert priors.revision_cost(belief, [0.2] * 5) == pytest.approx(np.log(5) - entropy(belief))


def test_tempering_runs_from_the_prior_to_bayes(update):
    prior, logs = update
    assert priors.tempered_posterior(prior, logs, 0) == pytest.approx(prior)
    assert priors.tempered_posterior(prior, logs, 1) == pytest.approx(
        bayes.posterior(prior, np.exp(logs))
    )


def test_tiny_likelihoods_do_not_underflow(update):
    prior, logs = update
    assert priors.tempered_posterior(prior, logs - 5000, 2) == pytest.approx(
        priors.tempered_posterior(prior, logs, 2)
    )
    assert priors.log_evidence(prior, logs - 5000) + 5000 == pytest.approx(
        np.log(bayes.evidence(prior, np.exp(logs)))
    )


def test_tempering_is_the_cheapest_revision_with_its_fit(update):
    prior, logs = update
    belief = priors.tempered_posterior(prior, logs, 0.6)
    found = minimize(
        lambda q: entropy(q, prior),
        prior,
        bounds=[(1e-9, 1)] * 5,
        constraints={"type": "eq", "fun": lambda q: [q.sum() - 1, (q - belief) @ logs]},
        tol=1e-12,
    )
    assert found.x == pytest.approx(belief, abs=1e-4)


@pytest.mark.parametrize("beta", [0.3, 1, 2.5])
def test_beta_is_the_price_of_fit(update, beta):
    prior, logs = update
    low, high = (priors.tempered_posterior(prior, logs, beta + step) for step in (-1e-4, 1e-4))
    extra_cost = priors.revision_cost(high, prior) - priors.revision_cost(low, prior)
    assert extra_cost / ((high - low) @ logs) == pytest.approx(beta)


def test_conditioning_costs_the_surprisal(update):
    prior, logs = update
    joint = np.concatenate([prior * np.exp(logs), prior * (1 - np.exp(logs))])
    after = np.concatenate([priors.tempered_posterior(prior, logs, 1), np.zeros(5)])
    assert priors.revision_cost(after, joint) == pytest.approx(-priors.log_evidence(prior, logs))


def test_ridge_with_a_penalty_of_ten():
    rng = np.random.default_rng(0)
    rng.poisson(3.2, 200)
    X = rng.normal(size=(300, 3))
    y = X @ (2, -1, 0.5) + rng.normal(0, 0.5, 300)
    weights = priors.ridge_map(X, y, 0.5, 0.5 / np.sqrt(10))
    assert weights == pytest.approx([1.948, -0.9622, 0.4151], abs=5e-5)


def test_ridge_agrees_with_scikit_learn(regression):
    expected = Ridge(alpha=16, fit_intercept=False).fit(*regression).coef_
    assert priors.ridge_map(*regression, 2, 0.5) == pytest.approx(expected)


@pytest.mark.parametrize("b", [5, 0.2, 0.001])
def test_lasso_agrees_with_scikit_learn_zeros_included(regression, b):
    expected = Lasso(alpha=4 / b / 40, fit_intercept=False, tol=1e-12).fit(*regression).coef_
    weights = priors.lasso_map(*regression, 2, b)
    assert weights == pytest.approx(expected, abs=1e-7)
    assert np.array_equal(weights == 0, expected == 0)


def test_no_step_improves_on_the_lasso(regression, rng):
    best = priors.lasso_map(*regression, 2, 0.2)
    least = priors.lasso_objective(best, *regression, 2, 0.2)
    for step in rng.normal(0, 0.01, (50, 4)):
        assert priors.lasso_objective(best + step, *regression, 2, 0.2) > least


def test_lasso_leaves_an_empty_column_at_zero():
    assert priors.lasso_map([[1, 0]], [3], 1, 1).tolist() == [2, 0]
