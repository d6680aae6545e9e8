"""Distributions of greatest entropy, in nats, with L = S - sum of lam (average - target)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from solutions.solver.arrays import Array
from solutions.solver.entropy import entropy


def binned_entropy(density: ArrayLike, width: float) -> float:
    """The entropy of the bins' probabilities, given the density on each bin."""
    return entropy(np.asarray(density, float) * width) * math.log(2)


def priced_distribution(features: ArrayLike, multipliers: ArrayLike) -> Array:
    """The distribution proportional to exp(-multipliers @ features)."""
    bills = np.asarray(multipliers, float) @ np.asarray(features, float)
    weights: Array = np.exp(bills.min() - bills)
    return weights / float(weights.sum())


def maxent_multipliers(features: ArrayLike, targets: ArrayLike) -> Array:
    """The multipliers that meet the targets, by Newton's method on ln Z + lam . targets."""
    excess = np.asarray(features, float) - np.asarray(targets, float)[:, None]
    scale = np.abs(excess).max(axis=1)
    scale[scale == 0] = 1
    excess /= scale[:, None]
    lam = np.zeros(len(excess))
    for _ in range(500):
        p = priced_distribution(excess, lam)
        miss = excess @ p
        if np.abs(miss).max(initial=0) < 1e-12:
            return np.asarray(lam / scale)
        centred = excess - miss[:, None]
        step = np.linalg.lstsq((centred * p) @ centred.T, miss)[0]
        # The covariance is a safe guide to the curvature while no two log-weights part by over 1.
        lam += step / max(1, np.ptp(step @ excess))
    raise ValueError("No strictly positive distribution meets these targets.")


def maxent(features: ArrayLike, targets: ArrayLike) -> Array:
    """The distribution of greatest entropy with features @ p == targets."""
    return priced_distribution(features, maxent_multipliers(features, targets))


def variance_multiplier(sigma: float) -> float:
    """The multiplier of a constraint on the variance."""
    return 1 / (2 * sigma**2)


def gaussian_entropy(sigma: float) -> float:
    """The differential entropy of a Gaussian."""
    return math.log(2 * math.pi * math.e * sigma**2) / 2


def gaussian_density(x: float, mu: float, sigma: float) -> float:
    """The density of greatest entropy on the line with a given mean and standard deviation."""
    lam = variance_multiplier(sigma)
    return math.sqrt(lam / math.pi) * math.exp(-lam * (x - mu) ** 2)


def exponential_density(x: float, mu: float) -> float:
    """The density of greatest entropy on x >= 0 with mean mu."""
    return math.exp(-x / mu) / mu


def laplace_density(x: float, mu: float, b: float) -> float:
    """The density of greatest entropy on the line whose mean distance from mu is b."""
    return exponential_density(abs(x - mu), b) / 2


def geometric_tail(mean: float, k: int) -> float:
    """P(count >= k) under the distribution of greatest entropy on 0, 1, 2, ... with that mean."""
    return (mean / (1 + mean)) ** k
