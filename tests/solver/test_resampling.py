"""Sampling statistics and exact resampling laws against SciPy and brute force."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from solutions.solver import resampling


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


def test_the_t_statistic_agrees_with_scipy(rng):
    x = rng.normal(size=7)
    assert resampling.t_statistic(x, 0.4) == pytest.approx(stats.ttest_1samp(x, 0.4).statistic)


def test_f_is_a_ratio_of_chi_squareds_per_degree_of_freedom(rng):
    a, b = rng.normal(size=5), rng.normal(size=9)
    ratio = (resampling.chi2_statistic(a, 3) / 4) / (resampling.chi2_statistic(b, 3) / 8)
    assert resampling.f_statistic(a, b) == pytest.approx(ratio)


def test_gaussian_samples_give_chi_squared_with_one_degree_lost(rng):
    values = [resampling.chi2_statistic(x, 2) for x in rng.normal(7, 2, (1000, 4))]
    assert stats.kstest(values, stats.chi2(3).cdf).pvalue > 1e-3


def test_the_bootstrap_standard_error_of_a_small_example():
    picks = [[0, 0, 1], [1, 2, 0], [2, 2, 2]]
    assert resampling.bootstrap_se_of_median([1, 4, 7], picks) == 3


def test_bootstrap_laws_match_a_list_of_every_resample(rng):
    x = rng.integers(0, 9, 5)
    resamples = np.array(list(product(x, repeat=5)))
    share = np.mean(np.median(resamples, axis=1) > 4)
    assert resampling.chance_median_exceeds(x, 4) == pytest.approx(share)
    sums = np.bincount(resamples.sum(axis=1)) / len(resamples)
    assert_allclose(resampling.resampled_sum_probabilities(x, 5), sums)


@pytest.mark.parametrize("p", [0, 0.3, 1])
def test_binomial_probabilities_agree_with_scipy(p):
    assert_allclose(resampling.binomial_probabilities(90, p), stats.binom.pmf(range(91), 90, p))


def test_the_jackknife_of_a_mean_is_the_usual_standard_error(rng):
    x = rng.exponential(size=8)
    means = resampling.leave_one_out(np.mean, x)
    assert resampling.jackknife_se(means) == pytest.approx(stats.sem(x))


def test_the_jackknife_of_a_standard_deviation_by_hand():
    # The leave-one-out values are 0 once and sqrt(3) three times.
    assert resampling.jackknife_se_of_std([0, 0, 0, 3]) == pytest.approx(0.75 * np.sqrt(3))


def test_the_exact_p_value_agrees_with_scipy_even_with_inexact_ties(rng):
    def gap(a, b, axis):
        return np.abs(a.mean(axis) - b.mean(axis))

    a, b = rng.integers(0, 9, 3), rng.integers(0, 9, 6)
    test = stats.permutation_test((a, b), gap, alternative="greater", n_resamples=np.inf)
    assert resampling.exact_p_value(a / 10, b / 10) == pytest.approx(test.pvalue)
