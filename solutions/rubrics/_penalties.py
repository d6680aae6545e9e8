"""Inputs and wrong solvers for the ridge and lasso questions of `priors`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.rubric import Cases, Generator, Mistake
from solutions.solver import priors as solver
from solutions.solver.arrays import Array
from solutions.solver.regression import least_squares

Problem = tuple[Array, Array, float, float]
Fit = Callable[[Array, Array, float, float], Array]

NO_PENALTY = "That is plain least squares. The prior should pull the weights towards zero."
INTERCEPT = "You have fitted an intercept, as scikit-learn does unless told not to."


def regression(
    rng: Generator, n: int, d: int, correlation: float, idle: int = 0
) -> tuple[Array, Array, float]:
    """Columns of unequal scale and non-zero mean, `idle` of which have a true weight of zero."""
    sigma = round(float(rng.choice([0.4, 2.5]) * rng.uniform(0.8, 1.25)), 2)
    X = (1 - correlation) ** 0.5 * rng.normal(size=(n, d))
    X = (X + correlation**0.5 * rng.normal(size=(n, 1)) + 0.4) * rng.uniform(0.8, 1.4, d)
    weights = rng.choice([-1, 1], d) * rng.uniform(1.5, 2.5, d)
    weights[rng.permutation(d)[:idle]] = 0
    return X, sigma * (X @ weights + 0.5 + rng.normal(size=n)), sigma


def telling(draw: Callable[[], Cases], tells: Callable[..., list[bool]]) -> Cases:
    """Draw until, for each mistake, `tells` finds an input on which it clearly misses."""
    while True:
        cases = draw()
        if np.any([tells(*case) for case in cases], axis=0).all():
            return cases


def centred(fit: Fit) -> Fit:
    return lambda X, y, sigma, scale: fit(X - X.mean(axis=0), y - y.mean(), sigma, scale)


RIDGE_MISTAKES: dict[str, Fit] = {
    NO_PENALTY: lambda X, y, sigma, tau: least_squares(X, y),
    "Your penalty uses the standard deviations where it needs variances.": (
        lambda X, y, sigma, tau: solver.ridge(X, y, sigma / tau)
    ),
    "Your penalty is upside down: a vaguer prior should penalise less.": (
        lambda X, y, sigma, tau: solver.ridge_map(X, y, tau, sigma)
    ),
    "Your penalty ignores sigma. Noisier data should count for less.": (
        lambda X, y, sigma, tau: solver.ridge_map(X, y, 1, tau)
    ),
    "You have averaged the squared errors. The log-likelihood is their sum.": (
        lambda X, y, sigma, tau: solver.ridge_map(X, y, sigma * len(y) ** 0.5, tau)
    ),
    "You have fitted each column on its own, which fails when they are correlated.": (
        lambda X, y, sigma, tau: X.T @ y / ((X**2).sum(axis=0) + (sigma / tau) ** 2)
    ),
    "Your penalty was added to every entry of the matrix. It belongs on the diagonal.": (
        lambda X, y, sigma, tau: least_squares(X.T @ X + (sigma / tau) ** 2, X.T @ y)
    ),
    INTERCEPT: centred(solver.ridge_map),
}


def ridge_problem(rng: Generator, n: int, d: int, correlation: float) -> Problem:
    X, y, sigma = regression(rng, n, d, correlation)
    # Default optimisers stop at a relative error, so the harder problems get small weights.
    stretch = 8 * sigma if correlation or d > 2 else 1
    tau = sigma / stretch / (n * rng.uniform(0.15, 0.4)) ** 0.5
    return stretch * X, y, sigma, float(f"{tau:.3g}")


def ridge_cases(rng: Generator, *shapes: tuple[int, int, float]) -> Cases:
    def tells(*case: Any) -> list[bool]:
        best = solver.ridge_map(*case)
        return [np.abs(wrong(*case) - best).max() > 0.005 for wrong in RIDGE_MISTAKES.values()]

    return telling(lambda: [ridge_problem(rng, *shape) for shape in shapes], tells)


def near_least(w: Array, best: Array, *case: Any, share: float = 0.001) -> bool:
    return solver.lasso_objective(w, *case) <= (1 + share) * solver.lasso_objective(best, *case)


def wrong_scale(scale: Callable[[int, float, float], float]) -> Mistake:
    """A lasso solved, exactly or nearly, with `scale(n, sigma, b)` in place of b."""

    def wrong(X: Array, y: Array, sigma: float, b: float) -> Array:
        return solver.lasso_map(X, y, sigma, scale(len(y), sigma, b))

    def recognise(w: Array, X: Array, y: Array, sigma: float, b: float) -> bool:
        return near_least(w, wrong(X, y, sigma, b), X, y, sigma, scale(len(y), sigma, b))

    return Mistake(wrong, recognise)


def has_intercept(w: Array, X: Array, y: Array, sigma: float, b: float) -> bool:
    case = X - X.mean(axis=0), y - y.mean(), sigma, b
    return near_least(w, solver.lasso_map(*case), *case)


LASSO_MISTAKES = {
    NO_PENALTY: Mistake(lambda X, y, sigma, b: least_squares(X, y)),
    "Your penalty is on the squares of the weights, not their absolute values.": Mistake(
        lambda X, y, sigma, b: solver.ridge(X, y, 2 * sigma**2 / b)
    ),
    "Your penalty is half what it should be. Check the 2 under the RSS.": wrong_scale(
        lambda n, sigma, b: 2 * b
    ),
    "Your penalty is twice what it should be. Check the 2 under the RSS.": wrong_scale(
        lambda n, sigma, b: b / 2
    ),
    "Your fit ignores sigma. Noisier data should count for less.": wrong_scale(
        lambda n, sigma, b: b * sigma**2
    ),
    "Your penalty is far too strong, as if the RSS were divided by n. scikit-learn's Lasso does "
    "that, so its alpha must allow for it.": wrong_scale(lambda n, sigma, b: b / n),
    INTERCEPT: Mistake(centred(solver.lasso_map), has_intercept),
}


def lasso_problem(
    rng: Generator, n: int, d: int, correlation: float, shrink: float, idle: int = 0
) -> Problem:
    """The prior takes about `shrink` times sigma off each weight."""
    X, y, sigma = regression(rng, n, d, correlation, idle)
    threshold = shrink * rng.uniform(1, 1.3) * n * sigma
    return X, y, sigma, float(f"{sigma**2 / threshold:.3g}")


def lasso_cases(rng: Generator, *shapes: tuple[int, int, float, float]) -> Cases:
    def tells(*case: Any) -> list[bool]:
        best = solver.lasso_map(*case)
        results = [mistake.wrong(*case) for mistake in LASSO_MISTAKES.values()]
        return [not near_least(w, best, *case, share=0.004) for w in results]

    return telling(lambda: [lasso_problem(rng, *shape) for shape in shapes], tells)


def zeroed(rng: Generator, n: int, d: int, shrink: float) -> Problem:
    """A problem with a best weight of zero. Keep `shrink` mild, or BFGS stalls at the corner."""
    while True:
        case = lasso_problem(rng, n, d, 0, shrink, idle=1)
        if not solver.lasso_map(*case).all():
            return case
