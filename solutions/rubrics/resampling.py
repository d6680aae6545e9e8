"""Rubrics for `resampling`: t, chi-squared and F, the bootstrap, the jackknife and shuffles."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, xlogy

from autograder.rubric import Answer, Generator, Law, question, units
from solutions.inputs import resampling as inputs
from solutions.solver import resampling as solver
from solutions.solver.arrays import Array


@question
def chi2_density(answer: Answer, rng: Generator) -> None:
    """The density of a squared standard Gaussian."""

    def right(v: float) -> float:
        return math.exp(-v / 2) / math.sqrt(2 * math.pi * v)

    answer.is_expression(
        right,
        at={"v": rng.uniform(0.05, 8, 12)},
        mistakes={
            "Your density integrates to 1/2. Two values of z have the same square.": (
                lambda v: right(v) / 2
            ),
            "The chain rule is missing: the limits depend on v through a square root.": (
                lambda v: 2 * right(v) * math.sqrt(v)
            ),
            "That is the Gaussian density at sqrt(v). A change of variable also stretches it.": (
                lambda v: right(v) * math.sqrt(v)
            ),
        },
    )


@question
def chi2_statistic(answer: Answer, rng: Generator) -> None:
    """The summed squared deviation in units of sigma squared."""
    right = solver.chi2_statistic
    cases = [(x, float(rng.uniform(1.5, 6) ** (-1) ** len(x))) for x in inputs.samples(rng, 2)]
    answer.agrees_with(
        right,
        on={"samples of several sizes": cases},
        mistakes={
            "sigma is a standard deviation. Divide by its square.": lambda x, s: right(x, s) * s,
            "Measure the deviations from the sample's mean, not from 0.": (
                lambda x, s: x @ x / s**2
            ),
            "np.var divides by n unless told otherwise, so n - 1 times it is not the sum.": (
                lambda x, s: right(x, s) * (1 - 1 / len(x))
            ),
        },
    )


@question
def t_statistic(answer: Answer, rng: Generator) -> None:
    """The one-sample t statistic."""
    right = solver.t_statistic
    cases = [
        (x, float(x.mean() + (-1) ** i * rng.uniform(0.3, 2) * x.std()))
        for i, x in enumerate(inputs.samples(rng, 2))
    ]
    answer.agrees_with(
        right,
        on={"means above and below mu": cases},
        mistakes={
            "Your s divides by n. It should divide by n - 1.": (
                lambda x, mu: right(x, mu) / math.sqrt(1 - 1 / len(x))
            ),
            "You divided by the spread of one value. The mean's spread is smaller.": (
                lambda x, mu: right(x, mu) / math.sqrt(len(x))
            ),
            "Keep the sign: t is negative when the mean lies below mu.": (
                lambda x, mu: abs(right(x, mu))
            ),
        },
    )


@question
def t_from_parts(answer: Answer, rng: Generator) -> None:
    """t in terms of a Gaussian and a chi-squared."""
    answer.is_expression(
        lambda z, v, n: z / math.sqrt(v / (n - 1)),
        at={
            "z": rng.uniform(-3, 3, 12),
            "v": rng.uniform(0.2, 9, 12),
            "n": rng.integers(2, 30, 12),
        },
        mistakes={
            "Check the degrees of freedom: what does s squared divide by?": (
                lambda z, v, n: z / math.sqrt(v / n)
            ),
            "v is proportional to s squared, but t divides by s.": lambda z, v, n: z * (n - 1) / v,
        },
    )


@question(uses={"chi2_statistic": solver.chi2_statistic})
def f_statistic(answer: Answer, rng: Generator) -> None:
    """The ratio of two sample variances."""
    right = solver.f_statistic
    pairs = zip(inputs.samples(rng, 2), reversed(inputs.samples(rng, 3)), strict=True)
    cases = [
        (a, b * a.std() / b.std() * rng.uniform(2, 5) ** (-1) ** i)
        for i, (a, b) in enumerate(pairs)
    ]
    answer.agrees_with(
        right,
        on={"samples of unequal size": cases},
        mistakes={
            "Each variance divides by its own size minus 1.": lambda a, b: a.var() / b.var(),
            "That is a ratio of standard deviations.": lambda a, b: right(a, b) ** 0.5,
            "Divide each sum of squares by its degrees of freedom first.": (
                lambda a, b: right(a, b) * (len(a) - 1) / (len(b) - 1)
            ),
            "Keep a on top, even when its variance is the smaller.": (
                lambda a, b: max(right(a, b), right(b, a))
            ),
        },
    )


@question
def bootstrap_se_of_median(answer: Answer, rng: Generator) -> None:
    """The spread of the resamples' medians."""
    right = solver.bootstrap_se_of_median
    answer.agrees_with(
        right,
        on={"samples of odd and even size": inputs.resamples(rng)},
        mistakes={
            "The spread of the medians is already the standard error. Do not divide it again.": (
                lambda x, picks: right(x, picks) / math.sqrt(len(picks))
            ),
            "Use ddof=1 for the standard deviation of the medians.": (
                lambda x, picks: np.median(x[picks], axis=1).std()
            ),
            "You took each resample's mean, not its median.": (
                lambda x, picks: x[picks].mean(axis=1).std(ddof=1)
            ),
            "A resample is a row of picks, not a column.": lambda x, picks: right(x, picks.T),
        },
    )


