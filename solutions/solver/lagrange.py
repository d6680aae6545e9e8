"""Optima under one constraint g = c, with the Lagrangian L = f - lam (g - c)."""

import numpy as np
from numpy.typing import ArrayLike

from solutions.solver.arrays import Array


def split_gradient(grad_f: ArrayLike, grad_g: ArrayLike) -> tuple[float, Array]:
    """(lam, along) with grad_f = lam grad_g + along, and along perpendicular to grad_g."""
    uphill, normal = np.asarray(grad_f, float), np.asarray(grad_g, float)
    lam = float(uphill @ normal / (normal @ normal))
    return lam, uphill - lam * normal


def largest_rectangle(c: float, x_cost: float = 1, y_cost: float = 1) -> tuple[float, float, float]:
    """(x, y, lam) that maximise xy subject to x_cost x + y_cost y = c."""
    lam = c / (2 * x_cost * y_cost)
    return lam * y_cost, lam * x_cost, lam


def largest_area(c: float, x_cost: float = 1, y_cost: float = 1) -> float:
    """The area of the largest rectangle."""
    x, y, _ = largest_rectangle(c, x_cost, y_cost)
    return x * y


def least_norm(a: ArrayLike, c: float) -> tuple[Array, float]:
    """(x, lam) that minimise x.x subject to a.x = c."""
    normal = np.asarray(a, float)
    lam = float(2 * c / (normal @ normal))
    return lam * normal / 2, lam


def harvest(w: ArrayLike, x: ArrayLike) -> float:
    """The crop from fields of fertility w that get x units of water."""
    return float(np.asarray(w, float) @ np.sqrt(np.asarray(x, float)))


def water_bought(w: ArrayLike, lam: float) -> Array:
    """The x that maximises the harvest less a charge of lam for each unit of water."""
    root: Array = np.asarray(w, float) / (2 * lam)
    return root**2


def best_lagrangian(w: ArrayLike, c: float, lam: float) -> float:
    """The greatest value over x of the harvest less lam (sum(x) - c)."""
    x = water_bought(w, lam)
    return harvest(w, x) - float(lam * (x.sum() - c))


def clearing_price(w: ArrayLike, c: float) -> float:
    """The price at which the water bought comes to c."""
    return float(np.linalg.norm(np.asarray(w, float)) / (2 * np.sqrt(c)))
