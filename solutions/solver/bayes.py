"""Bayes' theorem for a finite set of hypotheses, and for a test with two outcomes."""

import numpy as np
from numpy.typing import ArrayLike

from solutions.solver.arrays import Array

SAYS_COLD_IF_COLD = 0.95
SAYS_COLD_IF_HOT = 0.20


def evidence(prior: ArrayLike, likelihood: ArrayLike) -> float:
    """The probability of the data, over all the hypotheses."""
    return float(np.asarray(prior, float) @ np.asarray(likelihood, float))


def posterior(prior: ArrayLike, likelihood: ArrayLike) -> Array:
    """The probability of each hypothesis given the data."""
    joint = np.asarray(prior, float) * np.asarray(likelihood, float)
    return np.asarray(joint / joint.sum())


def chance_of_positive(prevalence: float, sensitivity: float, specificity: float) -> float:
    """The probability that a person taken at random tests positive."""
    return prevalence * sensitivity + (1 - prevalence) * (1 - specificity)


def positive_predictive_value(prevalence: float, sensitivity: float, specificity: float) -> float:
    """The probability of being affected given a positive test."""
    return prevalence * sensitivity / chance_of_positive(prevalence, sensitivity, specificity)


def posterior_odds(prevalence: float, sensitivity: float, specificity: float) -> float:
    """The odds of being affected given a positive test."""
    return prevalence / (1 - prevalence) * sensitivity / (1 - specificity)


def break_even_prevalence(sensitivity: float, specificity: float) -> float:
    """The prevalence at which a positive test is right half the time."""
    return (1 - specificity) / (sensitivity + 1 - specificity)


def false_cold_share(share_cold: float) -> float:
    """The probability that a region is hot, given that the detector calls it cold."""
    _, hot = posterior([share_cold, 1 - share_cold], [SAYS_COLD_IF_COLD, SAYS_COLD_IF_HOT])
    return float(hot)
