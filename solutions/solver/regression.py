"""Linear fits with no intercept: least squares, least absolute error and logistic regression."""

import numpy as np
from scipy.optimize import linprog
from scipy.special import expit

from solutions.solver.arrays import Array


def residuals(w: Array, X: Array, y: Array) -> Array:
    """What the weights leave unexplained: y - Xw."""
    return np.asarray(np.asarray(y, float) - np.asarray(X, float) @ np.asarray(w, float))


def with_ones(X: Array) -> Array:
    """X with a last column of ones, whose weight is an intercept."""
    return np.column_stack([X, np.ones(len(X))])


def least_squares(X: Array, y: Array) -> Array:
    """The weights with the least sum of squared residuals."""
    return np.asarray(np.linalg.lstsq(np.asarray(X, float), np.asarray(y, float))[0])


def mean_absolute_error(w: Array, X: Array, y: Array) -> float:
    """The mean size of the residuals."""
    return float(np.mean(np.abs(residuals(w, X, y))))


def fit_mae(X: Array, y: Array) -> Array:
    """Weights with exactly the least mean absolute error."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    # The dual programme, max y.u with X'u = 0 and |u| <= 1, has only d constraints,
    # and their multipliers are the weights.
    dual = linprog(-y, A_eq=X.T, b_eq=np.zeros(X.shape[1]), bounds=(-1, 1))
    return -np.asarray(dual.eqlin.marginals)


def logistic_loss(w: Array, X: Array, y: Array) -> float:
    """The mean log-loss of the weights in nats, finite however large they are."""
    scores = np.asarray(X, float) @ np.asarray(w, float)
    return float(np.mean(np.logaddexp(0, scores) - np.asarray(y, float) * scores))


def fit_logistic(X: Array, y: Array, penalty: float | Array = 0.0) -> Array:
    """The weights that minimise the summed log-loss plus sum(penalty * w**2) / 2.

    Raises ValueError if there are none, as when the classes can be separated.
    """
    X, y = np.asarray(X, float), np.asarray(y, float)
    w = np.zeros(X.shape[1])
    ridge = np.eye(len(w)) * penalty
    for _ in range(25):
        p = expit(X @ w)
        curvature = (X.T * p * (1 - p)) @ X + ridge
        step = np.linalg.solve(curvature, X.T @ (p - y) + ridge @ w)
        w = w - step
        if np.abs(X @ step).max() < 1e-9:
            return w
    raise ValueError("Newton's method found no best weights: the classes may be separable")
