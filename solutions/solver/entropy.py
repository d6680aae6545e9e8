"""Entropy and its relatives, in bits."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, rel_entr, xlogy


def entropy(p: ArrayLike) -> float:
    """The mean surprise of an outcome drawn from p. Impossible outcomes add nothing."""
    return float(entr(np.asarray(p, float)).sum()) / math.log(2)


def cross_entropy(p: ArrayLike, q: ArrayLike) -> float:
    """The mean surprise under q of an outcome drawn from p: infinite where q = 0 < p."""
    return float(-xlogy(np.asarray(p, float), np.asarray(q, float)).sum()) / math.log(2)


def kl_divergence(p: ArrayLike, q: ArrayLike) -> float:
    """KL(p || q), the extra surprise of believing q when p is true: infinite where q = 0 < p."""
    return float(rel_entr(np.asarray(p, float), np.asarray(q, float)).sum()) / math.log(2)
