"""Revising a prior at least cost, and priors as penalties on a fit. Everything is in nats."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from solutions.solver.arrays import Array
from solutions.solver.bayes import posterior
from solutions.solver.entropy import kl_divergence

MOST_SWEEPS = 100_000


def revision_cost(belief: ArrayLike, prior: ArrayLike) -> float:
    """The relative entropy of a belief from the prior."""
    return kl_divergence(np.asarray(belief, float), np.asarray(prior, float)) * math.log(2)


def tempered_posterior(prior: ArrayLike, log_likelihood: ArrayLike, beta: float) -> Array:
    """The posterior when the likelihood is raised to the power `beta`."""
    exponent = beta * np.asarray(log_likelihood, float)
    return posterior(prior, np.exp(exponent - exponent.max()))


def log_evidence(prior: ArrayLike, log_likelihood: ArrayLike) -> float:
    """The log of the probability of the data."""
    return float(logsumexp(np.asarray(log_likelihood, float), b=np.asarray(prior, float)))


def ridge(X: ArrayLike, y: ArrayLike, penalty: float) -> Array:
    """The weights that minimise RSS + penalty * sum(w ** 2)."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)


def ridge_map(X: ArrayLike, y: ArrayLike, sigma: float, tau: float) -> Array:
    """The most probable weights under Gaussian noise and a Gaussian prior."""
    return ridge(X, y, (sigma / tau) ** 2)


def soft_threshold(value: float, threshold: float) -> float:
    """The value moved towards zero by the threshold, stopping at zero."""
    return value - max(-threshold, min(value, threshold))


def lasso(X: ArrayLike, y: ArrayLike, penalty: float) -> Array:
    """The weights that minimise RSS / 2 + penalty * sum(abs(w)), by coordinate descent."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    gram, overlap = X.T @ X, X.T @ y
    w = np.zeros(X.shape[1])
    columns = np.flatnonzero(gram.diagonal())  # an empty column keeps its weight of zero
    for _ in range(MOST_SWEEPS):
        before = w.copy()
        for j in columns:
            pull = overlap[j] - gram[j] @ w + gram[j, j] * w[j]
            w[j] = soft_threshold(pull, penalty) / gram[j, j]
        if np.abs(w - before).max() <= 1e-10 * np.abs(w).max():
            return w
    raise ArithmeticError("coordinate descent did not settle")


def lasso_map(X: ArrayLike, y: ArrayLike, sigma: float, b: float) -> Array:
    """The most probable weights under Gaussian noise and a Laplace prior."""
    return lasso(X, y, sigma**2 / b)


def lasso_objective(w: Array, X: Array, y: Array, sigma: float, b: float) -> float:
    """The negative log posterior that `lasso_map` minimises, without its constant."""
    residuals = y - X @ w
    return float(residuals @ residuals / (2 * sigma**2) + np.abs(w).sum() / b)
