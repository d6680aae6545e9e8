"""Bernoulli, Poisson, Gaussian and Laplace likelihoods in nats, and what maximises them."""

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from solutions.solver.arrays import Array
from solutions.solver.regression import least_squares, residuals


def label_log_probability(y: Array | float, p: Array | float) -> Array:
    """The log of the probability of each 0/1 label, where p is the probability of a 1."""
    y, p = np.asarray(y, float), np.asarray(p, float)
    return np.asarray(xlogy(y, p) + xlog1py(1 - y, -p))


def bernoulli_log_likelihood(p: float, x: Array) -> float:
    """The log of the probability of this very sequence of 0s and 1s."""
    return float(np.sum(label_log_probability(x, p)))


def bernoulli_mle(x: Array) -> float:
    """The most likely probability of a 1."""
    return float(np.mean(np.asarray(x, float)))


def log_loss(y: Array, p: Array) -> float:
    """The mean binary cross-entropy."""
    return -float(np.mean(label_log_probability(y, p)))


def poisson_nll(lam: float, counts: Array) -> float:
    """The full negative log-likelihood of a rate."""
    counts = np.asarray(counts, float)
    return float(np.sum(lam - xlogy(counts, lam) + gammaln(counts + 1)))


def poisson_advantage(n: float, total: float, lam: float) -> float:
    """How far the greatest log-likelihood of n counts with this total exceeds that of lam."""
    return float(xlogy(total, total / (n * lam)) - total + n * lam)


def gaussian_mle(X: Array, y: Array) -> tuple[Array, float]:
    """The most likely weights and standard deviation of the noise."""
    w = least_squares(X, y)
    return w, float(np.sqrt(np.mean(residuals(w, X, y) ** 2)))


def laplace_nll(w: Array, b: float, X: Array, y: Array) -> float:
    """The full negative log-likelihood of the weights and the noise scale."""
    return float(np.sum(np.log(2 * b) + np.abs(residuals(w, X, y)) / b))


def l1_interval(x: Array) -> tuple[float, float]:
    """The least and the greatest point with the least summed absolute distance to x."""
    ordered = np.sort(np.asarray(x, float))
    return float(ordered[(len(ordered) - 1) // 2]), float(ordered[len(ordered) // 2])


def l1_centre(x: Array) -> float:
    """The middle of that interval: the median."""
    return sum(l1_interval(x)) / 2
