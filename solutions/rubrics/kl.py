"""Entropy and the asymmetry of KL."""

import math
from collections.abc import Callable
from decimal import Decimal, localcontext

import numpy as np

from autograder.rubric import Answer, Cases, Generator, Mistake, question, units
from solutions.solver import entropy as solver
from solutions.solver.arrays import Array

Cost = Callable[[Array, Array], float]
Pair = tuple[Array, Array]
IN_NATS = "That is in nats. Which base of logarithm gives bits?"
ZERO_TERM = "An outcome with p = 0 must add nothing, but 0 times log 0 is NaN or an error."
ONE_OUTCOME = "That counts only the wet days. A dry day brings surprise too."
SWAPPED = "The truth and the belief are swapped. Which says how often each outcome happens?"


def in_nats(bits: Callable[..., float]) -> Mistake:
    return units(lambda *arguments: bits(*arguments) * math.log(2))


def distribution(rng: Generator, size: int) -> Array:
    """Positive probabilities, from nearly even to spread over four orders of magnitude."""
    weights = 10 ** rng.uniform(-rng.uniform(1, 4), 0, size)
    return np.asarray(weights / weights.sum())


def without(p: Array, outcomes: Array) -> Array:
    p = p.copy()
    p[outcomes] = 0
    return np.asarray(p / p.sum())


def pairs(rng: Generator) -> Cases:
    return [(distribution(rng, n), distribution(rng, n)) for n in (3, 2, 4, 7, 20, 50)]


def sparse_pairs(rng: Generator) -> Cases:
    """Zeros in p, of which q shares none, some or all."""
    cases: Cases = []
    for size, zeros, shared in ((3, 1, 1), (2, 1, 0), (2, 1, 1), (6, 3, 2), (9, 4, 0), (50, 20, 9)):
        order = rng.permutation(size)
        p, q = distribution(rng, size), distribution(rng, size)
        cases.append((without(p, order[:zeros]), without(q, order[:shared])))
    return cases


def ruled_out(rng: Generator) -> Cases:
    """Zeros in q where p is positive."""
    cases: Cases = [(p, without(q, rng.integers(len(q), size=1))) for p, q in pairs(rng)[:4]]
    rare, order = rng.uniform(1e-6, 2e-6), rng.permutation(3)
    return [*cases, (np.array([rare, 0, 1 - rare])[order], np.array([0.0, 0, 1])[order])]


def zero_mistakes(cost: Cost, unguarded: Cost) -> dict[str, object]:
    """The ways of mishandling zeros that cross-entropy and the divergence share."""
    return {
        "Where q = 0 < p your function breaks down. It should return infinity.": (
            lambda p, q: math.nan if math.isinf(cost(p, q)) else cost(p, q)
        ),
        ZERO_TERM: unguarded,
        "You skip the outcomes with q = 0. If one of them can happen, what is its surprise?": (
            lambda p, q: cost(p[q > 0], q[q > 0])
        ),
        "A finite number hides an infinite result. Do not nudge or clip a zero in q.": Mistake(
            lambda p, q: cost(p, np.maximum(q, 1e-12)),
            recognise=lambda result, p, q: math.isfinite(result) and math.isinf(cost(p, q)),
        ),
    }


@question
def entropy(answer: Answer, rng: Generator) -> None:
    """The entropy of a distribution, in bits."""
    answer.agrees_with(
        solver.entropy,
        on={"positive probabilities": [(p,) for p, _ in pairs(rng)]},
        edges={"zeros and certainties": [(p,) for p, _ in sparse_pairs(rng)] + [(np.ones(1),)]},
        mistakes={
            IN_NATS: in_nats(solver.entropy),
            "The sign is wrong. The logarithm of a probability is never positive.": (
                lambda p: -solver.entropy(p)
            ),
            ZERO_TERM: lambda p: -np.sum(p * np.log2(p)),
            "That is a plain mean of the terms. The probabilities already do the averaging.": (
                lambda p: solver.entropy(p) / len(p)
            ),
        },
    )


@question(uses={"entropy": solver.entropy})
def cross_entropy(answer: Answer, rng: Generator) -> None:
    """The mean surprise of believing q when p is true, in bits."""
    answer.agrees_with(
        solver.cross_entropy,
        on={"positive probabilities": pairs(rng)},
        edges={
            "outcomes that never happen": [*sparse_pairs(rng), (np.ones(1), np.ones(1))],
            "beliefs that rule out a possible outcome": ruled_out(rng),
        },
        mistakes={
            SWAPPED: lambda p, q: solver.cross_entropy(q, p),
            IN_NATS: in_nats(solver.cross_entropy),
            "The sign is wrong. A surprise is never negative.": (
                lambda p, q: -solver.cross_entropy(p, q)
            ),
            "That is only the extra surprise, beyond the entropy of p.": solver.kl_divergence,
            **zero_mistakes(solver.cross_entropy, lambda p, q: -np.sum(p * np.log2(q))),
        },
    )


