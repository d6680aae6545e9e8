"""What is right in the assignment on Laplace noise and absolute error."""

import numpy as np
from numpy import log

from autograder.rubric import Answer, Cases, Generator, Mistake, question, units
from solutions.inputs import fits
from solutions.solver import likelihood as solver
from solutions.solver import regression
from solutions.solver.arrays import Array
from solutions.solver.regression import least_squares, residuals, with_ones

SIGN = "The sign is reversed: the question is about the negative log-likelihood."
NO_FACTOR = "The factor in front of the exponential is missing. Drop nothing."
FACTOR_ONCE = "Every observation brings its own factor in front of the exponential."
NO_TWO = "Look again at the factor in front of the exponential: it holds more than b."
TIMES_B = "You multiply the error by b. Should a wider noise make an error cost more?"
SQUARES = "Squared errors belong to Gaussian noise. Look at the exponent of this density."
BITS = "That is in bits. Likelihoods here use the natural logarithm."
INTERCEPT = "You fitted an intercept too, as scikit-learn does by default. This model has none."


def total_points(rng: Generator) -> dict[str, Array]:
    return {
        "n": rng.integers(1, 30, 12),
        "A": rng.uniform(0.1, 40, 12),
        "b": rng.uniform(0.2, 5, 12),
    }


@question
def laplace_cost(answer: Answer, rng: Generator) -> None:
    """The Laplace negative log-likelihood of one observation."""
    m = rng.uniform(-4, 4, 12)
    answer.is_expression(
        lambda y, m, b: log(2 * b) + abs(y - m) / b,
        at={"y": m + rng.uniform(0.1, 5, 12) * ([1, -1] * 6), "m": m, "b": rng.uniform(0.2, 5, 12)},
        mistakes={
            SIGN: lambda y, m, b: -log(2 * b) - abs(y - m) / b,
            NO_FACTOR: lambda y, m, b: abs(y - m) / b,
            NO_TWO: lambda y, m, b: log(b) + abs(y - m) / b,
            "An error costs the same on either side.": lambda y, m, b: log(2 * b) + (y - m) / b,
        },
    )


@question
def laplace_total(answer: Answer, rng: Generator) -> None:
    """The Laplace negative log-likelihood of n observations."""
    answer.is_expression(
        lambda n, A, b: n * log(2 * b) + A / b,
        at=total_points(rng),
        mistakes={
            SIGN: lambda n, A, b: -n * log(2 * b) - A / b,
            NO_FACTOR: lambda n, A, b: A / b,
            FACTOR_ONCE: lambda n, A, b: log(2 * b) + A / b,
            "A is already a sum over the observations.": lambda n, A, b: n * (log(2 * b) + A / b),
        },
    )


def scored_models(rng: Generator, shapes: list[tuple[int, int]], scales: Array) -> Cases:
    cases: Cases = []
    for (n, d), b in zip(shapes, scales, strict=True):
        w, X = rng.uniform(-3, 3, d), rng.normal(0, rng.uniform(0.5, 5), (n, d))
        cases.append((w, float(b), X, X @ w + rng.laplace(0, b * rng.uniform(1, 3), n)))
    return cases


@question
def laplace_nll(answer: Answer, rng: Generator) -> None:
    """The full Laplace negative log-likelihood of a linear model."""
    right = solver.laplace_nll
    small = [(1, 2), (3, 3), (7, 1), (12, 4), (25, 2), (40, 3)]
    large = [(700, 1), (800, 4), (900, 3), (1000, 2)]
    scales = rng.permutation(np.geomspace(0.05, 12, 6)) * rng.uniform(0.8, 1.2, 6)

    def sizes(w: Array, X: Array, y: Array) -> Array:
        return np.abs(residuals(w, X, y))

    answer.agrees_with(
        right,
        on={"small data sets": scored_models(rng, small, scales)},
        edges={"up to 1,000 observations": scored_models(rng, large, rng.uniform(1.5, 6, 4))},
        mistakes={
            SIGN: lambda *model: -right(*model),
            BITS: units(lambda *model: right(*model) / log(2)),
            NO_FACTOR: lambda w, b, X, y: sizes(w, X, y).sum() / b,
            FACTOR_ONCE: lambda w, b, X, y: log(2 * b) + sizes(w, X, y).sum() / b,
            NO_TWO: lambda w, b, X, y: np.sum(log(b) + sizes(w, X, y) / b),
            SQUARES: lambda w, b, X, y: np.sum(log(2 * b) + sizes(w, X, y) ** 2 / b),
            TIMES_B: lambda w, b, X, y: np.sum(log(2 * b) + sizes(w, X, y) * b),
            "That is the average. Sum instead.": lambda w, b, X, y: right(w, b, X, y) / len(y),
            "A long product underflows. Add logs instead.": lambda *m: -log(np.exp(-right(*m))),
        },
    )


