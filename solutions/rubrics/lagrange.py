"""What is right in the assignment on Lagrange multipliers."""

import numpy as np

from autograder.rubric import Answer, Cases, Generator, question
from solutions.solver import lagrange as solver
from solutions.solver.arrays import Array

SIZES = (2, 3, 5, 8, 20)
WRONG_SIGN = "Check the sign of the multiplier: this course subtracts it, in L = f - lam (g - c)."


def signed(rng: Generator, size: int) -> Array:
    """A vector with no entry near zero and a length well away from 1, which hides a square."""
    direction = rng.choice([-1, 1], size) * rng.uniform(0.3, 1, size)
    length = rng.choice([0.4, 2, 30]) * rng.uniform(1, 2)
    return np.asarray(length * direction / np.linalg.norm(direction))


def with_zeros(rng: Generator, size: int) -> Array:
    """A vector that starts or ends with a zero, where dividing by one entry goes wrong."""
    vector = np.append(signed(rng, size - 1), 0)
    return vector if size % 2 else vector[::-1].copy()


def level(rng: Generator) -> float:
    return float(rng.uniform(1.5, 40))


def fields(rng: Generator, size: int) -> Array:
    return rng.uniform(1, 10, size)


def prices(rng: Generator) -> list[float]:
    """Five prices, none near 1/2 or 1, where a missing factor or power would not show."""
    return [float(price * rng.uniform(1, 1.5)) for price in rng.permutation([0.1, 0.25, 1.5, 3, 9])]


def pens(rng: Generator, *names: str) -> dict[str, Array]:
    return {name: rng.uniform(-9 if name == "lam" else 0.5, 12, 12) for name in names}


@question
def split_gradient(answer: Answer, rng: Generator) -> None:
    """The parts of a gradient across and along the constraint."""

    def split_at(lam: float, grad_f: Array, grad_g: Array) -> tuple[float, Array]:
        return lam, grad_f - lam * grad_g

    normals = [signed(rng, n) for n in SIZES]
    answer.agrees_with(
        solver.split_gradient,
        on={"gradients at an angle": [(signed(rng, n), signed(rng, n)) for n in SIZES]},
        edges={
            "parallel gradients, and zero entries": [
                *((rng.uniform(-1, 1) * normal, normal) for normal in normals[:3]),
                *((signed(rng, n), with_zeros(rng, n)) for n in SIZES[:3]),
                (np.zeros(3), signed(rng, 3)),
            ]
        },
        mistakes={
            "You divide by the length of grad_g. Take the dot product of the defining equation "
            "with grad_g: what multiplies lam?": lambda f, g: split_at(
                f @ g / np.linalg.norm(g), f, g
            ),
            "That works only when grad_g has length 1.": lambda f, g: split_at(f @ g, f, g),
            "Your second result is the part across the constraint. What is left of grad_f "
            "without it?": lambda f, g: (lam := solver.split_gradient(f, g)[0], lam * g),
        },
        advice="Check that lam * grad_g + along is grad_f, and that along @ grad_g is 0.",
    )


@question
def pen_lagrangian(answer: Answer, rng: Generator) -> None:
    """The Lagrangian of the pen."""
    answer.is_expression(
        lambda x, y, c, lam: x * y - lam * (x + y - c),
        at=pens(rng, "x", "y", "c", "lam"),
        mistakes={
            WRONG_SIGN: lambda x, y, c, lam: x * y + lam * (x + y - c),
            "The length of fence is missing. The bracket must vanish when the constraint "
            "holds.": lambda x, y, c, lam: x * y - lam * (x + y),
            "The walls make two of the four sides.": (
                lambda x, y, c, lam: x * y - lam * (2 * x + 2 * y - c)
            ),
        },
    )


@question
def pen_slope(answer: Answer, rng: Generator) -> None:
    """The partial derivative of the pen's Lagrangian in x."""
    answer.is_expression(
        lambda x, y, c, lam: y - lam,
        at=pens(rng, "x", "y", "c", "lam"),
        mistakes={
            WRONG_SIGN: lambda x, y, c, lam: y + lam,
            "That is the derivative in y. Which variable is held still?": (
                lambda x, y, c, lam: x - lam
            ),
            "The multiplier's term also changes with x.": lambda x, y, c, lam: y,
        },
    )


@question
def pen_multiplier(answer: Answer, rng: Generator) -> None:
    """The multiplier at the best pen."""
    answer.is_expression(
        lambda c: solver.largest_rectangle(c)[2],
        at=pens(rng, "c"),
        mistakes={
            WRONG_SIGN: lambda c: -solver.largest_rectangle(c)[2],
            "That is the area, not the multiplier.": solver.largest_area,
            "Put your x and y back into the constraint: do they use all the fence?": (
                lambda c: c / 4
            ),
        },
    )


@question
def pen_best_area(answer: Answer, rng: Generator) -> None:
    """The area of the best pen."""
    answer.is_expression(
        solver.largest_area,
        at=pens(rng, "c"),
        mistakes={
            "That is a length. An area is the product of two.": lambda c: c / 2,
            "That pen has fence on all four sides.": lambda c: solver.largest_area(c, 2, 2),
            "When you square a fraction, square its denominator too.": lambda c: c**2 / 2,
        },
    )


