"""Rubrics for `priors`: least revision, tempering, evidence, ridge and lasso."""

import math
from collections.abc import Iterable

import numpy as np

from autograder.rubric import Answer, Cases, Generator, Mistake, question, units
from solutions.rubrics import _penalties as fits
from solutions.solver import priors as solver
from solutions.solver.arrays import Array
from solutions.solver.bayes import evidence, posterior

cost, tempered, log_z = solver.revision_cost, solver.tempered_posterior, solver.log_evidence

BITS = "That is in bits. This assignment uses natural logarithms."
UNDERFLOW = "Tiny likelihoods underflow to 0. Shift the logarithms before you exponentiate."
NO_PRIOR = "You have left out the prior, which weights each hypothesis."


def distribution(rng: Generator, size: int) -> Array:
    """Far from flat, so that leaving it out or raising it to a power shows."""
    weights = rng.permutation(np.geomspace(1, rng.uniform(4, 200), size))
    return np.asarray(weights / weights.sum())


@question
def revision_cost(answer: Answer, rng: Generator) -> None:
    """The relative entropy of a belief from the prior, in nats."""
    sparse: Cases = []
    for size in (2, 3, 6, 20):
        kept = rng.permutation(np.arange(size) % 2)
        sparse.append((posterior(distribution(rng, size), kept), distribution(rng, size)))
    dense = [(distribution(rng, size), distribution(rng, size)) for size in (3, 2, 5, 12, 50)]
    answer.agrees_with(
        cost,
        on={"positive beliefs": dense},
        edges={"beliefs with zeros": sparse},
        mistakes={
            "You have the divergence the other way round. Which distribution weights the sum?": (
                lambda q, p: cost(p, q)
            ),
            "The sign is reversed: a cost is never negative.": lambda q, p: -cost(q, p),
            "A zero in the belief breaks your sum. Leave those terms out.": (
                lambda q, p: q @ np.log(q / p)
            ),
            BITS: units(lambda q, p: cost(q, p) / math.log(2)),
        },
    )


@question
def flat_prior_cost(answer: Answer, rng: Generator) -> None:
    """The cost of revising a flat prior."""
    sizes = rng.integers(2, 50, 12)
    answer.is_expression(
        lambda S, N: np.log(N) - S,
        at={"S": np.log(sizes) * rng.uniform(0.05, 0.95, 12), "N": sizes},
        mistakes={
            "The sign is reversed: a cost is never negative.": lambda S, N: S - np.log(N),
            "Mind the minus sign in the definition of S.": lambda S, N: np.log(N) + S,
            "You divide by the prior, which is 1/N and not N.": lambda S, N: -np.log(N) - S,
            "Keep the constant: staying flat should cost nothing.": lambda S, N: -S,
        },
        advice="Split the logarithm of the ratio in two, and use that the belief sums to 1.",
    )


def points(rng: Generator, *names: str) -> dict[str, Array]:
    real = dict.fromkeys(["lam0", "w", "x_i", "y_i"], (-2.0, 2.0))
    ranges = real | dict.fromkeys(["q", "p"], (0.05, 0.95))
    return {name: rng.permutation(spanning(rng, *ranges.get(name, (0.3, 2.5)))) for name in names}


def spanning(rng: Generator, low: float, high: float) -> Array:
    """One point from each twelfth of the range, so that both signs always occur."""
    return low + (high - low) * (np.arange(12) + rng.random(12)) / 12


@question
def lagrangian_slope(answer: Answer, rng: Generator) -> None:
    """The derivative of the Lagrangian with respect to one probability."""
    answer.is_expression(
        lambda q, p, L, beta, lam0: np.log(q / p) + 1 + lam0 - beta * np.log(L),
        at=points(rng, "q", "p", "L", "beta", "lam0"),
        mistakes={
            "q appears both outside and inside the logarithm. Use the product rule.": (
                lambda q, p, L, beta, lam0: np.log(q / p) + lam0 - beta * np.log(L)
            ),
            "Check the sign in front of beta in the Lagrangian.": (
                lambda q, p, L, beta, lam0: np.log(q / p) + 1 + lam0 + beta * np.log(L)
            ),
            "Check the sign in front of lam0 in the Lagrangian.": (
                lambda q, p, L, beta, lam0: np.log(q / p) + 1 - lam0 - beta * np.log(L)
            ),
        },
        advice="Differentiate the three terms that contain q, holding all else fixed.",
    )