def share(n: int, chance: float) -> Law:
    """The law of the share of n trials that succeed."""
    return Law(np.arange(n + 1) / n, solver.binomial_probabilities(n, min(chance, 1)))


@question
def bootstrap_share(answer: Answer, rng: Generator) -> None:
    """The share of resamples whose median exceeds a level."""
    chance = solver.chance_median_exceeds
    answer.draws_from(
        lambda x, level, n: share(n, chance(x, level)),
        on={"levels on and between the values": inputs.bootstrap_problems(rng)},
        mistakes={
            "Every resample has the sample's own median. Draw with replacement.": (
                lambda x, level, n: Law([np.median(x) > level], [1])
            ),
            "That is the exact chance. Estimate it from n random resamples.": (
                lambda x, level, n: Law([chance(x, level)], [1])
            ),
            "A median equal to the level does not count.": (
                lambda x, level, n: share(n, chance(x, level - 0.25))
            ),
            "You compared each resample's mean with the level, not its median.": (
                lambda x, level, n: share(n, inputs.chance_mean_exceeds(x, level))
            ),
        },
        advice="Draw exactly n resamples, each as long as x, and do not fix a seed inside.",
    )


@question
def mean_without(answer: Answer, rng: Generator) -> None:
    """The mean of a sample without one point."""
    answer.is_expression(
        lambda n, xbar, xi: (n * xbar - xi) / (n - 1),
        at={"n": rng.integers(2, 30, 12)} | {x: rng.uniform(-9, 9, 12) for x in ("xbar", "xi")},
        mistakes={
            "How many points are left to average?": lambda n, xbar, xi: xbar - xi / n,
            "Take the point away from the sum, not from the mean.": (
                lambda n, xbar, xi: (xbar - xi) / (n - 1)
            ),
        },
    )


@question
def jackknife_scatter(answer: Answer, rng: Generator) -> None:
    """The summed squared deviation of the leave-one-out means."""
    answer.is_expression(
        lambda n, s: s**2 / (n - 1),
        at={"n": rng.integers(2, 30, 12), "s": rng.uniform(0.2, 9, 12)},
        mistakes={
            "That is the variance of the mean. Give the plain sum, before any factor.": (
                lambda n, s: s**2 / n
            ),
            "The data's squared deviations add up to more than s squared.": (
                lambda n, s: s**2 / (n - 1) ** 2
            ),
        },
    )


@question
def own_jackknife(answer: Answer, rng: Generator) -> None:
    """The jackknife standard error of a rate, from the student's own four times."""

    def right(*times: int) -> float:
        return solver.jackknife_se(3000 / (sum(times) - np.array(times)))

    answer.works_out(
        right,
        numbers={
            "first_job_ms": range(4, 12),
            "second_job_ms": range(12, 21),
            "third_job_ms": range(21, 33),
            "fourth_job_ms": range(40, 60),
        },
        within=1e-3,
        mistakes={
            "The factor in front of the sum is missing.": lambda *t: right(*t) / math.sqrt(0.75),
            "That is the ordinary standard deviation of the four rates. They share most of "
            "their data, so the jackknife uses a larger factor.": lambda *t: right(*t) * 2 / 3,
            "That is np.std of the rates. Check the factor in front of the sum.": (
                lambda *t: right(*t) / math.sqrt(3)
            ),
            "That is the squared standard error.": lambda *t: right(*t) ** 2,
            "That is in jobs per millisecond.": units(lambda *t: right(*t) / 1000),
        },
    )


