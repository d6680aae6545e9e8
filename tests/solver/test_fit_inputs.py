"""A right objective earns full marks on the inputs that score, whichever usual method searches."""

from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize

from autograder.grading.rubrics import SCORING_SEED
from solutions.rubrics import laplace, likelihood


def fit_mse(search, X, y):
    return search(lambda w: (y - X @ w) ** 2, X.shape[1])


def fit_mae(search, X, y):
    return search(lambda w: abs(y - X @ w), X.shape[1])


def fit_logistic(search, X, y):
    return search(lambda w: np.logaddexp(0, X @ w) - y * (X @ w), X.shape[1])


def gaussian_mle(search, X, y):
    def costs(theta):
        variance = np.exp(2 * theta[-1])
        return (np.log(2 * np.pi * variance) + (y - X @ theta[:-1]) ** 2 / variance) / 2

    *w, log_sigma = search(costs, X.shape[1] + 1)
    return w, np.exp(log_sigma)


RUBRICS = {
    fit_mse: laplace.fit_mse,
    fit_mae: laplace.fit_mae,
    fit_logistic: likelihood.fit_logistic,
    gaussian_mle: likelihood.gaussian_mle,
}


@cache
def scoring(fit):
    return RUBRICS[fit].check(SCORING_SEED)


@pytest.mark.parametrize("fit", RUBRICS)
@pytest.mark.parametrize("method", ["BFGS", "L-BFGS-B", "Nelder-Mead", "Powell"])
@pytest.mark.parametrize("start", [np.zeros, np.ones])
@pytest.mark.parametrize("total", [np.sum, np.mean])
def test_a_search_at_default_settings_earns_full_marks(fit, method, start, total):
    def search(costs, size):
        return minimize(lambda theta: total(costs(theta)), start(size), method=method).x

    check = scoring(fit)
    with np.errstate(all="ignore"):  # a line search may try an absurd sigma
        results = [[fit(search, *case.arguments) for case in group.cases] for group in check.groups]
    assert check.mark(results).credit == 1
