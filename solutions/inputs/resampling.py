"""Well-posed random inputs for the rubrics of `resampling`."""

from collections.abc import Callable

import numpy as np

from autograder.rubric import Cases, Generator
from solutions.solver import resampling as solver
from solutions.solver.arrays import Array

# About twice the reach of the judge's bound on a mean share, at 100 calls of 60 shuffles.
GAP = 0.11


def sample(rng: Generator, size: int) -> Array:
    return (rng.exponential(size=size) + rng.uniform(-3, 3)) * 10 ** rng.uniform(-1, 2)


def samples(rng: Generator, least: int) -> list[Array]:
    sizes = (least, least + 1, int(rng.integers(7, 15)), int(rng.integers(15, 40)), 40)
    return [sample(rng, size) for size in sizes]


def resamples(rng: Generator) -> Cases:
    shapes = [(5, 7), (12, 6), (int(rng.integers(20, 100)), 15), (100, 40)]
    return [(sample(rng, size), rng.integers(size, size=(rows, size))) for rows, size in shapes]


def chance_mean_exceeds(x: Array, level: float) -> float:
    sums = solver.resampled_sum_probabilities(x, len(x))
    return min(1.0, float(sums[np.arange(len(sums)) > level * len(x)].sum()))


def bootstrap_problems(rng: Generator) -> Cases:
    """Levels on a value and between values, with a resample's mean far from its median."""
    while True:
        skewed = np.r_[rng.choice(12, 5, replace=False), rng.integers(25, 60, 2)].astype(float)
        if 0.8 < chance_mean_exceeds(skewed, np.median(skewed)) < 0.95:
            break
    tied = np.repeat(np.sort(rng.choice(40, 4, replace=False)), [2, 2, 4, 1]).astype(float)
    few = np.sort(rng.choice(90, 5, replace=False)).astype(float)
    return [
        (rng.permutation(skewed), float(np.median(skewed)), int(rng.integers(45, 61))),
        (rng.permutation(tied), float(tied[2] + 0.5), int(rng.integers(10, 15))),
        (rng.permutation(few), float(few[1]), int(rng.integers(25, 35))),
    ]


def tails(a: Array, b: Array) -> tuple[float, float, float]:
    """Of all splits, the shares as extreme on the observed side, on the other side, and tied."""
    differences = solver.split_differences(a, b)
    seen = abs(differences[0])
    outward = differences * np.sign(differences[0])
    shares = np.mean([outward >= seen, outward <= -seen, np.abs(differences) == seen], axis=1)
    return shares[0], shares[1], shares[2]


def chance_with_replacement(a: Array, b: Array) -> float:
    """The p-value if both groups are drawn from the pool with replacement."""
    first, second = (solver.resampled_sum_probabilities(np.r_[a, b], len(x)) for x in (a, b))
    means, others = np.arange(len(first)) / len(a), np.arange(len(second)) / len(b)
    seen, below = abs(a.mean() - b.mean()), np.r_[0, np.cumsum(second)]
    inside = (
        below[np.searchsorted(others, means + seen, "left")]
        - below[np.searchsorted(others, means - seen, "right")]
    )
    return float(1 - first @ inside)


def two_groups(
    rng: Generator, sizes: tuple[int, int], top: int, outlier: bool, wanted: Callable[..., bool]
) -> tuple[Array, Array]:
    """Groups whose tails are as wanted. Any outlier is in the second.

    Whole numbers, sizes that are powers of two and a whole pooled mean keep every sum and mean
    exact, so that no order of arithmetic can break a tie.
    """
    while True:
        pooled = rng.integers(top, size=sum(sizes)).astype(float)
        if outlier:
            pooled[-1] = rng.integers(4 * top, 5 * top)
            pooled[-1] -= pooled.sum() % len(pooled)
        a, b = pooled[: sizes[0]], pooled[sizes[0] :]
        if pooled.sum() % len(pooled) == 0 and a.mean() != b.mean() and wanted(*tails(a, b)):
            return a, rng.permutation(b)


def skewed_groups(rng: Generator) -> Cases:
    """Each sets some mistakes well apart. Ties are too rare here to move a mark."""

    def lopsided(near: float, far: float, tied: float) -> bool:
        return near > GAP and far > near + GAP and tied < 0.005

    def one_tailed(near: float, far: float, tied: float) -> bool:
        return 0.12 < near < 0.2 and far == 0 and tied < 0.005

    def ordinary(near: float, far: float, tied: float) -> bool:
        return 0.78 < near + far < 0.9 and tied < 0.005

    while True:
        small, large = two_groups(rng, (4, 8), 100, True, ordinary)
        if solver.exact_p_value(small, large) - chance_with_replacement(small, large) > GAP:
            break
    return [
        (*two_groups(rng, (4, 8), 100, True, lopsided), int(rng.integers(70, 90))),
        (large, small, int(rng.integers(55, 65))),
        (*two_groups(rng, (16, 4), 100, True, one_tailed), int(rng.integers(35, 45))),
    ]


def tied_groups(rng: Generator) -> Cases:
    def tied_often(near: float, far: float, tied: float) -> bool:
        return tied > 0.2 and 0.3 < near + far < 0.8

    # There are fewer shuffles than splits, or SciPy would list the splits and never vary.
    return [
        (*two_groups(rng, sizes, 5, False, tied_often), int(rng.integers(25, 50)))
        for sizes in [(4, 4), (8, 4)]
    ]