@question
def worth_of_a_coin(answer: Answer, rng: Generator) -> None:
    """The shadow price of the student's own budget."""
    answer.works_out(
        lambda a, b, c: solver.largest_rectangle(c, a, b)[2],
        # An odd budget keeps each mistake apart from the others.
        numbers={
            "wire_cost": range(3, 8),
            "board_cost": range(8, 14),
            "pen_budget": range(201, 600, 2),
        },
        within=0.001,
        mistakes={
            WRONG_SIGN: lambda a, b, c: -solver.largest_rectangle(c, a, b)[2],
            "That is the best area. How fast does it grow with the budget?": (
                lambda a, b, c: solver.largest_area(c, a, b)
            ),
            "That is the average area per coin. The multiplier is the rate at the margin.": (
                lambda a, b, c: solver.largest_area(c, a, b) / c
            ),
            "That is the gain from one whole coin. The multiplier is the derivative.": (
                lambda a, b, c: solver.largest_area(c + 1, a, b) - solver.largest_area(c, a, b)
            ),
            "That is the length of the wire side. It no longer equals the multiplier.": (
                lambda a, b, c: solver.largest_rectangle(c, a, b)[0]
            ),
            "That is the length of the board side. It no longer equals the multiplier.": (
                lambda a, b, c: solver.largest_rectangle(c, a, b)[1]
            ),
            "The costs per metre belong in the constraint.": lambda a, b, c: c / 2,
        },
    )


@question(uses={"split_gradient": solver.split_gradient})
def least_norm(answer: Answer, rng: Generator) -> None:
    """The point of a plane nearest the origin, and its multiplier."""

    def scaled(a: Array, c: float, x_by: float, lam_by: float) -> tuple[Array, float]:
        x, lam = solver.least_norm(a, c)
        return x * x_by, lam * lam_by

    def plane(a: Array, sign: int) -> tuple[Array, float]:
        # Far from the origin, an optimiser's finite differences lose the accuracy asked for.
        return a, float(sign * rng.uniform(1.2, 2.5) * np.linalg.norm(a))

    answer.agrees_with(
        solver.least_norm,
        on={"ordinary planes": [plane(signed(rng, n), (-1) ** n) for n in SIZES]},
        edges={
            "zeros in a, a single entry, and c = 0": [
                *((with_zeros(rng, n), level(rng)) for n in SIZES[:3]),
                (signed(rng, 1), -level(rng)),
                (signed(rng, 4), 0.0),
            ]
        },
        mistakes={
            WRONG_SIGN: lambda a, c: scaled(a, c, 1, -1),
            "Your point is right, but the multiplier is half what it should be. What is the "
            "gradient of x.x?": lambda a, c: scaled(a, c, 1, 0.5),
            "Your point misses the plane. Have you mixed up the length of a with its square?": (
                lambda a, c: scaled(a, c, length := float(np.linalg.norm(a)), length)
            ),
            "Your second result is the least value of f, not the multiplier.": (
                lambda a, c: scaled(a, c, 1, c / 2)
            ),
        },
        advice="Check both conditions: a @ x is c, and the gradient of f is lam times that of g.",
    )


@question
def water_bought(answer: Answer, rng: Generator) -> None:
    """The free choice of water at a given price."""
    answer.agrees_with(
        solver.water_bought,
        on={
            "low and high prices": [
                (fields(rng, n), lam) for n, lam in zip((1, 2, 3, 8, 20), prices(rng), strict=True)
            ]
        },
        within=1e-3,
        mistakes={
            "A factor is missing. What is the derivative of a square root?": (
                lambda w, lam: solver.water_bought(w, lam / 2)
            ),
            "You have solved for the square root of x. One step remains.": (
                lambda w, lam: np.sqrt(solver.water_bought(w, lam))
            ),
            "Return each field's water, not the total.": (
                lambda w, lam: solver.water_bought(w, lam).sum()
            ),
        },
    )


@question(uses={"water_bought": solver.water_bought})
def best_lagrangian(answer: Answer, rng: Generator) -> None:
    """The Lagrangian at the free choice."""
    farms: Cases = [
        (fields(rng, n), level(rng), lam)
        for n, lam in zip((1, 2, 3, 8, 20), prices(rng), strict=True)
    ]
    answer.agrees_with(
        solver.best_lagrangian,
        on={"low and high prices": farms},
        mistakes={
            "That is the harvest alone. The bill is part of the Lagrangian.": (
                lambda w, c, lam: solver.harvest(w, solver.water_bought(w, lam))
            ),
            "You charge for all the water. The first c units are the farm's own.": (
                lambda w, c, lam: solver.best_lagrangian(w, 0, lam)
            ),
            WRONG_SIGN: lambda w, c, lam: (
                2 * solver.harvest(w, solver.water_bought(w, lam))
                - solver.best_lagrangian(w, c, lam)
            ),
        },
    )


@question(uses={"water_bought": solver.water_bought, "best_lagrangian": solver.best_lagrangian})
def clearing_price(answer: Answer, rng: Generator) -> None:
    """The price at which the free choice meets the constraint."""
    # These tanks put the price between 0.09 and 16, and some on each side of 1.
    tanks = {1: (4, 10), 2: (2, 6), 3: (60, 80), 8: (10, 40), 20: (2, 4)}
    answer.agrees_with(
        solver.clearing_price,
        on={
            "small and large farms": [
                (fields(rng, n), float(rng.uniform(*tank))) for n, tank in tanks.items()
            ]
        },
        within=1e-3,
        mistakes={
            "At that price the farm uses only a quarter of its tank. Look for a lost factor.": (
                lambda w, c: 2 * solver.clearing_price(w, c)
            ),
            "That is the square of the price.": lambda w, c: solver.clearing_price(w, c) ** 2,
            "A sum of squares is not the square of the sum.": (
                lambda w, c: solver.clearing_price([w.sum()], c)
            ),
            "That is the lowest value of the Lagrangian. At which price is it reached?": (
                lambda w, c: solver.best_lagrangian(w, c, solver.clearing_price(w, c))
            ),
        },
        advice="At your price, does water_bought add up to c?",
    )
