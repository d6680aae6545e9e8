"""Wrong solvers for the ridge and lasso questions of `priors`."""

from collections.abc import Callable

from autograder.rubric import Mistake
from solutions.inputs.priors import Fit, near_least
from solutions.solver import priors as solver
from solutions.solver.arrays import Array
from solutions.solver.regression import least_squares

NO_PENALTY = "That is plain least squares. The prior should pull the weights towards zero."
INTERCEPT = "You have fitted an intercept, as scikit-learn does unless told not to."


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
