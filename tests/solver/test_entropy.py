"""Entropy, cross-entropy and KL divergence against known figures, SciPy and their own laws."""

import math

import numpy as np
import pytest
from scipy import stats

from solutions.solver.entropy import cross_entropy, entropy, kl_divergence

P, Q = (0.7, 0.2, 0.1), (0.2, 0.3, 0.5)


@pytest.fixture(params=range(10))
def pair(request):
    rng = np.random.default_rng(request.param)
    return rng.dirichlet(np.ones(rng.integers(2, 50)), size=2)


def test_the_worked_example():
    results = entropy(P), cross_entropy(P, Q), kl_divergence(P, Q), kl_divergence(Q, P)
    assert results == pytest.approx((1.157, 2.073, 0.916, 0.975), abs=5e-4)
    assert entropy([1 / 3] * 3) == pytest.approx(1.585, abs=5e-4)


@pytest.mark.parametrize(("rare", "ratio"), [(0.005, 2.96), (0.004, 3.10)])
def test_asymmetry_against_a_fair_coin(rare, ratio):
    fair, bent = (0.5, 0.5), (rare, 1 - rare)
    assert kl_divergence(fair, bent) / kl_divergence(bent, fair) == pytest.approx(ratio, abs=5e-3)


def test_impossible_outcomes_add_nothing():
    assert entropy([0, 1, 0]) == 0
    assert cross_entropy([1, 0, 0], [0.5, 0.5, 0]) == pytest.approx(1)
    assert kl_divergence([1, 0, 0], [0.5, 0.5, 0]) == pytest.approx(1)


@pytest.mark.parametrize("cost", [cross_entropy, kl_divergence])
def test_ruling_out_what_can_happen_costs_infinity(cost):
    assert cost([0.5, 0.5, 0], [1, 0, 0]) == math.inf


def test_agrees_with_scipy(pair):
    p, q = pair
    assert entropy(p) == pytest.approx(stats.entropy(p, base=2))
    assert kl_divergence(p, q) == pytest.approx(stats.entropy(p, q, base=2))


def test_cross_entropy_is_entropy_plus_a_positive_divergence(pair):
    p, q = pair
    assert cross_entropy(p, q) == pytest.approx(entropy(p) + kl_divergence(p, q))
    assert kl_divergence(p, q) > kl_divergence(p, p) == 0


def test_entropy_falls_short_of_uniform_by_the_divergence_from_it(pair):
    p, _ = pair
    uniform = np.full(len(p), 1 / len(p))
    assert math.log2(len(p)) - entropy(p) == pytest.approx(kl_divergence(p, uniform))
