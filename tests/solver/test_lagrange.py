import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize, minimize_scalar

from solutions.solver import lagrange


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def slope(function, at):
    return (function(at + 1e-5) - function(at - 1e-5)) / 2e-5


def test_ten_metres_of_fence():
    assert lagrange.largest_rectangle(10) == (5, 5, 5)
    assert lagrange.largest_area(10) == 25


def test_rectangle_matches_a_search_along_the_constraint(rng):
    c, a, b = rng.uniform(1, 9, 3)
    x, y, lam = lagrange.largest_rectangle(c, a, b)
    assert x == approx(minimize_scalar(lambda x: -x * (c - a * x) / b).x)
    assert a * x + b * y == approx(c)
    assert lam == approx(slope(lambda c: lagrange.largest_area(c, a, b), c))


def test_split_is_orthogonal_and_adds_up(rng):
    grad_f, grad_g = rng.normal(size=(2, 5))
    lam, along = lagrange.split_gradient(list(grad_f), list(grad_g))
    assert along @ grad_g == approx(0)
    assert lam * grad_g + along == approx(grad_f)


def test_least_norm_is_the_pseudoinverse_solution(rng):
    a, c = rng.normal(size=rng.integers(1, 9)), rng.normal()
    x, lam = lagrange.least_norm(a, c)
    assert x == approx(np.linalg.pinv(a[None]) @ [c])
    assert lam == approx(slope(lambda c: np.sum(lagrange.least_norm(a, c)[0] ** 2), c))


def test_water_bought_maximises_the_lagrangian(rng):
    w, c, lam = rng.uniform(1, 4, 3), 5, rng.uniform(0.5, 2)
    found = minimize(lambda root: lam * (root @ root - c) - w @ root, np.ones(3))
    assert lagrange.water_bought(w, lam) == approx(found.x**2, abs=1e-3)
    assert lagrange.best_lagrangian(w, c, lam) == approx(-found.fun)


def test_clearing_price_is_the_saddle(rng):
    w, c = rng.uniform(1, 4, 4), rng.uniform(1, 20)
    price = lagrange.clearing_price(w, c)
    x = lagrange.water_bought(w, price)
    lowest = minimize_scalar(lambda lam: lagrange.best_lagrangian(w, c, lam), bounds=(0.01, 20))
    assert x.sum() == approx(c)
    assert (lowest.x, lowest.fun) == approx((price, lagrange.harvest(w, x)), abs=1e-4)
    assert lagrange.water_bought(w, 0.9 * price).sum() > c
    assert lagrange.water_bought(w, 1.1 * price).sum() < c
