"""What is right in the assignment on maximum entropy."""

import math

import numpy as np
from numpy.typing import ArrayLike

from autograder.rubric import Answer, Generator, Mistake, question, units
from solutions.solver import maxent as solver
from solutions.solver.arrays import Array

IN_BITS = "That is in bits. This assignment works in nats."
WRONG_SIGN = "Check the sign of the multipliers' terms: the Lagrangian subtracts them."
LOST_ONE = "A constant is missing. Use the product rule on p ln p."
WRONG_AREA = "The shape is right, but the area under a density must be 1."


def histogram(rng: Generator, bins: int, scale: float, empty: int = 0) -> tuple[Array, float]:
    p = np.append(rng.dirichlet(np.full(bins - empty, 2)), np.zeros(empty))
    width = float(scale * rng.uniform(1, 2))
    return rng.permutation(p) / width, width


def priced(rng: Generator, m: int, n: int, offset: ArrayLike = 0) -> tuple[Array, Array]:
    """Features and multipliers whose bills lie within 12 of the offsets, taken in turn."""
    multipliers = rng.choice([-1, 1], m) * rng.uniform(0.5, 2, m)
    features = rng.uniform(-3, 3, (m, n))
    features[0] += np.resize(offset, n) / multipliers[0]
    return features, multipliers


def flattest(features: Array, targets: Array) -> Array:
    """The solution of the constraints with the least sum of squares."""
    rows = np.vstack([features, np.ones(features.shape[1])])
    return np.asarray(np.linalg.lstsq(rows, np.append(targets, 1))[0])


def meets(p: Array, features: Array, targets: Array) -> bool:
    return bool(abs(p.sum() - 1) < 1e-3 and np.abs(features @ p - targets).max() < 1e-2)


def problem(rng: Generator, m: int, n: int, moments: bool) -> tuple[Array, Array]:
    """Features and targets whose solution is well clear of zero and of each named mistake."""
    while True:
        if moments:
            x = rng.permutation(np.arange(1.0, n + 1) if m == 1 else np.linspace(-2, 2.3, n))
            features = np.array([x, x**2][:m])
        else:
            features = rng.uniform(-1, 1, (m, n)) * rng.uniform(1, 5, (m, 1))
        multipliers = rng.uniform(-4, 4, m) / np.ptp(features, axis=1)
        p = solver.priced_distribution(features, multipliers)
        targets = features @ p
        spread = np.cov(features, aweights=p)
        # General-purpose optimisers stop early when the features are strongly correlated.
        if p.min() < 0.1 / n or (m == 2 and spread[0, 1] ** 2 > 0.2 * spread.diagonal().prod()):
            continue
        rivals = [flattest(features, targets), np.exp(-multipliers @ features), np.full(n, 1 / n)]
        if m == 2:
            rivals.append(solver.maxent(features[:1], targets[:1]))
        if all(np.abs(rival - p).max() > 5e-3 for rival in rivals):
            return features, targets


def points(rng: Generator, real: str = "", positive: str = "") -> dict[str, Array]:
    return {name: rng.uniform(-3, 3, 16) for name in real.split()} | {
        name: rng.permutation(np.linspace(0.4, 3, 16)) * rng.uniform(1, 1.2)
        for name in positive.split()
    }


