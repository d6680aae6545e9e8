"""Rubrics for `patterns`: EOFs, k-means and Fourier coefficients."""

import math
from collections.abc import Callable

import numpy as np

from autograder.rubric import Answer, Generator, Mistake, question
from solutions.inputs import patterns as inputs
from solutions.solver import patterns as solver
from solutions.solver.arrays import Array

Eof = tuple[Array, float]


@question
def variance_along(answer: Answer, rng: Generator) -> None:
    """The variance of the amplitudes along a direction."""
    right = solver.variance_along
    answer.agrees_with(
        right,
        on={"tables and directions": inputs.directions(rng)},
        mistakes={
            "Your result grows with the direction's length. Make it a unit vector first.": (
                lambda x, e: right(x, e) * (e @ e)
            ),
            "You divided by n. A sample variance divides by n - 1.": (
                lambda x, e: right(x, e) * (1 - 1 / len(x))
            ),
            "The column means are still in the data. Remove them before squaring.": (
                lambda x, e: np.sum((x @ e) ** 2) / (e @ e) / (len(x) - 1)
            ),
            "That is the standard deviation, not the variance.": lambda x, e: right(x, e) ** 0.5,
        },
    )


@question
def eof_lagrangian(answer: Answer, rng: Generator) -> None:
    """The Lagrangian for the leading EOF of two columns."""

    def lagrangian(cross: int = 2, sign: int = 1, level: int = 1) -> Callable[..., float]:
        return lambda c11, c22, c12, e1, e2, lam: (
            (c11 * e1**2 + cross * c12 * e1 * e2 + c22 * e2**2)
            - sign * lam * (e1**2 + e2**2 - level)
        )

    answer.is_expression(
        lagrangian(),
        at=inputs.plane(rng),
        mistakes={
            "The covariance c12 sits in the matrix twice. Count both.": lagrangian(cross=1),
            "Check the multiplier's sign: the convention is f - lam (g - c).": lagrangian(sign=-1),
            "The constraint's level is missing: lam multiplies g - c.": lagrangian(level=0),
        },
    )


@question
def eof_slope(answer: Answer, rng: Generator) -> None:
    """The Lagrangian's derivative with respect to e1."""

    def slope(own: int = 2, cross: int = 2, price: int = 2) -> Callable[..., float]:
        return lambda c11, c22, c12, e1, e2, lam: (own * c11 - price * lam) * e1 + cross * c12 * e2

    answer.is_expression(
        slope(),
        at=inputs.plane(rng),
        mistakes={
            "Give the derivative itself, before cancelling a common factor.": slope(1, 1, 1),
            "Look again at the cross term: c12 sits in the matrix twice.": slope(cross=1),
            "The constraint depends on e1 too. Differentiate that term as well.": slope(price=0),
            "Check the sign of the multiplier's term.": slope(price=-2),
        },
    )


@question
def best_variance(answer: Answer, rng: Generator) -> None:
    """The greatest e.Ce when e.e = c."""
    answer.is_expression(
        lambda lam, c: lam * c,
        at={"lam": rng.uniform(0.2, 9, 12), "c": rng.uniform(0.2, 9, 12)},
        mistakes={
            "That holds only when c is 1. Keep e.e general.": lambda lam, c: lam,
            "c is the squared length of e, not its length.": lambda lam, c: lam * c**2,
        },
    )


@question
def own_variance(answer: Answer, rng: Generator) -> None:
    """The leading eigenvalue of the student's own covariance matrix."""

    def root(a: int, b: int, c: int, sign: int = 1) -> float:
        return (a + b + sign * math.hypot(a - b, 2 * c)) / 2

    answer.works_out(
        root,
        numbers={
            "morning_variance": range(20, 45),
            "evening_variance": range(46, 76),
            "shared_covariance": range(11, 29),
        },
        within=1e-3,
        mistakes={
            "That is the other root: the direction of least variance.": (
                lambda a, b, c: root(a, b, c, -1)
            ),
            "That is the best single column. A mixture of both does better.": lambda a, b, c: b,
            "That is the total variance, which both EOFs share.": lambda a, b, c: a + b,
            "That is a share of the total. Give the variance itself.": (
                lambda a, b, c: root(a, b, c) / (a + b)
            ),
        },
    )


def is_eof(result: Eof, best: Eof, data: Array) -> bool:
    gap = min(np.abs(result[0] - sign * best[0]).max() for sign in (1, -1))
    return bool(max(gap, abs(result[1] - best[1])) <= 1e-3)


