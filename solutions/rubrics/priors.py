"""Rubrics for `priors`: least revision, tempering, evidence, ridge and lasso."""

import math

import numpy as np

from autograder.rubric import Answer, Cases, Generator, Mistake, question, units
from solutions.inputs import priors as inputs
from solutions.rubrics import _penalties as fits
from solutions.solver import priors as solver
from solutions.solver.bayes import evidence, posterior

cost, tempered, log_z = solver.revision_cost, solver.tempered_posterior, solver.log_evidence

BITS = "That is in bits. This assignment uses natural logarithms."
UNDERFLOW = "Tiny likelihoods underflow to 0. Shift the logarithms before you exponentiate."
LAM0_SIGN = "Check the sign in front of lam0 in the Lagrangian."
NO_PRIOR = "You have left out the prior, which weights each hypothesis."


@question
def revision_cost(answer: Answer, rng: Generator) -> None:
    """The relative entropy of a belief from the prior, in nats."""
    sparse: Cases = []
    for size in (2, 3, 6, 20):
        kept = rng.permutation(np.arange(size) % 2)
        sparse.append(
            (posterior(inputs.distribution(rng, size), kept), inputs.distribution(rng, size))
        )
    dense = [
        (inputs.distribution(rng, size), inputs.distribution(rng, size))
        for size in (3, 2, 5, 12, 50)
    ]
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


@question
def lagrangian_slope(answer: Answer, rng: Generator) -> None:
    """The derivative of the Lagrangian with respect to one probability."""
    answer.is_expression(
        lambda q, p, L, beta, lam0: np.log(q / p) + 1 + lam0 - beta * np.log(L),
        at=inputs.points(rng, "q", "p", "L", "beta", "lam0"),
        mistakes={
            "q appears both outside and inside the logarithm. Use the product rule.": (
                lambda q, p, L, beta, lam0: np.log(q / p) + lam0 - beta * np.log(L)
            ),
            "Check the sign in front of beta in the Lagrangian.": (
                lambda q, p, L, beta, lam0: np.log(q / p) + 1 + lam0 + beta * np.log(L)
            ),
            LAM0_SIGN: lambda q, p, L, beta, lam0: np.log(q / p) + 1 - lam0 - beta * np.log(L),
        },
        advice="Differentiate the three terms that contain q, holding all else fixed.",
    )


