"""The linear fits, against scikit-learn and their own conditions for an optimum."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss

from solutions.solver import regression as solver


@pytest.fixture(params=range(1, 5))
def problem(request):
    rng = np.random.default_rng(request.param)
    X = rng.normal(0.3, 1, (60, request.param))
    return X, X @ rng.normal(size=request.param) + rng.logistic(size=60)


def test_least_squares_matches_scikit_learn(problem):
    expected = LinearRegression(fit_intercept=False).fit(*problem).coef_
    assert solver.least_squares(*problem) == pytest.approx(expected)


def test_fits_take_lists():
    X, y = [[1], [1], [1]], [1, 2, 9]
    assert solver.least_squares(X, y) == pytest.approx([4])
    assert solver.fit_mae(X, y) == pytest.approx([2])


def test_fit_mae_equals_the_best_fit_through_d_points(problem):
    X, y = (part[:10] for part in problem)
    subsets = map(list, combinations(range(10), X.shape[1]))
    least = min(solver.mean_absolute_error(np.linalg.solve(X[s], y[s]), X, y) for s in subsets)
    assert solver.mean_absolute_error(solver.fit_mae(X, y), X, y) == pytest.approx(least)


@pytest.mark.parametrize("penalty", [0, 1])
def test_fit_logistic_matches_scikit_learn(problem, penalty):
    X, y = problem[0], problem[1] > 0
    model = LogisticRegression(alpha=1 if penalty else 0, fit_intercept=False, tol=1e-10).fit(X, y)
    w = solver.fit_logistic(X, y, penalty)
    assert w == pytest.approx(model.coef_[0], abs=1e-5)
    assert solver.logistic_loss(w, X, y) == pytest.approx(log_loss(y, model.predict_proba(X)))


def test_separable_classes_have_no_best_weights():
    with pytest.raises(ValueError, match="separable"):
        solver.fit_logistic([[-2], [-1], [1], [3]], [0, 0, 1, 1])


def test_logistic_loss_stays_finite_for_huge_weights():
    assert solver.logistic_loss([1e6], [[1], [1]], [0, 1]) == pytest.approx(5e5)