def by_variance(variance: Callable[[Array], float]) -> Mistake:
    """A mistake known by its variance alone, since a pattern's sign is arbitrary."""
    return Mistake(
        lambda data: (solver.leading_eof(data)[0], variance(data)),
        recognise=lambda result, data: abs(result[1] - variance(data)) <= 1e-3,
    )


@question(uses={"variance_along": solver.variance_along})
def leading_eof(answer: Answer, rng: Generator) -> None:
    """The unit pattern that explains most variance, and that variance."""
    cov = solver.covariance

    def top(matrix: Array) -> float:
        return solver.leading_eigenpair(matrix)[1]

    answer.satisfies(
        is_eof,
        model=solver.leading_eof,
        on={"short and long tables": inputs.tables(rng)},
        mistakes={
            "The column means are still in the data. Remove them first.": (
                by_variance(lambda x: top(x.T @ x) / (len(x) - 1))
            ),
            "You divided by n. The covariance here divides by n - 1.": (
                by_variance(lambda x: top(cov(x)) * (1 - 1 / len(x)))
            ),
            "That is a sum of squares. A variance also has a divisor.": (
                by_variance(lambda x: top(cov(x)) * (len(x) - 1))
            ),
            "That is a share of the total. Give the variance itself.": (
                by_variance(lambda x: top(cov(x)) / sum(np.diag(cov(x))))
            ),
            "You standardised the columns. Use covariances, not correlations.": (
                by_variance(lambda x: top(np.corrcoef(x.T)))
            ),
            "That is the least eigenvalue. In which order does your routine return them?": (
                by_variance(lambda x: -top(-cov(x)))
            ),
            "np.linalg.eig does not sort its eigenvalues. Look for the greatest.": (
                by_variance(lambda x: np.linalg.eigvals(cov(x))[0].real)
            ),
            "Only the variance is right. Are the eigenvectors in rows or in columns?": Mistake(
                lambda x: (np.linalg.eigh(cov(x))[1][-1], top(cov(x))),
                lambda got, x: np.allclose([got[0] @ got[0], got[1]], [1, top(cov(x))], atol=1e-3),
            ),
        },
        advice="The pattern needs length 1, and the variance is the eigenvalue itself.",
    )


@question
def cluster_cost(answer: Answer, rng: Generator) -> None:
    """The summed squared distance of a cluster from m."""
    answer.is_expression(
        lambda n, s1, s2, m: s2 - 2 * m * s1 + n * m**2,
        at=inputs.cluster_sums(rng) | {"m": rng.uniform(-3, 3, 12)},
        mistakes={
            "The term without x appears once for each point. How many points are there?": (
                lambda n, s1, s2, m: s2 - 2 * m * s1 + m**2
            ),
            "That is the mean squared distance. The cost is the sum.": (
                lambda n, s1, s2, m: (s2 - 2 * m * s1) / n + m**2
            ),
        },
    )


@question
def best_centre(answer: Answer, rng: Generator) -> None:
    """The centre of least cost."""
    answer.is_expression(
        lambda n, s1, s2: s1 / n,
        at=inputs.cluster_sums(rng),
        mistakes={
            "That is the least cost. Give the m at which it occurs.": (
                lambda n, s1, s2: s2 - s1**2 / n
            ),
            "Your centre runs away as points are added. Where did n go?": lambda n, s1, s2: s1,
        },
    )


@question
def within_cluster_ss(answer: Answer, rng: Generator) -> None:
    """The summed squared distance of the points from their clusters' means."""
    right = solver.within_cluster_ss
    shapes = [([4, 7], 2), ([9, 3, 5], 1), ([12, 20, 8, 20], 4), ([3, 2, 6], 3)]
    answer.agrees_with(
        right,
        on={"several clusters": [inputs.clustered(rng, *shape) for shape in shapes]},
        edges={
            "one cluster, or a cluster of one": [
                inputs.clustered(rng, *shape) for shape in [([8], 2), ([5, 1, 4], 3), ([1, 6], 1)]
            ]
        },
        mistakes={
            "You measured from the mean of all points. Each cluster has its own.": (
                lambda x, labels: right(x, 0 * labels)
            ),
            "Square each distance before adding.": lambda x, labels: np.sum(
                np.linalg.norm(x - solver.centroids(x, labels)[labels], axis=1)
            ),
            "That is an average over the points. Give the sum.": (
                lambda x, labels: right(x, labels) / len(x)
            ),
            "A centre has one mean for each coordinate. Check the axis of your mean.": (
                lambda x, labels: right(x.reshape(-1, 1), np.repeat(labels, x.shape[1]))
            ),
        },
    )


