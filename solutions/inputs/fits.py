"""Data for the fits in `likelihood` and `laplace`, on which a search at default settings succeeds.

The columns are nearly orthogonal and everything is of order 1, which satisfies the gradient
methods and Powell's. In three or more dimensions, Nelder-Mead's simplex can go flat and stall on
any scale. So each question has only one such input, and it is tried with that method first, as
is every input whose loss has corners. The simplex moves by comparisons alone, so the trial speaks
for a sum, a mean and a likelihood alike.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from scipy.optimize import minimize

from autograder.rubric import Generator
from solutions.solver import likelihood, regression
from solutions.solver.arrays import Array
from solutions.solver.regression import least_squares, mean_absolute_error, residuals, with_ones

Data = tuple[Array, Array]


def plane(rng: Generator, n: int, d: int, size: float = 1) -> Data:
    """Mildly correlated columns and their exact predictions, by weights of both signs."""
    basis = np.linalg.qr(rng.normal(0.5, 1, (n, d))).Q * np.sqrt(n)
    X = basis @ (np.eye(d) + 0.04) * rng.uniform(1.2, 2, d)
    signs = rng.choice([-1, 1]) * (-1) ** np.arange(d)
    return X, X @ (signs * size * rng.uniform(0.3, 0.9, d))


def noisy_plane(rng: Generator, n: int, d: int, noise: float) -> Data:
    """The noise has an offset, so that an intercept or centred residuals change the answer."""
    X, y = plane(rng, n, d)
    return X, y + noise * rng.uniform(0.7, 1.3) * rng.normal(0.8, 1, n)


def simplex_ends(loss: Callable[[Array], float], *starts: Array) -> Iterable[Array]:
    return (minimize(loss, start, method="Nelder-Mead").x for start in starts)


def all_near(ends: Iterable[Array], best: Array) -> bool:
    return all(np.allclose(end, best, rtol=0, atol=3e-4) for end in ends)


def simplex_finds_least_squares(X: Array, y: Array) -> bool:
    d = X.shape[1]
    ends = simplex_ends(lambda w: np.mean(residuals(w, X, y) ** 2), np.zeros(d), np.ones(d))
    return all_near(ends, least_squares(X, y))


def simplex_finds_gaussian(X: Array, y: Array) -> bool:
    """Whether it does so both when it varies sigma and when it varies its logarithm."""

    def cost(w: Array, sigma: float) -> float:
        variance = np.mean(residuals(w, X, y) ** 2)
        return float(np.log(sigma) + variance / (2 * sigma**2)) if sigma > 0 else np.inf

    w, sigma = likelihood.gaussian_mle(X, y)
    zeros, ones = np.zeros(len(w) + 1), np.ones(len(w) + 1)
    by_log = simplex_ends(lambda t: cost(t[:-1], np.exp(t[-1])), zeros, ones)
    by_sigma = simplex_ends(lambda t: cost(t[:-1], t[-1]), np.append(zeros[1:], 1), ones)
    return all_near(by_log, np.append(w, np.log(sigma))) and all_near(by_sigma, np.append(w, sigma))


def for_least_squares(rng: Generator, n: int, d: int) -> Data:
    while True:
        data = noisy_plane(rng, n, d, noise=0.1)
        if d < 3 or simplex_finds_least_squares(*data):
            return data


def for_gaussian(rng: Generator, n: int, d: int) -> Data:
    while True:
        data = noisy_plane(rng, n, d, noise=0.5)
        if d < 3 or simplex_finds_gaussian(*data):
            return data


def near_least_error(w: Array, best: Array, X: Array, y: Array, share: float = 0.01) -> bool:
    return mean_absolute_error(w, X, y) <= (1 + share) * mean_absolute_error(best, X, y)


def is_fair_test(X: Array, y: Array) -> bool:
    """Whether least squares is far from the least absolute error, and a search is not."""
    start, best = least_squares(X, y), regression.fit_mae(X, y)
    if near_least_error(start, best, X, y, share=0.05):
        return False
    starts = start, np.zeros(len(best)), np.ones(len(best))
    ends = simplex_ends(lambda w: mean_absolute_error(w, X, y), *starts)
    return all(near_least_error(end, best, X, y, share=0.003) for end in ends)


def with_outliers(rng: Generator, n: int, d: int, size: float = 1) -> Data:
    """A tenth of the values are wild, all pulling the same way on the weights."""
    while True:
        X, y = plane(rng, n, d, size)
        y += size * rng.normal(0.4, 0.5, n)
        wild = rng.choice(n, n // 10, replace=False)
        y[wild] += size * rng.uniform(8, 16, len(wild)) * np.sign(X[wild] @ rng.normal(size=d))
        if is_fair_test(X, y):
            return X, y


def fit_mae_with_intercept(X: Array, y: Array) -> Array:
    return regression.fit_mae(with_ones(X), y)[:-1]


def with_skewed_noise(rng: Generator, n: int, d: int) -> Data:
    """No outlier swells the least error, or can be trimmed to make least squares do."""
    while True:
        X, y = plane(rng, n, d)
        y += 0.3 + 3 * rng.uniform(0, 1, n) ** 3 * (X @ rng.choice([-1, 1], d))
        if is_fair_test(X, y):
            return X, y


def near_least_loss(w: Array, best: Array, X: Array, y: Array, within: float = 1e-4) -> bool:
    return regression.logistic_loss(w, X, y) <= regression.logistic_loss(best, X, y) + within


def library_fit(X: Array, y: Array, penalty: float, intercept: bool) -> Array:
    """LogisticRegression's coef_. Its penalty spares the intercept."""
    if not intercept:
        return regression.fit_logistic(X, y, penalty)
    return regression.fit_logistic(with_ones(X), y, np.append([penalty] * X.shape[1], 0))[:-1]


def simplex_finds_least_loss(best: Array, X: Array, y: Array) -> bool:
    starts = np.zeros(len(best)), np.ones(len(best))
    ends = simplex_ends(lambda w: regression.logistic_loss(w, X, y), *starts)
    return all(near_least_loss(end, best, X, y, 3e-5) for end in ends)


def overlapping_classes(rng: Generator, n: int, d: int) -> Data:
    """Classes with moderate best weights, which each of scikit-learn's defaults clearly misses."""
    while True:
        X = rng.normal(0.3, 1, (n, d)) * rng.uniform(0.5, 1.2, d)
        y = (X @ rng.uniform(-2, 2, d) + rng.logistic(rng.uniform(-1, 1), 1, n) > 0).astype(int)
        with suppress(ValueError):  # separable
            best = regression.fit_logistic(X, y)
            others = (library_fit(X, y, *each) for each in [(1, False), (0, True), (1, True)])
            missed = not any(near_least_loss(w, best, X, y, 3e-4) for w in others)
            if missed and max(abs(best)) < 2.5 and (d < 3 or simplex_finds_least_loss(best, X, y)):
                return X, y
