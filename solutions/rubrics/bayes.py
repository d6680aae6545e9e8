"""Rubrics for `bayes`: Bayes by hand."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from autograder.rubric import Answer, Cases, Generator, Law, Mistake, question, units
from solutions.solver import bayes as solver
from solutions.solver.arrays import Array

# Throughout, p is the prevalence, s the sensitivity and c the specificity.
ppv = solver.positive_predictive_value

PER_CENT = "That is in per cent. Give a fraction between 0 and 1."
CLEARS = (
    "You have used the specificity as the false-positive rate. It is the share of healthy "
    "people who test negative: what share of them test positive?"
)
SWAPPED = "The sensitivity and the specificity have changed places. Which is about the affected?"
ONE_RATE = (
    "You have used the sensitivity for the healthy too. The two rates are equal in the puzzle, "
    "but need not be."
)
EVERYBODY = "Your false positives are a share of everybody. Who can be a false positive?"
PPV_MISTAKES: dict[str, Callable[[float, float, float], float]] = {
    "That is the sensitivity, P(positive | affected), which ignores the base rate. The question "
    "runs the other way: of those who test positive, how many are affected?": lambda p, s, c: s,
    "You have left out the base rate, as if the affected and the healthy were equally many. "
    "Split the crowd by the truth before you test it.": lambda p, s, c: ppv(0.5, s, c),
    CLEARS: lambda p, s, c: ppv(p, s, 1 - c),
    "That is the share of the whole crowd who are affected and test positive: it is not "
    "normalised. Which group should it be a share of?": lambda p, s, c: p * s,
    EVERYBODY: lambda p, s, c: p * s / (p * s + 1 - c),
}


def from_counts(formula: Callable[[float, float, float], float]) -> Callable[..., float]:
    return lambda cases, detected, cleared: formula(cases / 1000, detected / 100, cleared / 100)


@question
def own_ppv(answer: Answer, rng: Generator) -> None:
    """The positive predictive value at your own clinic."""
    right = from_counts(ppv)
    answer.works_out(
        right,
        # Odd against even: were the two rates equal, two of the mistakes would coincide.
        numbers={
            "cases_per_thousand": range(40, 151, 5),
            "percent_detected": range(81, 99, 2),
            "percent_cleared": range(70, 95, 2),
        },
        within=0.001,
        mistakes={
            **{hint: from_counts(wrong) for hint, wrong in PPV_MISTAKES.items()},
            PER_CENT: Mistake(
                lambda *numbers: 100 * right(*numbers),
                recognise=lambda result, *numbers: abs(result / 100 - right(*numbers)) <= 0.001,
                credit=0.5,
            ),
        },
        advice="Fill in the table for 100,000 people, then divide the true positives by all "
        "the positives. Keep three decimals, and use the numbers printed for your own id.",
    )


def points(rng: Generator, *names: str) -> dict[str, Array]:
    return {name: rng.uniform(0.03, 0.97, 12) for name in names}


@question
def chance_of_positive(answer: Answer, rng: Generator) -> None:
    """The probability of a positive test."""
    answer.is_expression(
        solver.chance_of_positive,
        at=points(rng, "p", "s", "c"),
        mistakes={
            "Those are only the true positives. Who else tests positive?": lambda p, s, c: p * s,
            CLEARS: lambda p, s, c: solver.chance_of_positive(p, s, 1 - c),
            SWAPPED: lambda p, s, c: solver.chance_of_positive(p, c, s),
            ONE_RATE: lambda p, s, c: solver.chance_of_positive(p, s, s),
            EVERYBODY: lambda p, s, c: p * s + 1 - c,
            "You have added the rates of two groups of different sizes. Weight each by its "
            "share of the crowd.": lambda p, s, c: s + 1 - c,
        },
        advice="Find the share of the crowd in each row of the table's positive column.",
    )


def screenings(rng: Generator, rarest: float, commonest: float) -> Cases:
    """Tests with two clearly different rates, so that a swap shows."""
    prevalences = np.exp(rng.uniform(np.log(rarest), np.log(commonest), 6))
    rates = rng.permuted(rng.uniform([0.6, 0.85], [0.8, 0.999], (6, 2)), axis=1).round(3).tolist()
    return [(float(f"{p:.2g}"), s, c) for p, (s, c) in zip(prevalences, rates, strict=True)]


@question
def positive_predictive_value(answer: Answer, rng: Generator) -> None:
    """The probability of being affected, given a positive test."""
    p, s, c = rng.uniform(0.05, 0.45, 3).round(3).tolist()
    extremes: Cases = [(0.0, s, c), (1.0, s, c), (p, 1.0, c), (p, 0.0, c), (p, s, 1.0), (p, s, 0.0)]
    answer.agrees_with(
        ppv,
        on={
            "rare conditions": [*screenings(rng, 1e-5, 0.02), (1e-6, 1 - s, 1 - c / 100)],
            "common conditions": screenings(rng, 0.05, 0.95),
        },
        edges={"rates of exactly 0 or 1": extremes},
        mistakes={
            **PPV_MISTAKES,
            SWAPPED: lambda p, s, c: ppv(p, c, s),
            ONE_RATE: lambda p, s, c: ppv(p, s, s),
            "You divide by the false positives alone, which gives odds. A probability is a "
            "share of all the positives.": solver.posterior_odds,
            PER_CENT: units(lambda p, s, c: 100 * ppv(p, s, c)),
        },
        advice="Follow the five steps of the head count for a crowd of size 1, without rounding.",
    )


def binomial(k: Array, n: Array | int, chance: float) -> Array:
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(np.maximum(n - k, 0) + 1)
    logs = ways + xlogy(k, chance) + xlog1py(n - k, -chance)
    return np.asarray(np.exp(np.where(k <= n, logs, -np.inf)))


def likely_counts(n: int, chance: float) -> Array:
    counts = np.arange(n + 1)
    return np.flatnonzero(binomial(counts, n, chance) > 1e-14)


def share_law(part: Array, rest: Array, chances: Array, scale: float = 1) -> Law:
    """The law of part / (part + rest). What is left out has probability below 1e-10."""
    kept = (chances > 1e-15) & (part + rest > 0)
    return Law((scale * part / np.maximum(part + rest, 1))[kept], chances[kept])


def crowd_law(n: int, part_chance: float, rest_chance: float, scale: float = 1) -> Law:
    """The share of the first kind among two kinds of people, in a random crowd of n."""
    part, rest = likely_counts(n, part_chance)[:, None], likely_counts(n, rest_chance)
    given_part = binomial(rest, n - part, rest_chance / (1 - part_chance))
    return share_law(part, rest, binomial(part, n, part_chance) * given_part, scale)


def ppv_law(p: float, s: float, c: float, n: int, scale: float = 1) -> Law:
    return crowd_law(n, p * s, (1 - p) * (1 - c), scale)


def fixed_split_law(p: float, s: float, c: float, n: int) -> Law:
    affected = round(n * p)
    true, false = np.arange(affected + 1)[:, None], np.arange(n - affected + 1)
    return share_law(
        true, false, binomial(true, affected, s) * binomial(false, n - affected, 1 - c)
    )


def over_everybody_laws(p: float, s: float, c: float, n: int) -> list[Law]:
    counts = np.arange(n + 1)
    chances = (p * s, solver.chance_of_positive(p, s, c))
    return [Law(counts / n, binomial(counts, n, chance)) for chance in chances]


def shared_draw_laws(p: float, s: float, c: float, n: int) -> list[Law]:
    """One uniform number settles both truth and test, with false positives at either end."""
    return [crowd_law(n, min(p, s), false) for false in (1 - max(p, c), max(1 - c - p, 0))]


def clinics(rng: Generator) -> Cases:
    """Crowds in which the chance that nobody tests positive is below 1e-14."""

    def percent(low: int, high: int) -> float:
        return int(rng.integers(low, high + 1)) / 100

    return [
        (percent(45, 60), percent(60, 68), percent(88, 95), 100),
        (percent(15, 22), percent(35, 45), percent(70, 76), 200),
        # Nearly all the spread here comes from who is affected, which exposes a fixed split.
        (percent(3, 4), percent(97, 99), percent(65, 75), 500),
    ]


@question
def simulate_ppv(answer: Answer, rng: Generator) -> None:
    """The positive predictive value, estimated from a simulated crowd."""
    answer.draws_from(
        ppv_law,
        on={"simulated crowds": clinics(rng)},
        mistakes={
            "That is the formula's exact value, with no simulation. Draw the people at random "
            "and count them.": lambda p, s, c, n: Law([ppv(p, s, c)], [1]),
            "You have divided by n, the whole crowd. Which people is the question about?": (
                over_everybody_laws
            ),
            "You have divided by the number affected, which estimates the sensitivity. Keep the "
            "people who tested positive.": lambda p, s, c, n: crowd_law(n, p * s, p * (1 - s)),
            CLEARS: lambda p, s, c, n: ppv_law(p, s, 1 - c, n),
            "Your results vary too little, as if every crowd had the same number of affected "
            "people. Leave that to chance as well.": fixed_split_law,
            "One random number seems to decide both who is affected and what their test says. "
            "Draw afresh for the test.": shared_draw_laws,
            PER_CENT: units(lambda p, s, c, n: ppv_law(p, s, c, n, scale=100)),
        },
        advice="Simulate exactly n people, once, and set no seed inside the function.",
    )


@question
def posterior_odds(answer: Answer, rng: Generator) -> None:
    """The odds of being affected, given a positive test."""
    odds = solver.posterior_odds
    answer.is_expression(
        odds,
        at=points(rng, "p", "s", "c"),
        mistakes={
            "That is the probability. Odds compare the affected with the healthy, not with all "
            "the positives.": ppv,
            "That depends on the test alone. Where is the prior?": lambda p, s, c: s / (1 - c),
            "Those are the odds against. Put the affected on top.": (
                lambda p, s, c: 1 / odds(p, s, c)
            ),
            CLEARS: lambda p, s, c: odds(p, s, 1 - c),
            SWAPPED: lambda p, s, c: odds(p, c, s),
            ONE_RATE: lambda p, s, c: odds(p, s, s),
            EVERYBODY: lambda p, s, c: p * s / (1 - c),
        },
        advice="Compare the two rows of the table's positive column.",
    )


@question
def break_even_prevalence(answer: Answer, rng: Generator) -> None:
    """The prevalence at which half the positives are affected."""
    right = solver.break_even_prevalence
    answer.is_expression(
        right,
        at=points(rng, "s", "c"),
        mistakes={
            "Those are the prior odds at the break-even point. Turn them into a probability.": (
                lambda s, c: (1 - c) / s
            ),
            "You have set the odds to one half. What are the odds of an event whose probability "
            "is one half?": lambda s, c: (1 - c) / (2 * s + 1 - c),
            CLEARS: lambda s, c: right(s, 1 - c),
            SWAPPED: lambda s, c: right(c, s),
        },
        advice="At that prevalence the true and the false positives are equally many.",
    )


def updates(rng: Generator, sizes: list[int], scale: float = 1) -> Cases:
    return [(rng.dirichlet(np.ones(k)), scale * rng.uniform(0.02, 1, k)) for k in sizes]


def updates_with_zeros(rng: Generator) -> Cases:
    cases = updates(rng, [3, 4, 5, 8, 12, 30])
    for turn, (prior, likelihood) in enumerate(cases):
        # A third of the places each, so that some hypothesis always survives.
        order, third = rng.permutation(len(prior)), len(prior) // 3
        if turn % 3 != 0:
            prior[order[:third]] = 0
            prior /= prior.sum()
        if turn % 3 != 1:
            likelihood[order[-third:]] = 0
    return cases


@question
def posterior(answer: Answer, rng: Generator) -> None:
    """The probability of each hypothesis, given the data."""
    answer.agrees_with(
        solver.posterior,
        on={
            "a few hypotheses": updates(rng, [3, 2, 4, 2, 5]),
            "many hypotheses": updates(rng, [8, 13, 30, 50]),
        },
        edges={
            "zeros in the prior or the likelihood": updates_with_zeros(rng),
            "very small evidence": [
                case for scale in (1e-18, 1e-25, 1e-32, 1e-38) for case in updates(rng, [4], scale)
            ],
        },
        mistakes={
            "Your result is not normalised: it does not add up to 1. What do the products add "
            "up to?": lambda prior, likelihood: prior * likelihood,
            "You have left out the prior, as if every hypothesis started level.": (
                lambda prior, likelihood: likelihood / likelihood.sum()
            ),
            "You divide by the sum of the likelihoods. The evidence weights each of them by its "
            "prior.": lambda prior, likelihood: prior * likelihood / likelihood.sum(),
            "Something small in your denominator swamps a tiny evidence. The evidence is never "
            "zero, so it needs no guard.": Mistake(
                lambda prior, likelihood: prior * likelihood / (prior @ likelihood + 1e-12),
                recognise=lambda result, prior, likelihood: (
                    prior @ likelihood < 1e-8 and result.sum() < 1 - 1e-7
                ),
            ),
            PER_CENT: units(lambda prior, likelihood: 100 * solver.posterior(prior, likelihood)),
        },
        advice="Return one probability for each hypothesis, in the order given and not rounded.",
    )


@question(uses={"positive_predictive_value": ppv, "posterior": solver.posterior})
def false_cold_share(answer: Answer, rng: Generator) -> None:
    """The probability that a region is hot, given that it is called cold."""
    right, if_cold, if_hot = (
        solver.false_cold_share,
        solver.SAYS_COLD_IF_COLD,
        solver.SAYS_COLD_IF_HOT,
    )
    shares = rng.permutation([0.001, 0.2, 0.4, 0.6, 0.8, 0.9]) + rng.uniform(0, 0.098, 6)
    answer.agrees_with(
        right,
        on={"mixed workloads": [(share,) for share in shares.round(4).tolist()]},
        edges={"workloads that are all hot or all cold": [(0.0,), (1.0,)]},
        mistakes={
            "That is the complement: the share of 'cold' calls that are right.": (
                lambda cold: 1 - right(cold)
            ),
            "That is P(says 'cold' | hot), whatever the workload. The question runs the other "
            "way.": lambda cold: if_hot,
            "That is a share of all regions. Only those called 'cold' should count.": (
                lambda cold: (1 - cold) * if_hot
            ),
            "You have read share_cold as the share of hot regions.": lambda cold: right(1 - cold),
            "The detector calls 20% of hot regions 'cold'. You have used the other 80%.": (
                lambda cold: 1 - ppv(cold, if_cold, if_hot)
            ),
            PER_CENT: units(lambda cold: 100 * right(cold)),
        },
        advice="Count heads: of 1,000 regions, how many hot and how many cold are called 'cold'?",
    )