@question
def jackknife_se_of_std(answer: Answer, rng: Generator) -> None:
    """The jackknife standard error of the sample standard deviation."""
    right = solver.jackknife_se_of_std

    def stds(x: Array) -> Array:
        return solver.leave_one_out(lambda rest: rest.std(ddof=1), x)

    def without_equals(x: Array) -> float:
        return solver.jackknife_se(np.array([x[x != value].std(ddof=1) for value in x]))

    values = [inputs.sample(rng, size) for size in (4, 6, 12)]
    answer.agrees_with(
        right,
        on={"samples of several sizes": [(x,) for x in inputs.samples(rng, 4)]},
        edges={"repeated values": [(rng.permutation(np.r_[x, x[:2], x[0]]),) for x in values]},
        mistakes={
            "Each leave-one-out standard deviation needs ddof=1.": (
                lambda x: solver.jackknife_se(solver.leave_one_out(np.std, x))
            ),
            "That is the plain spread of the s_i. Check the factor in front of the sum.": (
                lambda x: stds(x).std()
            ),
            "Centre the s_i on their own mean, not on the whole sample's s.": (
                lambda x: math.sqrt((len(x) - 1) * np.mean((stds(x) - x.std(ddof=1)) ** 2))
            ),
            "That is the squared standard error.": lambda x: right(x) ** 2,
            "That is the standard error of the mean.": lambda x: x.std(ddof=1) / math.sqrt(len(x)),
            "Leave out one position at a time, not every copy of a value.": without_equals,
        },
    )


def p_values(n: int, *chances: float) -> list[Law]:
    """For each chance, the laws of a p-value without and with the add-one correction."""
    plain = [share(n, chance) for chance in chances]
    return plain + [Law((law.values * n + 1) / (n + 1), law.probabilities) for law in plain]


def doubled_tail(statistics: Array, n: int) -> list[Law]:
    """The laws of twice the smaller tail, with the add-one correction as in SciPy and without."""
    below, above = np.indices((n + 1, n + 1)).reshape(2, -1)
    counts = np.array([below, n - below - above, above])[:, below + above <= n]
    chances = np.bincount(np.sign(statistics - statistics[0]).astype(int) + 1, minlength=3)
    logs = xlogy(counts, chances[:, None] / len(statistics)) - gammaln(counts + 1)
    weights = np.exp(gammaln(n + 1) + logs.sum(axis=0))
    tail = n - np.maximum(counts[0], counts[2])
    return [Law(np.minimum(2 * (tail + one) / (n + one), 1), weights) for one in (1, 0)]


def counting(*rules: Callable[[Array, float], Array]) -> Callable[..., list[Law]]:
    """The laws of a test that counts the shuffles for which `rule(shuffled, observed)` holds."""

    def laws(a: Array, b: Array, n: int) -> list[Law]:
        differences = solver.split_differences(a, b)
        return p_values(n, *(float(rule(differences, differences[0]).mean()) for rule in rules))

    return laws


@question
def permutation_p_value(answer: Answer, rng: Generator) -> None:
    """The share of shuffles whose difference of means is as large as the observed one."""
    exact, splits = solver.exact_p_value, solver.split_differences
    answer.draws_from(
        lambda a, b, n: p_values(n, exact(a, b)),
        on={"skewed samples": inputs.skewed_groups(rng)},
        edges={"samples with many ties": inputs.tied_groups(rng)},
        mistakes={
            "You doubled the smaller tail, as SciPy does by default. On skewed data that differs "
            "from counting absolute differences.": lambda a, b, n: (
                doubled_tail(splits(a, b), n) + doubled_tail(np.abs(splits(a, b)), n)
            ),
            "Your test is one-sided. Take absolute values of the observed difference and of "
            "each shuffled one.": counting(
                lambda d, seen: d >= seen,
                lambda d, seen: d >= abs(seen),
                lambda d, seen: abs(d) >= seen,
            ),
            "A shuffle that ties with the observed difference counts too.": (
                counting(lambda d, seen: abs(d) > abs(seen))
            ),
            "That is the exact share over all splits. Estimate it from n random shuffles.": (
                lambda a, b, n: Law([exact(a, b)], [1])
            ),
            "Every shuffle ties with the data. Pool both groups, shuffle, then split again.": (
                lambda a, b, n: Law([1], [1])
            ),
            "You drew with replacement. A shuffle uses each value exactly once.": (
                lambda a, b, n: p_values(n, inputs.chance_with_replacement(a, b))
            ),
        },
        advice="Make exactly n shuffles, keep the groups' sizes, and do not fix a seed inside.",
    )