def coin_points(rng: Generator) -> dict[str, Array]:
    return {
        name: rng.permutation(np.linspace(0.02, 0.94, 12)) + rng.uniform(0, 0.04, 12)
        for name in "ab"
    }


def on_coins(cost: Cost) -> Callable[[float, float], float]:
    return lambda a, b: cost(np.array([a, 1 - a]), np.array([b, 1 - b]))


@question
def coin_cross_entropy(answer: Answer, rng: Generator) -> None:
    """The cross-entropy on two outcomes."""
    right = on_coins(solver.cross_entropy)
    answer.is_expression(
        right,
        at=coin_points(rng),
        mistakes={
            SWAPPED: lambda a, b: right(b, a),
            IN_NATS: in_nats(right),
            ONE_OUTCOME: lambda a, b: -a * np.log2(b),
            "The sign is wrong. A surprise is never negative.": lambda a, b: -right(a, b),
        },
    )


@question
def coin_gap(answer: Answer, rng: Generator) -> None:
    """Cross-entropy less entropy, on two outcomes."""
    right = on_coins(solver.kl_divergence)
    answer.is_expression(
        right,
        at=coin_points(rng),
        mistakes={
            SWAPPED: lambda a, b: right(b, a),
            IN_NATS: in_nats(right),
            ONE_OUTCOME: lambda a, b: a * np.log2(a / b),
            "The sign is wrong. Is a ratio upside down?": lambda a, b: -right(a, b),
            "You subtracted the entropy of the forecast. Whose entropy is the floor?": on_coins(
                lambda p, q: solver.cross_entropy(p, q) - solver.entropy(q)
            ),
        },
    )


@question
def gap_slope(answer: Answer, rng: Generator) -> None:
    """The derivative of the gap with respect to the forecast."""

    def right(a: float, b: float) -> float:
        return ((1 - a) / (1 - b) - a / b) / math.log(2)

    answer.is_expression(
        right,
        at=coin_points(rng),
        mistakes={
            "That is in nats. What is the derivative of a logarithm to base 2?": in_nats(right),
            "The sign is wrong. Should the gap rise or fall when a low forecast is raised?": (
                lambda a, b: -right(a, b)
            ),
            "Check the chain rule: what is the derivative of 1 - b?": (
                lambda a, b: (-(1 - a) / (1 - b) - a / b) / math.log(2)
            ),
            "That is the derivative with respect to a. It is the forecast that varies.": (
                lambda a, b: np.log2(a * (1 - b) / (b * (1 - a)))
            ),
        },
    )


def both_ways(p: Array, q: Array) -> float:
    return solver.kl_divergence(p, q) + solver.kl_divergence(q, p)


@question(uses={"entropy": solver.entropy, "cross_entropy": solver.cross_entropy})
def kl_divergence(answer: Answer, rng: Generator) -> None:
    """The extra surprise of believing q when p is true, in bits."""
    equal = [(p, p.copy()) for p in (distribution(rng, 5), np.ones(1))]
    answer.agrees_with(
        solver.kl_divergence,
        on={"positive probabilities": pairs(rng) + equal},
        edges={
            "outcomes that never happen": sparse_pairs(rng),
            "beliefs that rule out a possible outcome": ruled_out(rng),
        },
        mistakes={
            SWAPPED: lambda p, q: solver.kl_divergence(q, p),
            IN_NATS: in_nats(solver.kl_divergence),
            "You have combined both directions. The divergence is not symmetric.": Mistake(
                lambda p, q: both_ways(p, q) / 2,
                recognise=lambda result, p, q: np.isclose(result, both_ways(p, q)),
            ),
            "The sign is wrong. Is the ratio upside down?": (
                lambda p, q: -solver.kl_divergence(p, q)
            ),
            "That is the whole surprise. How much of it is extra?": solver.cross_entropy,
            **zero_mistakes(solver.kl_divergence, lambda p, q: np.sum(p * np.log2(p / q))),
        },
    )


def on_weather(cost: Cost) -> Callable[..., float]:
    def weather(rain: int, cloud: int) -> Array:
        return np.array([rain / 100, cloud / 100, (100 - rain - cloud) / 100])

    return lambda *per_cent: cost(weather(*per_cent[:2]), weather(*per_cent[2:]))


