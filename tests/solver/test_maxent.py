import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.linalg import null_space

from solutions.solver import maxent


def test_die_with_mean_four_and_a_half():
    p = maxent.maxent([[1, 2, 3, 4, 5, 6]], [4.5])
    assert p == approx([0.0544, 0.0788, 0.1142, 0.1654, 0.2398, 0.3475], abs=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_targets_are_met_and_no_allowed_move_gains_entropy(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, 3), rng.integers(4, 41)
    features = rng.normal(size=(m, n)) * 10 ** rng.uniform(-3, 3, (m, 1))
    other = rng.dirichlet(np.full(n, 0.3))
    p = maxent.maxent(features, features @ other)
    assert p.sum() == approx(1)
    assert features @ p == approx(features @ other)
    assert np.log(p) @ null_space(np.vstack([features, np.ones(n)])) == approx(0, abs=1e-7)
    assert stats.entropy(p) >= stats.entropy(other)


def test_impossible_target_is_refused():
    with pytest.raises(ValueError, match="strictly positive"):
        maxent.maxent([[1, 2, 3]], [4])


def test_large_multipliers_do_not_overflow():
    assert maxent.priced_distribution([[1000, 1001]], [-np.log(3)]) == approx([0.25, 0.75])


@pytest.mark.parametrize("width", [0.5, 0.1, 0.01])
def test_binning_shifts_the_entropy_by_the_log_of_the_width(width):
    density = stats.norm.pdf(np.arange(-100, 100, width), scale=2)
    assert maxent.binned_entropy(density, width) == approx(
        stats.norm(0, 2).entropy() - np.log(width)
    )


def test_variance_multiplier_is_the_slope_of_the_entropy():
    x, sigma = np.linspace(-15, 17, 200), 1.5
    lam = maxent.maxent_multipliers([x, (x - 1) ** 2], [1, sigma**2])
    above, below = (maxent.gaussian_entropy(np.sqrt(sigma**2 + h)) for h in (1e-5, -1e-5))
    assert lam == approx([0, maxent.variance_multiplier(sigma)], abs=1e-9)
    assert lam[1] == approx((above - below) / 2e-5)
    assert maxent.gaussian_entropy(sigma) == approx(stats.norm(0, sigma).entropy())


@pytest.mark.parametrize("x", [0.2, 1.0, 3.5])
def test_densities_match_scipy(x):
    assert maxent.gaussian_density(x, 1, 2) == approx(stats.norm.pdf(x, 1, 2))
    assert maxent.exponential_density(x, 2) == approx(stats.expon.pdf(x, scale=2))
    assert maxent.laplace_density(x, 1, 2) == approx(stats.laplace.pdf(x, 1, 2))


def test_counts_with_a_known_mean_are_geometric():
    p = maxent.maxent([np.arange(300)], [5.5])
    assert p[3:].sum() == approx(maxent.geometric_tail(5.5, 3))
