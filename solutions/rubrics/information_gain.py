"""Information gain and the best threshold."""

import math
from collections.abc import Callable

import numpy as np

from autograder.rubric import Answer, Generator, Mistake, question, units
from solutions.inputs import splits as make
from solutions.inputs.splits import (
    Score,
    curves,
    gini_gain,
    joined,
    labels,
    mixed_splits,
    on_mask,
    on_thresholds,
    remaining,
    unweighted_gain,
)
from solutions.solver import splits as solver
from solutions.solver.arrays import Array
from solutions.solver.entropy import entropy

IN_NATS = "That is in nats. Which base of logarithm gives bits?"
UNWEIGHTED = "The two sides count equally in your result. How likely is each of them?"
GINI = "That uses the Gini impurity. The question asks for entropy."
TWO_LABELS = "That works for two labels, but there may be up to four."
REMAINING = "That is the entropy that remains after the split. How much has been removed?"


def in_nats(bits: Callable[..., float | Array]) -> Mistake:
    return units(lambda *arguments: bits(*arguments) * math.log(2))


@question
def label_entropy(answer: Answer, rng: Generator) -> None:
    """The entropy of a node's labels, in bits."""
    gaps = [np.array(kept)[labels(rng, 12, len(kept))] for kept in ([0, 2], [1, 3], [0, 1, 3])]
    pure = [np.full(rng.integers(2, 20), label) for label in (0, 1, 3)]
    answer.agrees_with(
        solver.label_entropy,
        on={"two labels": [(labels(rng, n, 2),) for n in (7, 3, 25, 81, 300)]},
        edges={
            "three or four labels": [(labels(rng, n, 3 + n % 2),) for n in (8, 9, 55, 300)],
            "absent labels and empty nodes": [
                (y,) for y in (*gaps, *pure, np.ones(1, int), np.zeros(0, int))
            ],
        },
        mistakes={
            IN_NATS: in_nats(solver.label_entropy),
            "The sign is wrong. An entropy is never negative.": lambda y: -solver.label_entropy(y),
            TWO_LABELS: Mistake(
                lambda y: solver.label_entropy(y == 1), lambda _, y: len(np.unique(y)) > 2
            ),
            "An absent label must add nothing, but 0 times log 0 is NaN or an error.": (
                lambda y: solver.label_entropy(y) if np.bincount(y).all() else math.nan
            ),
            "Your function breaks down on an empty node. It should return 0.": (
                lambda y: solver.label_entropy(y) if len(y) else math.nan
            ),
        },
        advice="Turn the labels into shares first, and mind the shares that are 0.",
    )


@question(uses={"label_entropy": solver.label_entropy})
def information_gain(answer: Answer, rng: Generator) -> None:
    """The information gain of a split, in bits."""
    lacking = [
        joined(rng, np.full(4, 1), labels(rng, 9, 2)),
        joined(rng, labels(rng, 30, 2), np.full(1, 0)),
        joined(rng, np.full(rng.integers(2, 9), 0), np.full(11, 1)),
        joined(rng, np.full(3, 1), np.full(5, 1)),
        joined(rng, labels(rng, 20, 2), labels(rng, 45, 3) + 1),
        joined(rng, labels(rng, 14, 2) * 3, labels(rng, 9, 2) + 2),
    ]
    one_sided = [
        (labels(rng, size, min(size, 2)), np.full(size, side))
        for size, side in ((6, True), (9, False), (1, False), (120, True))
    ]
    answer.agrees_with(
        solver.information_gain,
        on={"two labels": mixed_splits(rng, 2)},
        edges={
            "three or four labels": mixed_splits(rng, 3, 4),
            "sides that lack some labels": lacking,
            "an empty side": one_sided,
        },
        mistakes={
            UNWEIGHTED: Mistake(
                on_mask(unweighted_gain),
                lambda result, *split: np.isclose(
                    result, unweighted_gain(*solver.tallies(*split), weight=1)
                ),
            ),
            GINI: on_mask(gini_gain),
            IN_NATS: in_nats(solver.information_gain),
            REMAINING: on_mask(remaining),
            TWO_LABELS: Mistake(
                lambda y, left: solver.information_gain(y == 1, left), lambda _, y, __: y.max() > 1
            ),
            "Your function breaks down on an empty side. The gain is then 0.": (
                lambda y, left: solver.information_gain(y, left) if left.std() else math.nan
            ),
        },
        advice="Weight each side by its size, and let a label that is absent add nothing.",
    )


