import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB

from solutions.solver import bayes


def test_one_in_a_thousand():
    assert bayes.positive_predictive_value(0.001, 0.99, 0.99) == pytest.approx(0.0902, abs=5e-5)


@pytest.mark.parametrize(
    ("share_cold", "expected"), [(0.9, 0.023), (0.7, 0.083), (0.5, 0.174), (0.2, 0.457)]
)
def test_false_colds_follow_the_workload(share_cold, expected):
    assert bayes.false_cold_share(share_cold) == pytest.approx(expected, abs=5e-4)


def test_false_colds_at_the_extremes():
    assert (bayes.false_cold_share(0), bayes.false_cold_share(1)) == (1, 0)


def test_posterior_agrees_with_naive_bayes():
    rng = np.random.default_rng(0)
    model = BernoulliNB().fit(rng.integers(2, size=(200, 1)), rng.integers(4, size=200))
    prior, likelihood = np.exp(model.class_log_prior_), np.exp(model.feature_log_prob_[:, 0])
    assert bayes.posterior(prior, likelihood) == pytest.approx(model.predict_proba([[1]])[0])


def test_a_zero_in_either_vector_rules_a_hypothesis_out():
    assert bayes.posterior([0, 0.5, 0.5], [1, 0, 0.1]).tolist() == [0, 0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_two_updates_equal_one_update_on_both(seed):
    rng = np.random.default_rng(seed)
    prior, (first, second) = rng.dirichlet(np.ones(6)), rng.random((2, 6))
    stepwise = bayes.posterior(bayes.posterior(prior, first), second)
    assert stepwise == pytest.approx(bayes.posterior(prior, first * second))


@pytest.mark.parametrize("seed", range(10))
def test_a_test_is_the_case_of_two_hypotheses(seed):
    p, s, c = np.random.default_rng(seed).random(3)
    affected, healthy = bayes.posterior([p, 1 - p], [s, 1 - c])
    assert bayes.chance_of_positive(p, s, c) == pytest.approx(
        bayes.evidence([p, 1 - p], [s, 1 - c])
    )
    assert bayes.positive_predictive_value(p, s, c) == pytest.approx(affected)
    assert bayes.posterior_odds(p, s, c) == pytest.approx(affected / healthy)
    assert bayes.posterior_odds(bayes.break_even_prevalence(s, c), s, c) == pytest.approx(1)
