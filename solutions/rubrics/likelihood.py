"""What is right in the assignment on maximum likelihood."""

import numpy as np
from numpy import log
from scipy.special import factorial

from autograder.rubric import Answer, Cases, Generator, Mistake, question, units
from solutions.inputs import fits
from solutions.solver import likelihood as solver
from solutions.solver import regression
from solutions.solver.arrays import Array
from solutions.solver.regression import with_ones

SIGN = "The sign is reversed. Is the log-likelihood wanted here, or its negative?"
BITS = "That is in bits. Likelihoods here use the natural logarithm."
MEAN = "That is the average over the observations. The question asks for the sum."
INTERCEPT = "You fitted an intercept too, as scikit-learn does by default. This model has none."


def flips(rng: Generator, n: int) -> Array:
    """At least two of each outcome, and never an even split."""
    fewer = rng.integers(max(2, n // 10), (n + 1) // 2)
    return rng.permutation(np.arange(n) < rng.choice([fewer, n - fewer])).astype(int)


def samples(rng: Generator) -> list[Array]:
    return [flips(rng, int(rng.integers(n, 2 * n))) for n in (5, 8, 12, 25, 50)]


def all_alike(rng: Generator) -> list[Array]:
    return [np.full(n, value) for n in (1, rng.integers(2, 200)) for value in (0, 1)]


def trial_points(rng: Generator) -> dict[str, Array]:
    n = rng.integers(5, 40, 12)
    return {"n": n, "k": rng.integers(1, n), "p": rng.uniform(0.05, 0.95, 12)}


@question
def bernoulli_ell(answer: Answer, rng: Generator) -> None:
    """The Bernoulli log-likelihood."""
    answer.is_expression(
        lambda n, k, p: k * log(p) + (n - k) * log(1 - p),
        at=trial_points(rng),
        up_to_constant_in=["p"],
        mistakes={
            SIGN: lambda n, k, p: -k * log(p) - (n - k) * log(1 - p),
            "That is the likelihood. Take its log.": lambda n, k, p: p**k * (1 - p) ** (n - k),
            "The zeros have a probability too.": lambda n, k, p: k * log(p),
        },
    )


@question
def bernoulli_log_likelihood(answer: Answer, rng: Generator) -> None:
    """The log-likelihood of a sequence of 0s and 1s."""
    right = solver.bernoulli_log_likelihood
    long = [flips(rng, n) for n in (*rng.integers(3000, 9000, 3), 10_000)]
    answer.agrees_with(
        right,
        on={"short sequences": [(rng.uniform(0.02, 0.98), x) for x in samples(rng)]},
        edges={
            "long sequences": [(rng.uniform(0.3, 0.7), x) for x in long],
            "all zeros or all ones": [(rng.uniform(0.1, 0.9), x) for x in all_alike(rng)],
        },
        mistakes={
            SIGN: lambda p, x: -right(p, x),
            MEAN: lambda p, x: right(p, x) / len(x),
            BITS: units(lambda p, x: right(p, x) / log(2)),
            "A long product underflows. Add logs instead.": lambda p, x: log(np.exp(right(p, x))),
        },
    )


@question
def bernoulli_score(answer: Answer, rng: Generator) -> None:
    """The slope of the Bernoulli log-likelihood."""
    answer.is_expression(
        lambda n, k, p: k / p - (n - k) / (1 - p),
        at=trial_points(rng),
        mistakes={
            SIGN: lambda n, k, p: (n - k) / (1 - p) - k / p,
            "Apply the chain rule to 1 - p.": lambda n, k, p: k / p + (n - k) / (1 - p),
        },
    )


@question
def bernoulli_root(answer: Answer, rng: Generator) -> None:
    """The root of the Bernoulli score."""
    points = trial_points(rng)
    answer.is_expression(
        lambda n, k: k / n,
        at={"n": points["n"], "k": points["k"]},
        mistakes={
            "Those are odds, which can exceed 1. Solve for p itself.": lambda n, k: k / (n - k),
            "That is the probability of a 0.": lambda n, k: 1 - k / n,
        },
    )


@question(uses={"bernoulli_log_likelihood": solver.bernoulli_log_likelihood})
def bernoulli_mle(answer: Answer, rng: Generator) -> None:
    """The most likely probability of a 1."""
    answer.agrees_with(
        solver.bernoulli_mle,
        on={"mixed samples": [(x,) for x in [*samples(rng), flips(rng, 10_000)]]},
        edges={"all zeros or all ones": [(x,) for x in all_alike(rng)]},
        within=1e-3,
        mistakes={
            "Add-one smoothing brings in a prior. Use the data alone.": lambda x: (
                (x.sum() + 1) / (len(x) + 2)
            ),
            "You land at an end of the range. Did you minimise the likelihood?": Mistake(
                lambda x: float(x.mean() < 0.5), lambda p, x: abs(abs(p - 0.5) - 0.5) < 0.011
            ),
            "That is the count of ones, and a probability cannot exceed 1.": np.sum,
            "That is in per cent. Give a fraction.": units(lambda x: 100 * x.mean()),
        },
        advice="If you search, let the bounds come much closer than 0.001 to 0 and to 1.",
    )


def large_counts(rng: Generator) -> Cases:
    """Every factorial overflows; only the last two rates make a probability underflow."""
    rates = rng.uniform(260, 450, 3)
    near = [(lam, rng.poisson(lam, rng.integers(1, 30)).clip(max=500)) for lam in rates]
    return near + [(rng.uniform(0.5, 9), np.append(rng.integers(0, 500, n), 500)) for n in (2, 199)]


@question
def poisson_nll(answer: Answer, rng: Generator) -> None:
    """The full Poisson negative log-likelihood."""
    right = solver.poisson_nll
    small = [np.append(rng.integers(0, 9, n), [0, 5]) for n in rng.integers(1, 30, 5)]
    answer.agrees_with(
        right,
        on={"small counts": [(rng.uniform(0.5, 8), rng.permutation(c)) for c in small]},
        edges={"counts up to 500": large_counts(rng)},
        mistakes={
            SIGN: lambda lam, c: -right(lam, c),
            MEAN: lambda lam, c: right(lam, c) / len(c),
            BITS: units(lambda lam, c: right(lam, c) / log(2)),
            "The full NLL keeps the log of each factorial.": lambda lam, c: sum(lam - c * log(lam)),
            "A factorial or a power overflows. Find its log without forming it.": lambda lam, c: (
                sum(lam - c * log(lam) + log(factorial(c)))
            ),
            "A tiny probability underflows. Expand its log on paper first.": lambda lam, c: (
                -sum(log(np.exp(-right(lam, count))) for count in c)
            ),
        },
    )


@question
def poisson_score(answer: Answer, rng: Generator) -> None:
    """The slope of the Poisson log-likelihood."""
    answer.is_expression(
        lambda n, s, lam: s / lam - n,
        at={name: rng.uniform(0.5, 12, 12) for name in ("n", "s", "lam")},
        mistakes={
            SIGN: lambda n, s, lam: n - s / lam,
            "Every count brings its own exponential factor.": lambda n, s, lam: s / lam - 1,
        },
    )


@question
def poisson_root(answer: Answer, rng: Generator) -> None:
    """The most likely rate."""
    answer.is_expression(
        lambda n, s: s / n,
        at={"n": rng.integers(2, 40, 12), "s": rng.integers(1, 90, 12)},
        mistakes={"Upside down: more requests should mean a higher rate.": lambda n, s: n / s},
    )


@question
def rate_advantage(answer: Answer, rng: Generator) -> None:
    """How much better the MLE fits than a claimed rate."""
    right = solver.poisson_advantage
    answer.works_out(
        right,
        numbers={
            "minutes watched": range(6, 14),
            "requests seen": range(90, 190),
            "claimed rate": [1.2, 1.4, 1.6, 1.8, 2.2, 2.4, 2.6, 2.8],
        },
        within=1e-3,
        mistakes={
            "You subtracted the wrong way round.": lambda n, s, lam: -right(n, s, lam),
            MEAN: lambda n, s, lam: right(n, s, lam) / n,
            BITS: units(lambda n, s, lam: right(n, s, lam) / log(2)),
            "The exponential factors do not cancel.": lambda n, s, lam: s * log(s / n / lam),
            "Use the natural logarithm, not base 10.": lambda n, s, lam: (
                s * np.log10(s / n / lam) - s + n * lam
            ),
        },
        advice="Use natural logarithms, and keep every digit of the MLE until the end.",
    )


@question
def gaussian_cost(answer: Answer, rng: Generator) -> None:
    """The Gaussian negative log-likelihood of one observation."""
    answer.is_expression(
        lambda y, m, s: log(s) + ((y - m) / s) ** 2 / 2,
        at={name: rng.uniform(-3, 3, 12) for name in "ym"} | {"sigma": rng.uniform(0.4, 3, 12)},
        up_to_constant_in=["y", "m", "sigma"],
        mistakes={
            SIGN: lambda y, m, s: -log(s) - ((y - m) / s) ** 2 / 2,
            "The factor in front of the exponential holds sigma, so it stays.": lambda y, m, s: (
                ((y - m) / s) ** 2 / 2
            ),
        },
    )


@question
def sigma_root(answer: Answer, rng: Generator) -> None:
    """The most likely standard deviation."""
    answer.is_expression(
        lambda n, R: np.sqrt(R / n),
        at={"n": rng.integers(2, 40, 12), "R": rng.uniform(0.1, 60, 12)},
        mistakes={
            "That is the variance.": lambda n, R: R / n,
            "Nothing in the likelihood subtracts 1 from n.": lambda n, R: np.sqrt(R / (n - 1)),
        },
    )


@question
def gaussian_mle(answer: Answer, rng: Generator) -> None:
    """The most likely weights and noise."""

    def spread(X: Array, y: Array, lost: int = 0, power: float = 0.5) -> tuple[Array, float]:
        w, sigma = solver.gaussian_mle(X, y)
        return w, (sigma**2 * len(y) / (len(y) - lost)) ** power

    def centred(X: Array, y: Array) -> tuple[Array, float]:
        w = regression.least_squares(X, y)
        return w, float(np.std(y - X @ w))

    def intercept(X: Array, y: Array) -> tuple[Array, float]:
        w, sigma = solver.gaussian_mle(with_ones(X), y)
        return w[:-1], sigma

    shapes = [(8, 1), (12, 2), (15, 3), (40, 2), (300, 1)]
    answer.agrees_with(
        solver.gaussian_mle,
        on={"noisy linear data": [fits.for_gaussian(rng, n, d) for n, d in shapes]},
        within=1e-3,
        mistakes={
            "You return the variance in place of sigma.": lambda X, y: spread(X, y, power=1),
            "Dividing by n - 1 does not maximise the likelihood.": lambda X, y: spread(X, y, 1),
            "Dividing by n - d removes a bias that the MLE keeps.": lambda X, y: spread(
                X, y, X.shape[1]
            ),
            "np.std centres the residuals first, but this noise is centred on zero.": centred,
            INTERCEPT: Mistake(
                intercept, lambda fit, X, y: np.allclose(fit[0], intercept(X, y)[0], atol=1e-3)
            ),
        },
        advice="Find the best weights first. The best sigma then follows from their residuals.",
    )


@question
def label_cost(answer: Answer, rng: Generator) -> None:
    """The negative log-likelihood of one label."""
    answer.is_expression(
        lambda y, p: -solver.label_log_probability(y, p),
        at={"y": [0, 1] * 6, "p": rng.uniform(0.02, 0.98, 12)},
        mistakes={
            SIGN: solver.label_log_probability,
            "A label of 0 has a cost too.": lambda y, p: -y * log(p),
        },
    )


@question(uses={"bernoulli_log_likelihood": solver.bernoulli_log_likelihood})
def log_loss(answer: Answer, rng: Generator) -> None:
    """The mean binary cross-entropy."""
    labels = [rng.permutation(2), *samples(rng), flips(rng, 300)]
    sure = [(y, abs(rng.permutation(y) - rng.uniform(0.001, 0.01, len(y)))) for y in labels[1:5]]
    answer.agrees_with(
        solver.log_loss,
        on={"ordinary predictions": [(y, rng.uniform(0.05, 0.95, len(y))) for y in labels]},
        edges={"predictions close to 0 and 1": sure},
        mistakes={
            SIGN: lambda y, p: -solver.log_loss(y, p),
            "That is the sum. Log-loss is per label.": lambda y, p: solver.log_loss(y, p) * len(y),
            BITS: units(lambda y, p: solver.log_loss(y, p) / log(2)),
            "Labels of 0 have a cost too.": lambda y, p: -np.mean(y * log(p)),
        },
    )


@question(uses={"log_loss": solver.log_loss})
def fit_logistic(answer: Answer, rng: Generator) -> None:
    """Logistic regression by maximum likelihood."""

    def default(penalty: bool, intercept: bool) -> Mistake:
        return Mistake(
            lambda X, y: fits.library_fit(X, y, penalty, intercept),
            lambda w, X, y: np.allclose(w, fits.library_fit(X, y, penalty, intercept), atol=0.01),
        )

    shapes = [(25, 1), (30, 2), (50, 3), (70, 1), (120, 2)]
    answer.satisfies(
        fits.near_least_loss,
        model=regression.fit_logistic,
        on={"overlapping classes": [fits.overlapping_classes(rng, n, d) for n, d in shapes]},
        mistakes={
            "Your weights are shrunk: scikit-learn penalises by default.": default(True, False),
            INTERCEPT: default(False, True),
            "Turn off both of scikit-learn's defaults: penalty and intercept.": default(True, True),
        },
        advice="Minimise the log-loss of expit(X @ w), and let the search run until it settles.",
    )
