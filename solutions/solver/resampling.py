"""Statistics of Gaussian samples, and the exact answers that resampling estimates."""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from solutions.solver.arrays import Array


def t_statistic(x: Array, mu: float) -> float:
    """How many estimated standard errors the sample's mean lies above mu."""
    x = np.asarray(x, float)
    return float((x.mean() - mu) / (x.std(ddof=1) / math.sqrt(len(x))))


def chi2_statistic(x: Array, sigma: float) -> float:
    """The summed squared deviation from the sample's mean, in units of sigma squared."""
    x = np.asarray(x, float)
    return float(np.sum((x - x.mean()) ** 2) / sigma**2)


def f_statistic(a: Array, b: Array) -> float:
    """The sample variance of a over that of b."""
    return float(np.asarray(a, float).var(ddof=1) / np.asarray(b, float).var(ddof=1))


def bootstrap_se_of_median(x: Array, picks: Array) -> float:
    """The standard deviation of the medians of the resamples, one to a row of indices."""
    resamples = np.asarray(x, float)[np.asarray(picks, int)]
    return float(np.median(resamples, axis=1).std(ddof=1))


def binomial_probabilities(n: int, p: float) -> Array:
    """The chances of 0, 1, ..., n successes."""
    return np.array([math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)])


def chance_median_exceeds(x: Array, level: float) -> float:
    """The chance that a resample of x, of odd size, has its median above the level."""
    x = np.asarray(x, float)
    above = binomial_probabilities(len(x), float(np.mean(x > level)))
    return float(above[len(x) // 2 + 1 :].sum())


def resampled_sum_probabilities(x: Array, size: int) -> Array:
    """The chances that `size` draws with replacement from whole numbers x >= 0 sum to 0, 1, ..."""
    one = np.bincount(np.asarray(x, int)) / len(x)
    total = np.ones(1)
    for _ in range(size):
        total = np.convolve(total, one)
    return total


def leave_one_out(statistic: Callable[[Array], float], x: Array) -> Array:
    """The statistic without each point in turn."""
    x = np.asarray(x, float)
    return np.array([statistic(np.delete(x, i)) for i in range(len(x))])


def jackknife_se(values: Array) -> float:
    """The standard error that n leave-one-out values imply."""
    return math.sqrt((len(values) - 1) * np.var(values))


def jackknife_se_of_std(x: Array) -> float:
    """The jackknife standard error of the sample standard deviation."""
    return jackknife_se(leave_one_out(lambda rest: rest.std(ddof=1), x))


@cache
def _subsets(total: int, size: int) -> Array:
    return np.array(list(combinations(range(total), size)))


def split_differences(a: Array, b: Array) -> Array:
    """The difference of means under every split of the pooled values, the observed split first."""
    pooled = np.concatenate([a, b], dtype=float)
    sums = pooled[_subsets(len(pooled), len(a))].sum(axis=1)
    return np.asarray(sums / len(a) - (pooled.sum() - sums) / len(b))


def exact_p_value(a: Array, b: Array) -> float:
    """The share of all splits whose absolute difference of means is at least the observed one."""
    gaps = np.abs(split_differences(a, b))
    # Rounding must not break a tie.
    slack = 1e-12 * max(np.abs(a).max(), np.abs(b).max())
    return float(np.mean(gaps >= gaps[0] - slack))