def on_counts(score: Score) -> Callable[..., float]:
    return lambda *counts: float(score(np.array(counts[:2]), np.array(counts[2:])))


@question
def own_gain(answer: Answer, rng: Generator) -> None:
    """The gain of one split, by hand."""
    right = on_counts(solver.count_gain)
    answer.works_out(
        right,
        numbers={
            "gain_hot_left": range(12, 31),
            "gain_cold_left": range(1, 3),
            "gain_hot_right": range(16, 31),
            "gain_cold_right": range(50, 81, 5),
        },
        within=0.0005,
        mistakes={
            UNWEIGHTED: on_counts(unweighted_gain),
            REMAINING: on_counts(remaining),
            IN_NATS: in_nats(right),
            "You used logarithms to base 10, as a calculator's log key does. Bits need base 2.": (
                units(lambda *counts: right(*counts) * math.log10(2))
            ),
        },
        advice="The node holds the regions of both sides. Round only at the end.",
    )


def coin(share: float) -> float:
    return entropy([share, 1 - share])


def split_points(rng: Generator) -> dict[str, Array]:
    return {name: rng.uniform(0.02, 0.98, 16) for name in "wuv"}


def pure_side_points(rng: Generator) -> dict[str, Array]:
    m = rng.uniform(0.05, 0.95, 16)
    return {"m": m, "w": m * rng.uniform(0.05, 0.95, 16)}


@question
def node_share(answer: Answer, rng: Generator) -> None:
    """The hot share of a node, from those of its sides."""
    answer.is_expression(
        lambda w, u, v: w * u + (1 - w) * v,
        at=split_points(rng),
        mistakes={
            UNWEIGHTED: lambda w, u, v: (u + v) / 2,
            "The weights are swapped. Which side holds a share w of the regions?": (
                lambda w, u, v: (1 - w) * u + w * v
            ),
        },
    )


@question
def remaining_entropy(answer: Answer, rng: Generator) -> None:
    """The entropy that is expected to remain after a split."""

    def right(w: float, u: float, v: float) -> float:
        return w * coin(u) + (1 - w) * coin(v)

    answer.is_expression(
        right,
        at=split_points(rng),
        mistakes={
            UNWEIGHTED: lambda w, u, v: right(0.5, u, v),
            IN_NATS: in_nats(right),
            "The sign is wrong. An entropy is never negative.": lambda *shares: -right(*shares),
            "Only the hot regions are counted. Each side's entropy has a term for cold too.": (
                lambda w, u, v: -w * u * np.log2(u) - (1 - w) * v * np.log2(v)
            ),
        },
    )


@question
def right_share(answer: Answer, rng: Generator) -> None:
    """The hot share of the right side, when the left is all hot."""
    answer.is_expression(
        lambda m, w: (m - w) / (1 - w),
        at=pure_side_points(rng),
        mistakes={
            "That is a share of the whole node. How large is the right side?": lambda m, w: m - w,
            "That is the share of the right side that is cold.": lambda m, w: (1 - m) / (1 - w),
        },
    )


@question
def pure_side_gain(answer: Answer, rng: Generator) -> None:
    """The gain of a split whose left side is all hot."""

    def right(m: float, w: float) -> float:
        return coin(m) - (1 - w) * coin((m - w) / (1 - w))

    answer.is_expression(
        right,
        at=pure_side_points(rng),
        mistakes={
            IN_NATS: in_nats(right),
            REMAINING: lambda m, w: coin(m) - right(m, w),
            "The right side's entropy has lost its weight. How often do you land there?": (
                lambda m, w: coin(m) - coin((m - w) / (1 - w))
            ),
            "The right side's shares must be taken out of that side, not the whole node.": (
                lambda m, w: coin(m) - (1 - w) * coin(m - w)
            ),
        },
        advice="Test your formula on rule A, where m = 0.3 and w = 0.12 gain 0.238 bits.",
    )