@question
def scale_slope(answer: Answer, rng: Generator) -> None:
    """The slope of the negative log-likelihood in the scale."""
    answer.is_expression(
        lambda n, A, b: n / b - A / b**2,
        at=total_points(rng),
        mistakes={
            SIGN: lambda n, A, b: A / b**2 - n / b,
            "Apply the chain rule inside the logarithm.": lambda n, A, b: n / (2 * b) - A / b**2,
            "Does 1/b rise or fall as b grows?": lambda n, A, b: n / b + A / b**2,
        },
    )


@question
def scale_root(answer: Answer, rng: Generator) -> None:
    """The most likely scale."""
    points = total_points(rng)
    answer.is_expression(
        lambda n, A: A / n,
        at={"n": points["n"], "A": points["A"]},
        mistakes={
            "Upside down: larger errors should mean a larger scale.": lambda n, A: n / A,
            "A stray 2: apply the chain rule inside the logarithm.": lambda n, A: 2 * A / n,
            "A square root gives the wrong units: b has those of y.": lambda n, A: np.sqrt(A / n),
        },
    )


@question
def distance_slope(answer: Answer, rng: Generator) -> None:
    """The slope of the summed distance between two points."""
    n = rng.integers(3, 40, 12)
    answer.is_expression(
        lambda n, k: 2 * k - n,
        at={"n": n, "k": np.append(rng.integers(1, n[:-2]), [0, n[-1]])},
        mistakes={
            "Moving right takes c further from the points on its left.": lambda n, k: n - 2 * k,
            "The distances to the points on the right change too.": lambda n, k: k,
        },
    )


def is_centre(c: float, best: float, x: Array) -> bool:
    return bool(np.isclose(c, np.clip(c, *solver.l1_interval(x)), rtol=1e-6, atol=1e-9))