@question(uses={"within_cluster_ss": solver.within_cluster_ss})
def k_means(answer: Answer, rng: Generator) -> None:
    """The centres at which Lloyd's algorithm comes to rest."""
    answer.agrees_with(
        solver.k_means,
        on={"starts that take several rounds": inputs.lloyd_problems(rng)},
        mistakes={
            "You stopped after one round. Repeat until the centres stay put.": (
                lambda x, start: inputs.altered_lloyd(x, start, rounds=1)
            ),
            "You moved each centre to the median. Which point has least squared distance?": (
                lambda x, start: inputs.altered_lloyd(x, start, middle=np.median)
            ),
            "You added absolute differences. Nearest means in Euclidean distance.": (
                lambda x, start: inputs.altered_lloyd(x, start, norm=1)
            ),
        },
        advice="Begin at the given centres, and keep them in their order.",
    )


@question
def fit_error(answer: Answer, rng: Generator) -> None:
    """The squared error of a fit on two orthonormal vectors."""
    answer.is_expression(
        lambda total, p1, p2, a1, a2: total - 2 * (a1 * p1 + a2 * p2) + a1**2 + a2**2,
        at=inputs.projections(rng, "p1", "p2", "a1", "a2"),
        mistakes={
            "What is b1.b2 for orthogonal vectors?": (
                lambda total, p1, p2, a1, a2: total - 2 * (a1 * p1 + a2 * p2) + (a1 + a2) ** 2
            ),
            "Each product of y with a basis vector arises twice in the square.": (
                lambda total, p1, p2, a1, a2: total - (a1 * p1 + a2 * p2) + a1**2 + a2**2
            ),
        },
    )


@question
def least_error(answer: Answer, rng: Generator) -> None:
    """The squared error at the best weights."""
    answer.is_expression(
        lambda total, p1, p2: total - p1**2 - p2**2,
        at=inputs.projections(rng, "p1", "p2"),
        mistakes={
            "That is the part explained. Give what is left.": lambda total, p1, p2: p1**2 + p2**2,
            "Substitute the best weights into every term, their own squares included.": (
                lambda total, p1, p2: total - 2 * (p1**2 + p2**2)
            ),
        },
    )


def raw_lengths(n: int, harmonics: int) -> Array:
    """The length of each wave before it is scaled."""
    return np.array([n**0.5] + [(n / 2) ** 0.5] * (2 * harmonics))


@question
def fourier_basis(answer: Answer, rng: Generator) -> None:
    """The orthonormal Fourier basis, in columns."""
    right = solver.fourier_basis

    def stretched(n: int, k: int) -> Array:
        return np.asarray(right(n - 1, k)[np.arange(n) % (n - 1)])

    answer.agrees_with(
        right,
        on={"odd and even lengths": inputs.lengths(rng)},
        edges={"no harmonics": [(int(n), 0) for n in rng.integers(1, 65, 3)]},
        mistakes={
            "The columns are orthogonal, but their length is not 1.": (
                lambda n, k: right(n, k) * raw_lengths(n, k)
            ),
            "The constant is too long: it needs a different factor from the waves.": (
                lambda n, k: right(n, k) * raw_lengths(n, k) / math.sqrt(n / 2)
            ),
            "The waves are too short. What is the mean of a squared cosine?": (
                lambda n, k: right(n, k) * raw_lengths(n, k) / math.sqrt(n)
            ),
            "Your last row repeats your first. Stop one step short of a whole period.": (
                Mistake(stretched, lambda b, n, k: k > 0 and math.isclose(b[0, 1], b[-1, 1]))
            ),
            "The waves belong in columns, not rows.": lambda n, k: right(n, k).T,
        },
        advice="Check the order: the constant, then a cosine and a sine for each harmonic.",
    )


@question(uses={"fourier_basis": solver.fourier_basis})
def fourier_coefficients(answer: Answer, rng: Generator) -> None:
    """The least-squares weights on the orthonormal Fourier basis."""
    right = solver.fourier_coefficients
    answer.agrees_with(
        right,
        on={
            "odd and even lengths": [
                inputs.series(rng, *size) for size in [*inputs.lengths(rng), (9, 0)]
            ]
        },
        mistakes={
            "Those weights go with waves of height 1. Ours have length 1.": (
                lambda y, k: right(y, k) / raw_lengths(len(y), k)
            ),
            "The basis already has unit length, so nothing is divided by n.": (
                lambda y, k: right(y, k) / len(y)
            ),
            "Leave the mean in y: the constant fits it.": lambda y, k: right(y - y.mean(), k),
            "Your sines have the wrong sign. An FFT's imaginary part goes with minus the sine.": (
                lambda y, k: right(y, k) * np.r_[1, np.tile([1, -1], k)]
            ),
        },
    )