@question
def brochure_cost(answer: Answer, rng: Generator) -> None:
    """A divergence on three outcomes, by hand."""
    right = on_weather(solver.kl_divergence)
    answer.works_out(
        right,
        numbers={
            "kl_true_rain": range(28, 53),
            "kl_true_cloud": range(15, 31),
            "kl_said_rain": range(1, 3),
            "kl_said_cloud": range(6, 11),
        },
        within=0.001,
        mistakes={
            SWAPPED: on_weather(lambda p, q: solver.kl_divergence(q, p)),
            IN_NATS: in_nats(right),
            "You used logarithms to base 10, as a calculator's log key does. Bits need base 2.": (
                units(lambda *numbers: right(*numbers) * math.log10(2))
            ),
            "That is the visitor's whole surprise. The local is surprised sometimes too.": (
                on_weather(solver.cross_entropy)
            ),
        },
        advice="Keep the sign of each term, and round only at the end.",
    )


def records(rng: Generator, *shapes: tuple[int, int]) -> Cases:
    """Records of the given length and number of outcomes, in which every outcome occurs."""
    cases: Cases = []
    for length, size in shapes:
        others = rng.choice(size, length - size, p=distribution(rng, size))
        cases.append((rng.permutation(np.append(others, range(size))), distribution(rng, size)))
    return cases


def surprise_per_day(outcomes: Array, q: Array) -> float:
    return solver.cross_entropy(np.bincount(outcomes, minlength=len(q)) / len(outcomes), q)


@question(
    uses={name: getattr(solver, name) for name in ("entropy", "cross_entropy", "kl_divergence")}
)
def mean_surprise(answer: Answer, rng: Generator) -> None:
    """The surprise per observation of a forecast on a record, in bits."""

    def misaligned(outcomes: Array, q: Array) -> float:
        return surprise_per_day(np.unique(outcomes, return_inverse=True)[1], q)

    partial = [
        (rng.choice(seen, length), distribution(rng, size))
        for seen, length, size in (([0, 2], 6, 4), ([1], 1, 2), ([0], 4, 2), ([3, 4, 30], 40, 50))
    ]
    answer.agrees_with(
        surprise_per_day,
        on={"short records": records(rng, (7, 3), (5, 2), (23, 4), (50, 9))},
        edges={
            "records in which some outcomes never occur": partial,
            "long records": records(rng, (3000, 50), (2000, 12), (3000, 2)),
        },
        mistakes={
            IN_NATS: in_nats(surprise_per_day),
            "That is the total surprise. The question asks for it per observation.": (
                lambda outcomes, q: surprise_per_day(outcomes, q) * len(outcomes)
            ),
            "The sign is wrong: that is the mean log-likelihood.": (
                lambda outcomes, q: -surprise_per_day(outcomes, q)
            ),
            "Your counts skip the outcomes that never occur, so they no longer line up with q.": (
                misaligned
            ),
            "A product of many probabilities underflows to 0. Take logarithms first.": (
                lambda outcomes, q: -np.log2(np.prod(q[outcomes])) / len(outcomes)
            ),
        },
        advice="Each observation counts once, and an outcome may be missing from the record.",
    )


def normalised(pair: Pair) -> bool:
    return all(abs(p.sum() - 1) <= 1.000001e-6 for p in pair)


def is_lopsided(pair: Pair) -> bool:
    if not normalised(pair) or np.min(pair) <= 0:
        return False
    # In floats, rounding would decide the ratio for nearly equal or very extreme pairs.
    with localcontext(prec=400):
        p, q = (np.array([Decimal(x) for x in each]) for each in pair)
        p, q = p / p.sum(), q / q.sum()
        log_ratio = np.array([ratio.ln() for ratio in p / q])
        smaller, larger = sorted([p @ log_ratio, -q @ log_ratio])
        return bool(smaller > 0 and larger / smaller >= 3 - 1e-9)


@question(uses={"kl_divergence": solver.kl_divergence})
def asymmetric_pair(answer: Answer, rng: Generator) -> None:
    """Two distributions whose divergences differ by a factor of at least 3."""
    fair = [0.5, 0.5]
    answer.has_property(
        is_lopsided,
        model=(fair, [0.004, 0.996]),
        mistakes={
            "Each distribution needs two probabilities that sum to 1.": Mistake(
                (fair, [0.001, 0.9]), lambda pair: not normalised(pair) or np.min(pair) < 0
            ),
            "Equal distributions have no divergence in either direction.": Mistake(
                (fair, fair), lambda pair: np.array_equal(*pair)
            ),
            "A probability of zero makes one divergence infinite. Both must be finite.": Mistake(
                (fair, [0, 1]), lambda pair: np.min(pair) == 0
            ),
            "The ratio is still under 3. Where in the figure do the two curves pull apart?": (
                Mistake((fair, [0.01, 0.99]), lambda pair: np.min(pair) > 0)
            ),
        },
    )
