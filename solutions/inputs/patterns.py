"""Well-posed random inputs for the rubrics of `patterns`."""

from collections.abc import Callable

import numpy as np

from autograder.rubric import Cases, Generator
from solutions.solver import patterns as solver
from solutions.solver.arrays import Array


def table(rng: Generator, n: int, d: int) -> Array:
    """Correlated columns with means far from zero and a well separated leading eigenvalue."""
    while True:
        data = rng.normal(size=(n, d)) + 2 * np.outer(rng.normal(size=n), rng.normal(size=d))
        *_, second, first = np.linalg.eigvalsh(solver.covariance(data))
        # Iterative methods tend to start from equal weights, and stall if that is far off.
        overlap = abs(solver.leading_eof(data)[0].sum()) / np.sqrt(d)
        if first > 2.5 * second and overlap > 0.4:
            means = rng.uniform(5, 20, d) * rng.choice([-1, 1], d)
            return np.asarray(data * np.sqrt(rng.uniform(3, 45) / first) + means)


def tables(rng: Generator) -> Cases:
    # With the lesser variance first, np.linalg.eig puts the lesser eigenvalue first too.
    pair = table(rng, 12, 2)
    # Beyond a few columns, optimisers that use no gradient stop short of the tolerance.
    shapes = [(5, 3), (20, 2), (int(rng.integers(25, 60)), 3), (140, 4)]
    return [(pair[:, np.argsort(pair.var(axis=0))],), *((table(rng, *s),) for s in shapes)]


def directions(rng: Generator) -> Cases:
    return [
        (data, rng.normal(size=data.shape[1]) * scale)
        for (data,), scale in zip(tables(rng), (0.1, 1, 30, 0.5, 4), strict=True)
    ]


def plane(rng: Generator) -> dict[str, Array]:
    return {
        **{name: rng.uniform(2, 6, 12) for name in ("c11", "c22")},
        **{name: rng.uniform(-2, 2, 12) for name in ("c12", "e1", "e2", "lam")},
    }


def cluster_sums(rng: Generator) -> dict[str, Array]:
    s1, n = rng.uniform(-9, 9, 12), rng.integers(2, 20, 12)
    return {"n": n, "s1": s1, "s2": s1**2 / n + rng.uniform(1, 9, 12)}


def clustered(rng: Generator, sizes: list[int], d: int) -> tuple[Array, Array]:
    labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
    points = rng.normal(0, 2, (len(sizes), d))[labels] + rng.normal(size=(len(labels), d))
    return (points + rng.uniform(-5, 5, d)) * 10 ** rng.uniform(-0.5, 1.5), labels


def lloyd_problem(rng: Generator, sizes: list[int], d: int) -> tuple[Array, Array]:
    """A start from which several clear rounds follow, with no near tie and no empty cluster."""
    while True:
        x, _ = clustered(rng, sizes, d)
        start, scale = rng.choice(x, len(sizes), replace=False), x.var(axis=0).sum()
        path = np.array(solver.lloyd_path(x, start))
        # A tiny move would stop a library's run early, at its default tolerance.
        moves = np.sum(np.diff(path, axis=0) ** 2, axis=(1, 2))
        if not 3 <= len(moves) <= 8 or moves.min() < 1e-3 * scale:
            continue
        distances = np.array([solver.squared_distances(x, centres) for centres in path])
        clear = np.diff(np.sort(distances)[..., :2]).min() > 1e-4 * scale
        full = all(len(set(labels)) == len(sizes) for labels in distances.argmin(axis=2))
        if clear and full:
            return x, start


def altered_lloyd(
    x: Array,
    centres: Array,
    rounds: int = 20,
    norm: int = 2,
    middle: Callable[..., Array] = np.mean,
) -> Array:
    """Lloyd's algorithm with one of its choices changed."""
    for _ in range(rounds):
        labels = np.linalg.norm(x[:, None] - centres, norm, axis=2).argmin(axis=1)
        before = centres
        centres = np.array([middle(x[labels == j], axis=0) for j in range(len(centres))])
        if np.array_equal(before, centres):
            break
    return centres


def lloyd_problems(rng: Generator) -> Cases:
    """Problems of several shapes, one of which depends on the choice of distance."""
    shapes = [([6, 9], 2), ([9, 7, 8], 1), ([10, 8, 12], 3)]
    cases = [lloyd_problem(rng, *shape) for shape in shapes]
    while True:
        x, start = lloyd_problem(rng, [12, 20, 8, 20], 4)
        if not np.allclose(altered_lloyd(x, start, norm=1), solver.k_means(x, start), rtol=1e-3):
            return [*cases, (x, start)]


def series(rng: Generator, n: int, harmonics: int) -> tuple[Array, int]:
    return (rng.normal(size=n) + rng.uniform(1, 5)) * 10 ** rng.uniform(-1, 2), harmonics


def lengths(rng: Generator) -> list[tuple[int, int]]:
    odd, even = 2 * int(rng.integers(3, 20)) + 1, 2 * int(rng.integers(4, 33))
    return [(odd, 1), (even, 3), (odd, odd // 2), (int(rng.integers(30, 65)), 6)]


def projections(rng: Generator, *names: str) -> dict[str, Array]:
    return {"total": rng.uniform(20, 40, 12)} | {name: rng.uniform(-3, 3, 12) for name in names}