@question(uses={"label_entropy": solver.label_entropy, "information_gain": solver.information_gain})
def gain_curve(answer: Answer, rng: Generator) -> None:
    """The gain of x < s for each threshold s, in bits."""
    two_examples = rng.normal(size=2), rng.permutation(2), np.array([9.0, -9.0])
    answer.agrees_with(
        solver.gain_curve,
        on={"thresholds between the values": curves(rng, solver.midpoints, 2)},
        edges={
            "thresholds equal to a value": curves(rng, np.unique, 2),
            "three or four labels": curves(rng, solver.midpoints, 3, 4),
            "thresholds beyond the values": [
                *curves(rng, lambda x: x.mean() + np.ptp(x) * np.array([-2, -1.1, 1.1, 3]), 2)[:3],
                two_examples,
            ],
        },
        mistakes={
            "An example equal to the threshold goes left in your split. It should go right.": (
                lambda x, y, thresholds: solver.gain_curve(x, y, np.nextafter(thresholds, np.inf))
            ),
            "Your gains are for the sorted thresholds. Keep the order given.": (
                lambda x, y, thresholds: solver.gain_curve(x, y, np.sort(thresholds))
            ),
            "You sorted x but not y, so the examples have lost their labels.": (
                lambda x, y, thresholds: solver.gain_curve(np.sort(x), y, thresholds)
            ),
            UNWEIGHTED: on_thresholds(unweighted_gain),
            IN_NATS: in_nats(solver.gain_curve),
        },
        advice="Allow for four labels and for an empty side.",
    )


@question(
    uses={
        "label_entropy": solver.label_entropy,
        "information_gain": solver.information_gain,
        "gain_curve": solver.gain_curve,
    }
)
def best_threshold(answer: Answer, rng: Generator) -> None:
    """A threshold of greatest information gain."""
    by_gini, by_unweighted = make.searching_by(gini_gain), make.searching_by(unweighted_gain)
    guesses = make.median, make.best_on_a_grid, make.greatest_gain, make.best_index
    binary = [make.one_against_the_rest(label) for label in range(3)]
    blind = make.cutting_ties, make.cutting_sorted_ties
    answer.satisfies(
        make.is_best,
        model=solver.best_threshold,
        on={
            "two labels": [
                make.node(rng, 14, 2, by_gini.wrong, *guesses),
                make.node(rng, 25, 2, by_unweighted.wrong, *guesses),
                *(make.node(rng, size, 2, *guesses) for size in (8, 61, 300)),
            ]
        },
        edges={
            "three or four labels": [
                make.node(rng, n, 3 + n % 2, *binary) for n in (12, 21, 40, 95)
            ],
            "tied values": [
                make.node(rng, size, 2, *blind, levels=levels)
                for size, levels in ((14, 4), (24, 5), (45, 6), (90, 9))
            ],
            "best splits that are first, last or equally good": make.extreme_nodes(rng),
        },
        mistakes={
            "That is the greatest gain. Return the threshold that achieves it.": make.greatest_gain,
            "That is an index. Return a threshold, on the same scale as x.": Mistake(
                make.best_index, lambda s, x, y: s in range(len(x) + 1)
            ),
            "That is the median of x. Equal sides need not be pure ones.": make.median,
            "Your threshold suits x <= s. With x < s, the value equal to it goes right.": (
                make.last_on_the_left
            ),
            "An evenly spaced grid steps over narrow gaps. Where can the split change?": Mistake(
                make.best_on_a_grid, make.lies_on_a_grid
            ),
            GINI: by_gini,
            UNWEIGHTED: by_unweighted,
            TWO_LABELS: Mistake(make.one_against_the_rest(1), lambda s, x, y: y.max() > 1),
            "Your search seems to cut between equal values, which no threshold can do.": Mistake(
                make.cutting_ties, lambda s, x, y: s in x and len(np.unique(x)) < len(x)
            ),
        },
        advice="Try every split that a threshold can make, including the first and the last.",
    )
