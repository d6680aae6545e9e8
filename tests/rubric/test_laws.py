import numpy as np
import pytest
from scipy import stats

from autograder.rubric import Answer, Law
from autograder.rubric.laws import TAIL


def share_of_heads(n, p):
    return Law(np.arange(n + 1) / n, stats.binom.pmf(np.arange(n + 1), n, p))


def credit(simulate):
    rng = np.random.default_rng(0)
    answer = Answer(rng)
    answer.draws_from(share_of_heads, on={"coins": [(50, 0.3), (400, 0.02)]})
    (check,) = answer.checks
    (group,) = check.groups
    results = [simulate(*case.arguments, rng) for case in group.cases for _ in range(group.repeats)]
    return check.mark([results]).credit


@pytest.mark.parametrize(
    ("simulate", "earned"),
    [
        (lambda n, p, rng: rng.binomial(n, p) / n, 1),
        (lambda n, p, rng: np.mean(rng.random(n) < p), 1),
        (lambda n, p, rng: p, 0),
        (lambda n, p, rng: p + rng.normal(0, 1e-4), 0),
        (lambda n, p, rng: rng.binomial(20 * n, p) / (20 * n), 0),
        (lambda n, p, rng: rng.binomial(n // 5, p) / (n // 5), 0),
        (lambda n, p, rng: rng.binomial(n, 1.3 * p) / n, 0),
        (lambda n, p, rng: np.nan, 0),
    ],
)
def test_mean_and_spread_must_both_fit(simulate, earned):
    assert credit(simulate) == earned


@pytest.mark.parametrize("p", [0.001, 0.05, 0.5, 0.97])
@pytest.mark.parametrize("repeats", [10, 100, 1000])
def test_the_exact_chance_of_rejecting_a_right_answer_is_within_the_bound(p, repeats):
    """For a coin, every outcome can be tried."""
    law, tosses = Law([0, 1], [1 - p, p]), np.arange(repeats)
    rejected = [k for k in range(repeats + 1) if not law.fits((tosses < k).astype(float))]
    assert stats.binom.pmf(rejected, repeats, p).sum() <= 5 * TAIL
    assert rejected or repeats == 10
