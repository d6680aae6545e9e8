"""Well-posed random inputs for the rubrics of `priors`.

The regressions are small and well scaled, so that a general optimiser at its default settings
meets the tolerance on a right objective.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from autograder.rubric import Cases, Generator
from solutions.solver import priors as solver
from solutions.solver.arrays import Array

Problem = tuple[Array, Array, float, float]
Fit = Callable[[Array, Array, float, float], Array]


def distribution(rng: Generator, size: int) -> Array:
    """Far from flat, so that leaving it out or raising it to a power shows."""
    weights = rng.permutation(np.geomspace(1, rng.uniform(4, 200), size))
    return np.asarray(weights / weights.sum())


def spanning(rng: Generator, low: float, high: float) -> Array:
    """One point from each twelfth of the range, so that both signs always occur."""
    return low + (high - low) * (np.arange(12) + rng.random(12)) / 12


def points(rng: Generator, *names: str) -> dict[str, Array]:
    real = dict.fromkeys(["lam0", "w", "x_i", "y_i"], (-2.0, 2.0))
    ranges = real | dict.fromkeys(["q", "p"], (0.05, 0.95)) | {"c": (-5.0, -0.1)}
    return {name: rng.permutation(spanning(rng, *ranges.get(name, (0.3, 2.5)))) for name in names}


def updates(rng: Generator, low: float, high: float, sizes: Iterable[int] = (3, 2, 7, 50)) -> Cases:
    """Priors, with log-likelihoods that reach nearly both ends of the range."""
    inset = rng.uniform(0, 0.2 * (high - low), 2)
    return [
        (
            distribution(rng, k),
            rng.permutation(np.linspace(low + inset[0], high - inset[1], k)),
        )
        for k in sizes
    ]


def extreme_updates(rng: Generator) -> dict[str, Cases]:
    prior, logs = updates(rng, -5040, -5000, [6])[0]
    prior[logs.argmax()] *= 1e-8  # the best fit need not have the most belief
    from_the_top = [(p, each - each.max() - 1) for p, each in updates(rng, -5900, 0, [2, 5])]
    return {
        "log-likelihoods near -5,000": [
            *updates(rng, -5005, -4998),
            (prior / prior.sum(), logs),
        ],
        "log-likelihoods thousands apart": from_the_top + updates(rng, -6000, -3000),
    }


def with_betas(rng: Generator, cases: Cases, low: float, high: float) -> Cases:
    betas = rng.permutation(np.geomspace(low * rng.uniform(1, 1.2), high, len(cases)))
    return [(*case, float(f"{beta:.3g}")) for case, beta in zip(cases, betas, strict=True)]


def regression(
    rng: Generator, n: int, d: int, correlation: float, size: float, idle: int = 0
) -> tuple[Array, Array, float]:
    """Columns of unequal scale and non-zero mean. True weights are near `size`; `idle` are zero."""
    sigma = round(float(rng.choice([0.4, 2.5]) * rng.uniform(0.8, 1.25)), 2)
    X = (1 - correlation) ** 0.5 * rng.normal(size=(n, d))
    X = (X + correlation**0.5 * rng.normal(size=(n, 1)) + 0.4) * rng.uniform(0.8, 1.4, d)
    weights = rng.choice([-1, 1], d) * rng.uniform(1.5, 2.5, d)
    weights[rng.permutation(d)[:idle]] = 0
    return 2 * sigma / size * X, sigma * (X @ weights + 0.5 + rng.normal(size=n)), sigma


def is_even(weights: Array) -> bool:
    """Nelder-Mead stalls when it starts at zero and one weight has much further to go."""
    sizes = np.abs(weights[weights != 0])
    return bool(sizes.size and sizes.min() > 0.4 * sizes.max())


def telling(draw: Callable[[], Cases], tells: Callable[..., list[bool]]) -> Cases:
    """Draw until, for each mistake, `tells` finds an input on which it clearly misses."""
    while True:
        cases = draw()
        if np.any([tells(*case) for case in cases], axis=0).all():
            return cases


def ridge_problem(rng: Generator, n: int, d: int, correlation: float) -> Problem:
    # Optimisers stop at a relative error, so the more weights there are, the smaller they are.
    # A single large weight shows a penalty that is only slightly wrong.
    size = {1: 3, 2: 0.15}.get(d, 0.06)
    while True:
        X, y, sigma = regression(rng, n, d, correlation, size)
        tau = float(f"{size / 2 / (n * rng.uniform(0.15, 0.4)) ** 0.5:.3g}")
        if is_even(solver.ridge_map(X, y, sigma, tau)):
            return X, y, sigma, tau


def twinned(rng: Generator, n: int) -> Problem:
    """Two identical columns, with a prior firm enough to share the weight between them."""
    X, y, sigma = regression(rng, n, 1, 0, 2)
    tau = sigma / np.linalg.norm(X) * rng.uniform(0.7, 1)
    return np.hstack([X, X]), y, sigma, float(f"{tau:.3g}")


def ridge_cases(rng: Generator, wrong: Collection[Fit], *shapes: tuple[int, int, float]) -> Cases:
    def tells(*case: Any) -> list[bool]:
        best = solver.ridge_map(*case)
        return [np.abs(fit(*case) - best).max() > 0.004 for fit in wrong]

    return telling(lambda: [ridge_problem(rng, *shape) for shape in shapes], tells)


def near_least(w: Array, best: Array, *case: Any, share: float = 0.001) -> bool:
    return solver.lasso_objective(w, *case) <= (1 + share) * solver.lasso_objective(best, *case)


def lasso_problem(
    rng: Generator, n: int, d: int, correlation: float, shrink: float, idle: int = 0
) -> Problem:
    """The prior takes about `shrink` / 2 of each weight, and zeroes just the `idle` ones."""
    size = 1 if d < 3 else 0.1
    while True:
        X, y, sigma = regression(rng, n, d, correlation, size, idle)
        b = float(f"{size / (2 * shrink * rng.uniform(1, 1.3) * n):.3g}")
        best = solver.lasso_map(X, y, sigma, b)
        if np.sum(best == 0) == idle and (idle == d or is_even(best)):
            return X, y, sigma, b


def lasso_cases(
    rng: Generator, wrong: Collection[Fit], *shapes: tuple[int, int, float, float]
) -> Cases:
    def tells(*case: Any) -> list[bool]:
        best = solver.lasso_map(*case)
        return [not near_least(fit(*case), best, *case, share=0.004) for fit in wrong]

    return telling(lambda: [lasso_problem(rng, *shape) for shape in shapes], tells)