@question
def binned_entropy(answer: Answer, rng: Generator) -> None:
    """The entropy of a histogram, in nats."""
    shapes = [(2, 3), (5, 0.2), (12, 10), (60, 0.03), (2000, 0.002)]

    def with_nan(density: Array, width: float) -> float:
        return float(-np.sum(density * width * np.log(density * width)))

    answer.agrees_with(
        solver.binned_entropy,
        on={"narrow and wide bins": [histogram(rng, *shape) for shape in shapes]},
        edges={"empty bins": [histogram(rng, n, scale, n // 2) for n, scale in shapes[:4]]},
        mistakes={
            IN_BITS: units(lambda f, width: solver.binned_entropy(f, width) / math.log(2)),
            "Entropy is never negative here. Check the sign.": (
                lambda f, width: -solver.binned_entropy(f, width)
            ),
            "That is the differential entropy. The logarithm should be of a probability.": (
                lambda f, width: solver.binned_entropy(f, width) + math.log(width)
            ),
            "A density is not a probability until it is multiplied by a width.": (
                lambda f, width: -np.sum(f[f > 0] * np.log(f[f > 0]))
            ),
            "An empty bin adds nothing, but the logarithm of 0 breaks your sum.": with_nan,
        },
    )


@question
def bin_offset(answer: Answer, rng: Generator) -> None:
    """The binned entropy less the differential entropy."""
    answer.is_expression(
        lambda dx: -np.log(dx),
        at=points(rng, positive="dx"),
        mistakes={
            "Check the sign: do narrower bins raise the binned entropy or lower it?": np.log,
            IN_BITS: units(lambda dx: -np.log2(dx)),
        },
    )


@question
def bin_slope(answer: Answer, rng: Generator) -> None:
    """The derivative of the Lagrangian in one probability."""
    answer.is_expression(
        lambda p, g, lam0, lam: -np.log(p) - 1 - lam0 - lam * g,
        at={"p": rng.uniform(0.02, 0.98, 16)} | points(rng, "g lam0 lam"),
        mistakes={
            LOST_ONE: lambda p, g, lam0, lam: -np.log(p) - lam0 - lam * g,
            WRONG_SIGN: lambda p, g, lam0, lam: -np.log(p) - 1 + lam0 + lam * g,
            "The constraint that the probabilities sum to 1 has a term too.": (
                lambda p, g, lam0, lam: -np.log(p) - 1 - lam * g
            ),
        },
    )


@question
def bin_probability(answer: Answer, rng: Generator) -> None:
    """The probability at which that derivative vanishes."""
    answer.is_expression(
        lambda g, lam0, lam: np.exp(-1 - lam0 - lam * g),
        at=points(rng, "g lam0 lam"),
        mistakes={
            LOST_ONE: lambda g, lam0, lam: np.exp(-lam0 - lam * g),
            WRONG_SIGN: lambda g, lam0, lam: np.exp(-1 + lam0 + lam * g),
            "That is ln p. One step remains.": lambda g, lam0, lam: -1 - lam0 - lam * g,
        },
    )


@question
def priced_distribution(answer: Answer, rng: Generator) -> None:
    """The distribution that given multipliers produce."""

    def overflowing(features: Array, multipliers: Array) -> Array:
        weights = np.exp(-multipliers @ features)
        return np.asarray(weights / weights.sum())

    shapes = [(1, 6), (2, 2), (1, 25), (2, 9), (2, 40)]
    far = rng.uniform(900, 1900)
    extremes = [priced(rng, m, n, by) for m, n in shapes[2:4] for by in (far, -far, [far, -far])]
    answer.agrees_with(
        solver.priced_distribution,
        on={"moderate bills": [priced(rng, *shape) for shape in shapes]},
        edges={"bills in the thousands": extremes},
        mistakes={
            "A larger bill should make an outcome less likely. Check the exponent's sign.": (
                lambda features, lam: solver.priced_distribution(features, -lam)
            ),
            "Those are weights. They do not yet sum to 1.": Mistake(
                lambda features, lam: np.exp(-lam @ features),
                recognise=lambda p, features, lam: np.allclose(
                    p / p.sum(), solver.priced_distribution(features, lam)
                ),
            ),
            "The exponential overflows or vanishes. Shift all the bills first.": overflowing,
        },
        advice="If only large bills fail, shift them so that the smallest is 0.",
    )


@question(uses={"priced_distribution": solver.priced_distribution})
def maxent(answer: Answer, rng: Generator) -> None:
    """The distribution of greatest entropy with given averages."""
    sizes = [(5, True), (6, False), (12, True), (20, False), (40, True)]
    answer.agrees_with(
        solver.maxent,
        on={
            "one feature": [problem(rng, 1, *size) for size in sizes],
            "two features": [problem(rng, 2, *size) for size in sizes],
        },
        within=1e-3,
        mistakes={
            "That is the uniform distribution, which misses the targets. If you ran an "
            "optimiser, did it move?": lambda f, t: np.full(f.shape[1], 1 / f.shape[1]),
            "Your result meets the constraints, but another that does so has more entropy.": (
                Mistake(flattest, recognise=meets)
            ),
            "Your probabilities do not sum to 1. That constraint is not among the features.": (
                Mistake(
                    lambda f, t: np.exp(-solver.maxent_multipliers(f, t) @ f),
                    recognise=lambda p, f, t: abs(p.sum() - 1) > 1e-3,
                )
            ),
            "You use only the first feature. Each row needs its own multiplier.": (
                lambda f, t: solver.maxent(f[:1], t[:1])
            ),
        },
        advice="Compare features @ p with the targets, and check the signs in what you minimise.",
    )


@question
def variance_multiplier(answer: Answer, rng: Generator) -> None:
    """The multiplier of the variance."""
    answer.is_expression(
        solver.variance_multiplier,
        at=points(rng, positive="sigma"),
        mistakes={
            "A factor is missing. Divide the second integral by the first again.": (
                lambda sigma: 1 / sigma**2
            ),
            "sigma is the standard deviation. The constraint is on its square.": (
                lambda sigma: 1 / (2 * sigma)
            ),
        },
    )


@question
def gaussian_entropy(answer: Answer, rng: Generator) -> None:
    """The differential entropy of a Gaussian, in nats."""
    answer.is_expression(
        solver.gaussian_entropy,
        at=points(rng, positive="sigma"),
        mistakes={
            IN_BITS: units(lambda sigma: solver.gaussian_entropy(sigma) / math.log(2)),
            "That is only the prefactor's part. What is the average of the exponent?": (
                lambda sigma: solver.gaussian_entropy(sigma) - 0.5
            ),
            "Check the sign: a wider bell has more entropy.": lambda s: -solver.gaussian_entropy(s),
        },
    )


@question
def bounded_density(answer: Answer, rng: Generator) -> None:
    """The density of greatest entropy on an interval."""
    lo, width = points(rng, "lo", "width").values()
    answer.is_expression(
        lambda x, lo, hi: 1 / (hi - lo),
        at={"x": lo + width * rng.uniform(0.05, 0.95, 16), "lo": lo, "hi": lo + width},
        mistakes={
            "That is negative. Which end is the larger?": lambda x, lo, hi: 1 / (lo - hi),
            "That counts whole numbers, but x is continuous.": lambda x, lo, hi: 1 / (hi - lo + 1),
        },
    )


@question
def waiting_density(answer: Answer, rng: Generator) -> None:
    """The density of greatest entropy for a positive quantity with a known mean."""
    answer.is_expression(
        solver.exponential_density,
        at=points(rng, positive="x mu"),
        mistakes={
            WRONG_AREA: lambda x, mu: np.exp(-x / mu),
            "You have used mu as the multiplier. What is the mean of your density?": (
                lambda x, mu: solver.exponential_density(x, 1 / mu)
            ),
        },
    )


@question
def deviation_density(answer: Answer, rng: Generator) -> None:
    """The density of greatest entropy with a known mean absolute deviation."""
    mu, distance, b = points(rng, "mu", "distance b").values()
    answer.is_expression(
        solver.laplace_density,
        at={"x": mu + distance * np.resize([1, -1], 16), "mu": mu, "b": b},
        mistakes={
            "The area under that is 2. The density has two sides.": (
                lambda x, mu, b: 2 * solver.laplace_density(x, mu, b)
            ),
            WRONG_AREA: lambda x, mu, b: np.exp(-abs(x - mu) / b),
            "That grows without limit to the left of mu. The feature is a distance.": (
                lambda x, mu, b: solver.exponential_density(x - mu, b) / 2
            ),
            "That is centred on 0, not on mu.": lambda x, mu, b: solver.laplace_density(x, 0, b),
        },
    )


@question
def busy_chance(answer: Answer, rng: Generator) -> None:
    """A tail of the geometric distribution, from the student's own numbers."""

    def tail(total: int, k: int) -> float:
        return solver.geometric_tail(total / 100, k)

    def poisson_tail(total: int, k: int) -> float:
        mean = total / 100
        return 1 - sum(math.exp(-mean) * mean**i / math.factorial(i) for i in range(k))

    answer.works_out(
        tail,
        # With a mean above k + 1/2 the mistakes keep their order, so no two coincide.
        numbers={"request_total": range(500, 1200), "busy_level": range(2, 5)},
        within=0.0001,
        mistakes={
            "That is a percentage. Give a fraction.": units(lambda n, k: 100 * tail(n, k)),
            "That is the chance of exactly that many. Add the larger counts.": (
                lambda n, k: tail(n, k) - tail(n, k + 1)
            ),
            "'At least' includes the level itself.": lambda n, k: tail(n, k + 1),
            "That is the continuous answer, but counts are whole numbers.": (
                lambda n, k: math.exp(-100 * k / n)
            ),
            "Your ratio suits counts that start at 1. These start at 0.": (
                lambda n, k: (1 - 100 / n) ** k
            ),
            "A Poisson count assumes independent arrivals. You know only the mean.": poisson_tail,
        },
    )


@question
def gauss_log_density(answer: Answer, rng: Generator) -> None:
    """The log-density whose slope is a straight line."""
    answer.is_expression(
        lambda u, k: -k * u**2 / 2,
        at=points(rng, "u", "k"),
        up_to_constant_in=["u"],
        mistakes={
            "Differentiate your answer: it is twice too steep.": lambda u, k: -k * u**2,
            "That makes large errors the likeliest. Check the sign.": lambda u, k: k * u**2 / 2,
            "That is the slope of ln f. Integrate it.": lambda u, k: -k * u,
        },
    )


@question
def gauss_density(answer: Answer, rng: Generator) -> None:
    """The law of errors for which the mean is the likeliest value."""
    answer.is_expression(
        lambda u, k: solver.gaussian_density(u, 0, k**-0.5),
        at=points(rng, "u", "k"),
        mistakes={
            WRONG_AREA: lambda u, k: np.exp(-k * u**2 / 2),
            "In the standard integral, a is the whole coefficient of the square.": (
                lambda u, k: np.sqrt(k / np.pi) * np.exp(-k * u**2 / 2)
            ),
            "You have used k as the variance. Does a larger k widen the curve or narrow it?": (
                lambda u, k: solver.gaussian_density(u, 0, k**0.5)
            ),
        },
    )