def skewed(rng: Generator, n: int, ties: bool = False) -> tuple[Array]:
    """Values on which the mean, the middle entry and ignoring repeats all miss the centre."""
    while True:
        # Centres beyond 100 in size let an optimiser's absolute tolerance meet the relative one.
        start, spread = rng.uniform(150, 900), 10 ** rng.uniform(1, 3)
        offsets = rng.exponential(1, n) ** 2
        x = rng.choice([-1, 1]) * (start + spread * (np.round(2 * offsets) if ties else offsets))
        decoys = [x.mean(), x[n // 2]] + [np.median(np.unique(x))] * ties
        if all(abs(c - np.clip(c, *solver.l1_interval(x))) > 0.5 for c in decoys):
            return (x,)


@question
def l1_centre(answer: Answer, rng: Generator) -> None:
    """A number with the least summed absolute distance."""
    tiny = [(rng.uniform(150, 900, n),) for n in (1, 2)]
    both_signs = (rng.permutation(rng.uniform(150, 900, 9) * ([1] * 2 + [-1] * 7)),)
    answer.satisfies(
        is_centre,
        model=solver.l1_centre,
        on={
            "an odd number of values": [*(skewed(rng, n) for n in (3, 7, 31, 199)), both_signs],
            "an even number of values": [skewed(rng, n) for n in (4, 6, 10, 50, 200)],
        },
        edges={"repeats, or one or two values": [skewed(rng, n, True) for n in (5, 12, 41)] + tiny},
        mistakes={
            "That is the mean, which minimises the squared distances.": np.mean,
            "The values arrive in no particular order.": Mistake(
                lambda x: x[len(x) // 2],
                lambda c, x: is_centre(c, c, x[(len(x) - 1) // 2 : len(x) // 2 + 1]),
            ),
            "That is the least total distance. Return the place where it is reached.": lambda x: (
                np.abs(x - solver.l1_centre(x)).sum()
            ),
        },
        advice="At the best place, how many values lie on each side?",
    )


@question
def delivery_nll(answer: Answer, rng: Generator) -> None:
    """The least negative log-likelihood of five delivery times."""

    def distance(quickest: int, slowest: int, mean: bool = False) -> float:
        times = np.array([47, quickest, slowest, 41, 38])
        return float(np.abs(times - (times.mean() if mean else solver.l1_centre(times))).sum())

    def right(quickest: int, slowest: int, b: int, mean: bool = False) -> float:
        return float(5 * log(2 * b) + distance(quickest, slowest, mean) / b)

    answer.works_out(
        right,
        numbers={
            "quickest delivery": range(11, 30),
            "slowest delivery": range(90, 190),
            "delivery scale": range(2, 10),
        },
        within=1e-3,
        mistakes={
            SIGN: lambda *numbers: -right(*numbers),
            "You centred on the mean, which suits Gaussian noise.": lambda q, s, b: right(
                q, s, b, mean=True
            ),
            NO_FACTOR: lambda q, s, b: distance(q, s) / b,
            FACTOR_ONCE: lambda q, s, b: log(2 * b) + distance(q, s) / b,
            TIMES_B: lambda q, s, b: 5 * log(2 * b) + distance(q, s) * b,
            "Use the natural logarithm, not base 10.": lambda q, s, b: (
                5 * np.log10(2 * b) + distance(q, s) / b
            ),
        },
    )


@question
def fit_mse(answer: Answer, rng: Generator) -> None:
    """The least-squares weights."""
    shapes = [(5, 1), (9, 2), (20, 4), (45, 2), (300, 2)]
    answer.agrees_with(
        least_squares,
        on={"noisy linear data": [fits.for_least_squares(rng, n, d) for n, d in shapes]},
        within=1e-3,
        mistakes={
            INTERCEPT: lambda X, y: least_squares(with_ones(X), y)[:-1],
            "There is one weight too many. Add no column of ones.": Mistake(
                lambda X, y: least_squares(with_ones(X), y),
                lambda w, X, y: True,  # the intercept may come first or last
            ),
            "You fit each column alone, which fails when columns are correlated.": lambda X, y: (
                X.T @ y / np.sum(X**2, axis=0)
            ),
        },
        advice="Minimise the squared residuals of X @ w, and let a search run until it settles.",
    )


def cancelling(X: Array, y: Array) -> Array:
    """Weights whose residuals add up to zero."""
    return least_squares(X.sum(axis=0, keepdims=True), y.sum(keepdims=True))


@question(uses={"fit_mse": least_squares, "laplace_nll": solver.laplace_nll})
def fit_mae(answer: Answer, rng: Generator) -> None:
    """Weights with the least mean absolute error."""
    # Small weights spare the simplex a long journey from zero in four dimensions.
    shapes = [(60, 1, 1.0), (100, 2, 1.0), (300, 4, 0.15)]
    outliers = [fits.with_outliers(rng, n, d, size) for n, d, size in shapes]
    skewed_noise = [fits.with_skewed_noise(rng, n, d) for n, d in [(80, 1), (20, 2)]]
    answer.satisfies(
        fits.near_least_error,
        model=regression.fit_mae,
        on={"data with outliers or skewed noise": outliers + skewed_noise},
        mistakes={
            "Those are the least-squares weights, which the outliers drag away.": least_squares,
            "Your residuals cancel. Take absolute values before you add them up.": Mistake(
                cancelling, lambda w, X, y: abs(residuals(w, X, y).mean()) < 1e-3
            ),
            INTERCEPT: Mistake(
                fits.fit_mae_with_intercept,
                lambda w, X, y: np.allclose(w, fits.fit_mae_with_intercept(X, y), atol=0.02),
            ),
            "None of your weights is negative. By default, linprog bounds each below by 0.": (
                Mistake(
                    lambda X, y: regression.fit_mae(X, y).clip(min=0),
                    lambda w, X, y: abs(min(w)) < 1e-9,
                )
            ),
        },
        advice="Minimise the mean absolute residual, and let a search run until it settles. "
        "With a library's fit, turn off its intercept and its penalty.",
    )
