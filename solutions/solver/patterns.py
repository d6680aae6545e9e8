"""Three summaries that minimise squared error: EOFs, k-means and Fourier series."""

import numpy as np

from solutions.solver.arrays import Array


def covariance(data: Array) -> Array:
    """The covariance matrix of the columns, with n - 1."""
    data = np.asarray(data, float)
    anomalies = data - data.mean(axis=0)
    return np.asarray(anomalies.T @ anomalies / (len(data) - 1))


def variance_along(data: Array, direction: Array) -> float:
    """The variance of the rows' amplitudes along a direction of any length."""
    direction = np.asarray(direction, float)
    return float(direction @ covariance(data) @ direction / (direction @ direction))


def leading_eigenpair(matrix: Array) -> tuple[Array, float]:
    """The greatest eigenvalue of a symmetric matrix, after its unit eigenvector."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors[:, -1], float(values[-1])


def leading_eof(data: Array) -> tuple[Array, float]:
    """The unit pattern that explains most variance, and that variance."""
    return leading_eigenpair(covariance(data))


def centroids(points: Array, labels: Array) -> Array:
    """The mean of each cluster, for labels 0..k-1 that all occur."""
    points, labels = np.asarray(points, float), np.asarray(labels, int)
    return np.array([points[labels == j].mean(axis=0) for j in range(labels.max() + 1)])


def within_cluster_ss(points: Array, labels: Array) -> float:
    """The summed squared distance of the points from the means of their clusters."""
    points = np.asarray(points, float)
    # Renumbering lets a caller leave a cluster empty.
    labels = np.unique(np.asarray(labels), return_inverse=True)[1]
    return float(np.sum((points - centroids(points, labels)[labels]) ** 2))


def squared_distances(points: Array, centres: Array) -> Array:
    """One row for each point and one column for each centre."""
    gaps = np.asarray(points, float)[:, None] - np.asarray(centres, float)
    return np.asarray(np.sum(gaps**2, axis=2))


def lloyd_path(points: Array, start: Array) -> list[Array]:
    """The centres at the start and after each round that moves them. Empty clusters stay put."""
    points, path = np.asarray(points, float), [np.asarray(start, float)]
    while True:
        labels = squared_distances(points, path[-1]).argmin(axis=1)
        moved = path[-1].copy()
        for j in np.unique(labels):
            moved[j] = points[labels == j].mean(axis=0)
        if np.array_equal(moved, path[-1], equal_nan=True):
            return path
        path.append(moved)


def k_means(points: Array, start: Array) -> Array:
    """The centres at which Lloyd's algorithm comes to rest."""
    return lloyd_path(points, start)[-1]


def fourier_basis(n: int, harmonics: int) -> Array:
    """Orthonormal columns: the constant, then the cosine and sine of each harmonic below n/2."""
    angles = 2 * np.pi * np.arange(n) / n
    waves = [wave(k * angles) for k in range(1, int(harmonics) + 1) for wave in (np.cos, np.sin)]
    basis = np.column_stack([np.ones_like(angles), *waves])
    return np.asarray(basis / np.linalg.norm(basis, axis=0))


def fourier_coefficients(y: Array, harmonics: int) -> Array:
    """The least-squares weights of y on the Fourier basis, which are its projections."""
    y = np.asarray(y, float)
    return np.asarray(y @ fourier_basis(len(y), harmonics))