@question
def cheapest_belief(answer: Answer, rng: Generator) -> None:
    """The probability at which the Lagrangian is stationary."""
    answer.is_expression(
        lambda p, L, beta, lam0: p * L**beta * np.exp(-1 - lam0),
        at=points(rng, "p", "L", "beta", "lam0"),
        mistakes={
            "A constant factor is missing. Did your slope use the product rule?": (
                lambda p, L, beta, lam0: p * L**beta * np.exp(-lam0)
            ),
            "Terms change sign when they cross to the other side of the equation.": (
                lambda p, L, beta, lam0: p * L**beta * np.exp(1 + lam0)
            ),
            "A factor in front of a logarithm does not stay a factor when you exponentiate.": (
                lambda p, L, beta, lam0: p * L * beta * np.exp(-1 - lam0)
            ),
        },
        advice="Get the logarithm that holds q alone on one side, then exponentiate.",
    )


@question
def normalising_multiplier(answer: Answer, rng: Generator) -> None:
    """The multiplier that makes the belief sum to 1."""
    answer.is_expression(
        lambda Z: np.log(Z) - 1,
        at=points(rng, "Z"),
        mistakes={
            "A constant is missing. Look again at the exponent in your belief.": np.log,
            "Check the sign of the constant.": lambda Z: np.log(Z) + 1,
            "The factor that holds lam0 must cancel Z, not equal it.": lambda Z: -np.log(Z) - 1,
        },
        advice="Sum your belief over the hypotheses, set the sum to 1, and solve.",
    )


def updates(rng: Generator, low: float, high: float, sizes: Iterable[int] = (3, 2, 7, 50)) -> Cases:
    """Priors, with log-likelihoods that reach nearly both ends of the range."""
    inset = rng.uniform(0, 0.2 * (high - low), 2)
    return [
        (distribution(rng, k), rng.permutation(np.linspace(low + inset[0], high - inset[1], k)))
        for k in sizes
    ]


def extreme_updates(rng: Generator) -> dict[str, Cases]:
    prior, logs = updates(rng, -5040, -5000, [6])[0]
    prior[logs.argmax()] *= 1e-8  # the best fit need not have the most belief
    from_the_top = [(p, each - each.max() - 1) for p, each in updates(rng, -5900, 0, [2, 5])]
    return {
        "log-likelihoods near -5,000": [*updates(rng, -5005, -4998), (prior / prior.sum(), logs)],
        "log-likelihoods thousands apart": from_the_top + updates(rng, -6000, -3000),
    }


def with_betas(rng: Generator, cases: Cases, low: float, high: float) -> Cases:
    betas = rng.permutation(np.geomspace(low * rng.uniform(1, 1.2), high, len(cases)))
    return [(*case, float(f"{beta:.3g}")) for case, beta in zip(cases, betas, strict=True)]


@question
def tempered_posterior(answer: Answer, rng: Generator) -> None:
    """The prior times the likelihood to the power beta, normalised."""
    near, apart = extreme_updates(rng).values()
    answer.agrees_with(
        tempered,
        on={
            "beta below 1": with_betas(rng, updates(rng, -12, 0), 0.05, 0.8),
            "beta of 1 or more": [
                *with_betas(rng, updates(rng, -3, 0), 1.5, 10),
                (*updates(rng, -30, -20)[0], 1.0),
            ],
        },
        edges={
            "beta of 0": [(*case, 0.0) for case in [*updates(rng, -9, 0), near[0], apart[0]]],
            "extreme log-likelihoods": with_betas(rng, near + apart, 0.3, 10),
        },
        mistakes={
            "beta has no effect on your result. It is a power of the likelihood.": (
                lambda p, logs, beta: tempered(p, logs, 1)
            ),
            "You have tempered the prior too. Only the likelihood takes the power.": (
                lambda p, logs, beta: tempered(p**beta, logs, beta)
            ),
            NO_PRIOR: lambda p, logs, beta: tempered(np.ones(len(p)), logs, beta),
            "Your result is not normalised: it does not sum to 1.": Mistake(
                lambda p, logs, beta: p * np.exp(beta * logs),
                recognise=lambda result, *given: np.allclose(
                    result / result.sum(), tempered(*given)
                ),
            ),
            UNDERFLOW: lambda p, logs, beta: posterior(p, np.exp(beta * logs)),
        },
        advice="If only extreme inputs fail, choose the shift that makes the largest exponent 0.",
    )