@question
def cheapest_belief(answer: Answer, rng: Generator) -> None:
    """The probability at which the Lagrangian is stationary."""
    answer.is_expression(
        lambda p, L, beta, lam0: p * L**beta * np.exp(-1 - lam0),
        at=inputs.points(rng, "p", "L", "beta", "lam0"),
        mistakes={
            "A constant factor is missing. Did your slope use the product rule?": (
                lambda p, L, beta, lam0: p * L**beta * np.exp(-lam0)
            ),
            "Terms change sign when they cross to the other side of the equation.": (
                lambda p, L, beta, lam0: p * L**beta * np.exp(1 + lam0)
            ),
            LAM0_SIGN: lambda p, L, beta, lam0: p * L**beta * np.exp(lam0 - 1),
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
        at=inputs.points(rng, "Z"),
        mistakes={
            "A constant is missing. Look again at the exponent in your belief.": np.log,
            "Check the sign of the constant.": lambda Z: np.log(Z) + 1,
            LAM0_SIGN: lambda Z: 1 - np.log(Z),
            "The factor that holds lam0 must cancel Z, not equal it.": lambda Z: -np.log(Z) - 1,
        },
        advice="Sum your belief over the hypotheses, set the sum to 1, and solve.",
    )


@question
def tempered_posterior(answer: Answer, rng: Generator) -> None:
    """The prior times the likelihood to the power beta, normalised."""
    near, apart = inputs.extreme_updates(rng).values()
    answer.agrees_with(
        tempered,
        on={
            "beta below 1": inputs.with_betas(rng, inputs.updates(rng, -12, 0), 0.05, 0.8),
            "beta of 1 or more": [
                *inputs.with_betas(rng, inputs.updates(rng, -3, 0), 1.5, 10),
                (*inputs.updates(rng, -30, -20)[0], 1.0),
            ],
        },
        edges={
            "beta of 0": [
                (*case, 0.0) for case in [*inputs.updates(rng, -9, 0), near[0], apart[0]]
            ],
            "extreme log-likelihoods": inputs.with_betas(rng, near + apart, 0.3, 10),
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


@question
def least_cost(answer: Answer, rng: Generator) -> None:
    """The cost of the tempered posterior."""
    answer.is_expression(
        lambda beta, c, Z: beta * c - np.log(Z),
        at=inputs.points(rng, "beta", "c", "Z"),
        mistakes={
            "Z divides. Check the sign of its logarithm.": lambda beta, c, Z: beta * c + np.log(Z),
            "The logarithm of a power brings the power down.": lambda beta, c, Z: c - np.log(Z),
            "The belief is normalised, so Z has a term too.": lambda beta, c, Z: beta * c,
        },
        advice="The prior cancels in q / p. Then use the two constraints to do the sums.",
    )


@question
def cost_slope(answer: Answer, rng: Generator) -> None:
    """The rate at which the least cost grows with beta."""
    answer.is_expression(
        lambda beta, c, Z, V: beta * V,
        at=inputs.points(rng, "beta", "c", "Z", "V"),
        mistakes={
            "That is the slope against c, not against beta.": lambda beta, c, Z, V: beta,
            "Z moves with beta too.": lambda beta, c, Z, V: c + beta * V,
            "Both beta and c change. Use the product rule.": lambda beta, c, Z, V: beta * V - c,
        },
        advice="The slope of ln Z is an average of ln L under the belief. What is that called?",
    )


@question(uses={"tempered_posterior": tempered, "revision_cost": cost})
def log_evidence(answer: Answer, rng: Generator) -> None:
    """The log of the probability of the data."""
    answer.agrees_with(
        log_z,
        on={
            "moderate log-likelihoods": inputs.updates(rng, -5, -0.5)
            + inputs.updates(rng, -60, -10, [4, 20])
        },
        edges=inputs.extreme_updates(rng),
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
        at=inputs.points(rng, "w", "x_i", "y_i", "sigma", "tau"),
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
        at=inputs.points(rng, "sigma", "tau"),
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
    wrong = fits.RIDGE_MISTAKES.values()
    vague = (*inputs.regression(rng, 15, 1, 0, 2), round(rng.uniform(5, 20), 1))
    loose = inputs.ridge_cases(rng, wrong, (8, 2, 0), (20, 1, 0), (250, 1, 0), (20, 4, 0))
    tight = inputs.ridge_cases(rng, wrong, (10, 2, 0.9), (60, 2, 0.9), (15, 3, 0.8), (20, 3, 0.7))
    answer.agrees_with(
        solver.ridge_map,
        on={"loosely related columns": [*loose, vague], "strongly correlated columns": tight},
        edges={"identical columns": [inputs.twinned(rng, n) for n in (6, 15, 40)]},
        within=0.001,
        mistakes=fits.RIDGE_MISTAKES,
        advice="Check that the gradient of RSS plus the penalty is zero at your weights.",
    )


@question
def dead_zone(answer: Answer, rng: Generator) -> None:
    """The largest observation that the lasso maps to zero."""
    answer.is_expression(
        lambda sigma, b: sigma**2 / b,
        at=inputs.points(rng, "sigma", "b"),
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
    wrong = [mistake.wrong for mistake in fits.LASSO_MISTAKES.values()]
    loose = [(20, 2, 0, 0.3), (10, 1, 0, 0.6), (40, 3, 0, 0.2), (250, 2, 0, 0.05)]
    tight = [(20, 2, 0.5, 0.25), (30, 2, 0.7, 0.15), (50, 3, 0.5, 0.15), (40, 4, 0.4, 0.1)]
    # These penalties are mild, or a gradient method would stall at the corner.
    sparse = [(100, 2, 0, 0.05), (200, 2, 0, 0.07), (200, 3, 0, 0.05), (80, 1, 0, 0.2)]
    answer.satisfies(
        inputs.near_least,
        model=solver.lasso_map,
        on={
            "loosely related columns": inputs.lasso_cases(rng, wrong, *loose),
            "correlated columns": inputs.lasso_cases(rng, wrong, *tight),
        },
        edges={"priors that zero a weight": [inputs.lasso_problem(rng, *s, 1) for s in sparse]},
        mistakes=fits.LASSO_MISTAKES,
        advice="Does moving any one weight a little, or setting it to zero, lower your F? "
        "Coordinate descent goes on until it does not.",
    )
