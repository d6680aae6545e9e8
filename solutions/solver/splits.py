"""Information gain, in bits, and the threshold that makes it greatest."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from solutions.solver.arrays import Array


def count_entropy(counts: ArrayLike) -> Array:
    """The entropy of each tally along the last axis. An empty tally has none."""
    counts = np.asarray(counts, float)
    totals = counts.sum(axis=-1, keepdims=True)
    shares = counts / np.where(totals > 0, totals, 1)
    return np.asarray(entr(shares).sum(axis=-1) / math.log(2))


def count_gain(left: ArrayLike, right: ArrayLike) -> Array:
    """The gain of each split, from the tallies of labels on its two sides."""
    left, right = np.asarray(left, float), np.asarray(right, float)
    n_left, n_right = left.sum(axis=-1), right.sum(axis=-1)
    remaining = (n_left * count_entropy(left) + n_right * count_entropy(right)) / (n_left + n_right)
    return np.asarray(count_entropy(left + right) - remaining)


def tallies(y: ArrayLike, masks: ArrayLike) -> tuple[Array, Array]:
    """How often each label occurs inside and outside each mask."""
    y = np.asarray(y)
    one_hot = (y[:, None] == np.unique(y)).astype(float)
    inside = np.asarray(masks, bool) @ one_hot
    return inside, one_hot.sum(axis=0) - inside


def label_entropy(y: ArrayLike) -> float:
    """The entropy of a label picked at random from y, or 0 if there are none."""
    return float(count_entropy(np.unique(np.asarray(y), return_counts=True)[1]))


def information_gain(y: ArrayLike, left: ArrayLike) -> float:
    """The entropy of the labels, less what remains on average once the side is known."""
    return float(count_gain(*tallies(y, left)))


def gain_curve(x: ArrayLike, y: ArrayLike, thresholds: ArrayLike) -> Array:
    """The gain of x < s for each threshold s, in the order given."""
    masks = np.asarray(x, float) < np.asarray(thresholds, float)[:, None]
    return count_gain(*tallies(y, masks))


def midpoints(x: ArrayLike) -> Array:
    """One threshold for each way of cutting x in two."""
    values = np.unique(np.asarray(x, float))
    return np.asarray((values[:-1] + values[1:]) / 2)


def best_threshold(x: ArrayLike, y: ArrayLike) -> float:
    """A threshold of greatest gain. There must be two distinct values in x."""
    candidates = midpoints(x)
    return float(candidates[gain_curve(x, y, candidates).argmax()])