@question(uses={"tempered_posterior": tempered, "revision_cost": cost})
def log_evidence(answer: Answer, rng: Generator) -> None:
    """The log of the probability of the data."""
    answer.agrees_with(
        log_z,
        on={"moderate log-likelihoods": updates(rng, -5, -0.5) + updates(rng, -60, -10, [4, 20])},
        edges=extreme_updates(rng),
        mistakes={
            "That is the mean of the logarithms. Take the logarithm of the mean.": np.dot,
            "That is the evidence itself. Return its logarithm.": (
                lambda p, logs: evidence(p, np.exp(logs))
            ),
            "You shifted the logarithms and never added the shift back.": Mistake(
                lambda p, logs: log_z(p, logs) - logs.max(),
                recognise=lambda result, p, logs: np.isclose(
                    result, log_z(p, logs) - (np.log(p) + logs).max()
                ),
            ),
            NO_PRIOR: lambda p, logs: log_z(np.ones(len(p)), logs),
            UNDERFLOW: lambda p, logs: np.log(evidence(p, np.exp(logs))),
            BITS: units(lambda p, logs: log_z(p, logs) / math.log(2)),
        },
        advice="If only extreme inputs fail, choose the shift that makes the largest exponent 0.",
    )


def bill(worn: int, if_worn: int, if_sound: int) -> float:
    return -log_z([worn / 100, 1 - worn / 100], np.log([if_worn / 100, if_sound / 100]))


def bill_over_hypotheses(worn: int, if_worn: int, if_sound: int) -> float:
    prior = [worn / 100, 1 - worn / 100]
    return cost(posterior(prior, [if_worn, if_sound]), prior)


@question
def own_bill(answer: Answer, rng: Generator) -> None:
    """The cost of conditioning a joint belief on a rattle."""
    answer.works_out(
        bill,
        numbers={
            "percent_worn": range(10, 37),
            "percent_rattle_worn": range(30, 58, 3),
            "percent_rattle_sound": range(5, 21),
        },
        within=0.001,
        mistakes={
            "That compares only worn with sound. Use all four cells: you also learnt that the "
            "pump is not quiet.": bill_over_hypotheses,
            "Weight each logarithm by its cell's new probability.": lambda *own: 2 * bill(*own),
            "The ratio is upside down: a cost is never negative.": lambda *own: -bill(*own),
            BITS: units(lambda *own: bill(*own) / math.log(2)),
            "That uses base 10. On a calculator, the natural logarithm is ln.": units(
                lambda *own: bill(*own) / math.log(10)
            ),
        },
        advice="Each table of four cells sums to 1, and afterwards the two quiet cells are 0.",
    )


@question
def negative_log_posterior(answer: Answer, rng: Generator) -> None:
    """The loss plus the penalty, for one weight and one observation."""

    def right(w: float, x: float, y: float, sigma: float, tau: float = math.inf) -> float:
        return (y - w * x) ** 2 / (2 * sigma**2) + w**2 / (2 * tau**2)

    answer.is_expression(
        right,
        at=points(rng, "w", "x_i", "y_i", "sigma", "tau"),
        up_to_constant_in=["w"],
        mistakes={
            "That is the log posterior. Change its sign.": lambda *at: -right(*at),
            "That is the loss alone. Add the prior.": lambda *at: right(*at[:4]),
            "Keep the factor of 2 in the Gaussian's exponent.": lambda *at: 2 * right(*at),
            "You have rescaled. The minimum is in the same place, but this is no longer a log "
            "probability.": lambda *at: 2 * at[3] ** 2 * right(*at),
            "sigma and tau are standard deviations, not variances.": (
                lambda w, x, y, sigma, tau: right(w, x, y, sigma**0.5, tau**0.5)
            ),
        },
        advice="Take minus the log of two Gaussian densities: the residual's and the weight's.",
    )


