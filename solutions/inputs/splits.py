"""Inputs and wrong solvers for the questions on information gain."""

from collections.abc import Callable

import numpy as np

from autograder.rubric import Cases, Generator, Mistake
from solutions.solver import splits as solver
from solutions.solver.arrays import Array

# Scores splits from the tallies of labels on their two sides, as `solver.count_gain` does.
Score = Callable[[Array, Array], Array]
Search = Callable[[Array, Array], float]


def unweighted_gain(left: Array, right: Array, weight: float = 0.5) -> Array:
    sides = solver.count_entropy(left) + solver.count_entropy(right)
    return np.asarray(solver.count_entropy(left + right) - weight * sides)


def gini_gain(left: Array, right: Array) -> Array:
    def purity(counts: Array) -> Array:
        return np.asarray((counts**2).sum(axis=-1) / np.maximum(counts.sum(axis=-1), 1))

    return np.asarray(
        (purity(left) + purity(right) - purity(left + right)) / (left + right).sum(axis=-1)
    )


def remaining(left: Array, right: Array) -> Array:
    return solver.count_entropy(left + right) - solver.count_gain(left, right)


def on_mask(score: Score) -> Callable[[Array, Array], Array]:
    return lambda y, left: score(*solver.tallies(y, left))


def on_thresholds(score: Score) -> Callable[[Array, Array, Array], Array]:
    return lambda x, y, thresholds: on_mask(score)(y, x < thresholds[:, None])


def labels(rng: Generator, size: int, kinds: int) -> Array:
    """An uneven mix in which each label occurs."""
    others = rng.choice(kinds, size - kinds, p=rng.dirichlet(np.full(kinds, 2)))
    return rng.permutation(np.append(others, range(kinds)))


def joined(rng: Generator, left: Array, right: Array) -> tuple[Array, Array]:
    """The labels of two sides, shuffled together, and the mask that parts them again."""
    order = rng.permutation(len(left) + len(right))
    return np.append(left, right)[order], order < len(left)


def mixed_splits(rng: Generator, *kinds: int) -> Cases:
    """Sides of unequal size, each holding every label, with a gain that is clearly positive."""
    sizes = [(5, 9), (23, 8), (17, 60), (210, 90), (11, 140), (64, 31)]
    cases: Cases = []
    while len(cases) < len(sizes):
        k = kinds[len(cases) % len(kinds)]
        case = joined(rng, *(labels(rng, size, k) for size in sizes[len(cases)]))
        if solver.information_gain(*case) > 0.01:
            cases.append(case)
    return cases


def curves(rng: Generator, place: Callable[[Array], Array], *kinds: int) -> Cases:
    """Tied features on several scales, with unsorted thresholds drawn from `place(x)`."""
    cases: Cases = []
    shapes = [(9, 4, 1), (30, 1, 0.001), (70, 12, 100), (40, 100, 10), (300, 15, 0.1)]
    while len(cases) < len(shapes):
        size, count, scale = shapes[len(cases)]
        y = labels(rng, size, kinds[len(cases) % len(kinds)])
        x = np.round(rng.normal(y - 1, 1.0), 1) * scale
        if len(np.unique(x)) > 4:
            cases.append((x, y, rng.choice(place(x), count)))
    return cases


def is_best(s: float, best: float, x: Array, y: Array) -> bool:
    gain, greatest = solver.gain_curve(x, y, [s, best])
    return bool(gain >= greatest - 1e-9)


def searching_by(score: Score) -> Mistake:
    """A sound search for the best split by the wrong measure."""

    def search(x: Array, y: Array) -> float:
        candidates = solver.midpoints(x)
        return float(candidates[on_thresholds(score)(x, y, candidates).argmax()])

    def recognise(s: float, x: Array, y: Array) -> bool:
        theirs, best = on_thresholds(score)(x, y, np.array([s, search(x, y)]))
        return bool(theirs >= best - 1e-9)

    return Mistake(search, recognise)


def greatest_gain(x: Array, y: Array) -> float:
    return float(solver.gain_curve(x, y, solver.midpoints(x)).max())


def best_index(x: Array, y: Array) -> float:
    return float(solver.gain_curve(x, y, solver.midpoints(x)).argmax())


def last_on_the_left(x: Array, y: Array) -> float:
    return float(x[x < solver.best_threshold(x, y)].max())


def median(x: Array, y: Array) -> float:
    return float(np.median(x))


def best_on_a_grid(x: Array, y: Array) -> float:
    grid = np.linspace(x.min(), x.max(), 100)
    return float(grid[solver.gain_curve(x, y, grid).argmax()])


def lies_on_a_grid(s: float, x: Array, y: Array) -> bool:
    """Whether s is a whole number of even steps, or of thousandths, above the least value."""
    steps = (s - x.min()) * np.append(np.arange(1, 10_002) / np.ptp(x), 1000)
    return bool(s > x.min() and (abs(steps - steps.round()) < 1e-7).any())


def one_against_the_rest(label: int) -> Search:
    return lambda x, y: solver.best_threshold(x, y == label)


def cutting_ties(x: Array, y: Array) -> float:
    """The best cut between neighbours in sorted order, even if their values are equal."""
    order = np.argsort(x, kind="stable")
    before = int(solver.best_threshold(np.arange(len(x)), y[order]))
    return float(x[order][before : before + 2].mean())


def cutting_sorted_ties(x: Array, y: Array) -> float:
    order = np.argsort(y, kind="stable")
    return cutting_ties(x[order], y[order])


def spaced(rng: Generator, ranks: Array, narrow: int) -> Array:
    """Uneven values in the order of the ranks, with a narrow gap above one of them."""
    span = 10 ** rng.uniform(2, 2.95)
    gaps = 0.01 + span * rng.dirichlet(np.full(ranks.max() + 1, 0.5))
    gaps[narrow + 1] = rng.uniform(0.0025, 0.004)
    return np.asarray((gaps.cumsum() - span * rng.uniform(-0.1, 1.1))[ranks])


def node(
    rng: Generator, size: int, kinds: int, *wrong: Search, levels: int = 0
) -> tuple[Array, Array]:
    """A node with one best split, in a narrow gap, which each of the wrong searches misses."""
    while True:
        y = labels(rng, size, kinds)
        ranks = np.argsort(np.argsort(rng.normal(rng.permutation(kinds)[y], 2.0)))
        ranks = ranks * (levels or size) // size
        gains = solver.gain_curve(ranks, y, solver.midpoints(ranks))
        if np.sum(gains > gains.max() - 1e-6) > 1:
            continue
        x = spaced(rng, ranks, int(gains.argmax()))
        best = solver.best_threshold(x, y)
        if not any(is_best(search(x, y), best, x, y) for search in wrong):
            return x, y


def extreme_nodes(rng: Generator) -> Cases:
    """The best split is the first, the last, the only one, or one of two that tie."""
    rows = [[1] + [0] * 11, [1] * 7 + [0], [1, 0], [0, 0, 1, 1, 1, 0, 0]]
    cases: Cases = []
    for row in rows:
        ranks = rng.permutation(len(row))
        cases.append((spaced(rng, ranks, 0), np.array(row)[ranks]))
    ranks = rng.permutation(10)
    return [*cases, (spaced(rng, ranks // 5, 0), (ranks < 3).astype(int))]
