"""Information gain against known figures, scikit-learn and its own laws."""

import math

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from solutions.solver import splits
from solutions.solver.entropy import entropy, kl_divergence


@pytest.fixture(params=range(10))
def node(request):
    """An unsorted feature with ties, and up to four labels that depend on it."""
    rng = np.random.default_rng(request.param)
    y = rng.integers(rng.integers(2, 5), size=rng.integers(20, 300))
    return np.round(rng.normal(y, 1.5), 1), y


def shares(y):
    return np.bincount(y, minlength=4) / len(y)


def test_the_worked_example():
    y = np.repeat([1, 0, 1, 0], [27, 8, 3, 62])
    left = np.arange(100) < 35
    entropies = [splits.label_entropy(labels) for labels in (y, y[left], y[~left])]
    assert entropies == pytest.approx([0.881, 0.776, 0.270], abs=5e-4)
    assert splits.information_gain(y, left) == pytest.approx(0.434, abs=5e-4)


def test_nothing_has_no_entropy():
    assert splits.label_entropy([]) == 0


@pytest.mark.parametrize("side", [True, False])
def test_an_empty_side_gains_nothing(side):
    assert splits.information_gain([0, 2, 2], [side] * 3) == pytest.approx(0)


def test_a_value_equal_to_the_threshold_goes_right():
    assert splits.gain_curve([2, 1], [0, 1], [2, 1, 3]) == pytest.approx([1, 0, 0])


def test_label_entropy_is_the_entropy_of_the_shares(node):
    _, y = node
    assert splits.label_entropy(y) == pytest.approx(entropy(shares(y)))


def test_gain_is_mutual_information(node):
    x, y = node
    expected = [mutual_info_score(y, x < s) / math.log(2) for s in x[:3]]
    assert splits.gain_curve(x, y, x[:3]) == pytest.approx(expected, abs=1e-12)


def test_gain_is_the_mean_divergence_of_the_sides_from_the_node(node):
    x, y = node
    left = x < np.median(x)
    terms = [side.mean() * kl_divergence(shares(y[side]), shares(y)) for side in (left, ~left)]
    assert splits.information_gain(y, left) == pytest.approx(sum(terms))


def test_the_best_threshold_gains_as_much_as_a_tree(node):
    x, y = node
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(x[:, None], y)
    ours, theirs = splits.gain_curve(x, y, [splits.best_threshold(x, y), stump.tree_.threshold[0]])
    assert ours == pytest.approx(theirs)