@question
def ridge_lambda(answer: Answer, rng: Generator) -> None:
    """The ridge penalty that matches a Gaussian prior."""
    answer.is_expression(
        lambda sigma, tau: (sigma / tau) ** 2,
        at=points(rng, "sigma", "tau"),
        mistakes={
            "That is upside down: a vaguer prior should penalise less.": lambda s, t: (t / s) ** 2,
            "The Gaussian's exponent holds a variance, not a standard deviation.": np.divide,
            "Rescale first, so that the RSS has no factor in front.": lambda s, t: 0.5 / t**2,
        },
        advice="Multiplying by a positive constant moves no minimum. Which one leaves RSS bare?",
    )


@question
def ridge_map(answer: Answer, rng: Generator) -> None:
    """The most probable weights under a Gaussian prior."""
    vague = (*fits.regression(rng, 15, 1, 0), round(rng.uniform(5, 20), 1))
    loose = fits.ridge_cases(rng, (8, 2, 0), (20, 1, 0), (250, 2, 0), (30, 5, 0))
    tight = fits.ridge_cases(rng, (10, 2, 0.9), (60, 2, 0.95), (25, 3, 0.8), (40, 3, 0.7))
    singles = [fits.ridge_problem(rng, n, 1, 0.5) for n in (6, 15, 40)]
    answer.agrees_with(
        solver.ridge_map,
        on={"loosely related columns": [*loose, vague], "strongly correlated columns": tight},
        edges={"identical columns": [(np.hstack([X, X]), *rest) for X, *rest in singles]},
        within=0.001,
        mistakes=fits.RIDGE_MISTAKES,
        advice="Check that the gradient of RSS plus the penalty is zero at your weights. An "
        "optimiser may have stopped early, and the linear system is exact.",
    )


@question
def dead_zone(answer: Answer, rng: Generator) -> None:
    """The largest observation that the lasso maps to zero."""
    answer.is_expression(
        lambda sigma, b: sigma**2 / b,
        at=points(rng, "sigma", "b"),
        mistakes={
            "Differentiating the square brings down a 2.": lambda sigma, b: 2 * sigma**2 / b,
            "The loss already has a 2 underneath.": lambda sigma, b: sigma**2 / (2 * b),
            "That is the penalty's slope alone. The loss has a scale too.": lambda sigma, b: 1 / b,
            "A wider prior should narrow the dead zone.": lambda sigma, b: sigma**2 * b,
        },
        advice="For positive w, |w| is just w. Set the derivative of F to zero.",
    )


@question(uses={"ridge_map": solver.ridge_map})
def lasso_map(answer: Answer, rng: Generator) -> None:
    """The most probable weights under a Laplace prior."""
    loose = [(20, 2, 0, 0.3), (10, 1, 0, 0.6), (40, 3, 0, 0.2), (250, 5, 0, 0.05)]
    tight = [(20, 2, 0.5, 0.25), (30, 2, 0.7, 0.15), (50, 3, 0.5, 0.15), (80, 4, 0.5, 0.05)]
    sparse = [(100, 2, 0.05), (200, 2, 0.07), (200, 3, 0.05), (20, 1, 0.5)]
    answer.satisfies(
        fits.near_least,
        model=solver.lasso_map,
        on={
            "loosely related columns": fits.lasso_cases(rng, *loose),
            "correlated columns": fits.lasso_cases(rng, *tight),
        },
        edges={"priors that zero a weight": [fits.zeroed(rng, *shape) for shape in sparse]},
        mistakes=fits.LASSO_MISTAKES,
        advice="If you use a general optimiser, it may have stalled at a corner of the penalty. "
        "Start it from least squares, or try coordinate descent.",
    )
