"""Judging a SymPy expression by its values at sample points, with no SymPy in the judge."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy import special  # slow to import, and most expressions never need it

from autograder.rubric.standards import Misfit, Standard, Undecidable
from autograder.sandbox.values import Expression, Raised


def _special(name: str) -> Callable[..., Any]:
    def call(*operands: Any) -> Any:

        return getattr(special, name)(*operands)

    return call


def _on_reals(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: reduce(operation, map(np.real, operands))


_gamma = _special("gamma")
SAME_IN_NUMPY = ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sign", "conjugate")
INVERSES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in SAME_IN_NUMPY},
    **{f"a{name}": getattr(np, f"arc{name}") for name in INVERSES},
    **{name: _special(name) for name in ("gamma", "loggamma", "erf", "erfc")},
    "Add": lambda *terms: reduce(np.add, terms),
    "Mul": lambda *factors: reduce(np.multiply, factors),
    "Pow": np.power,
    "Abs": np.abs,
    "re": np.real,
    "im": np.imag,
    "arg": np.angle,
    "ImaginaryUnit": lambda: 1j,
    "ComplexInfinity": lambda: np.nan,
    "cot": lambda x: 1 / np.tan(x),
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "coth": lambda x: 1 / np.tanh(x),
    "sech": lambda x: 1 / np.cosh(x),
    "factorial": lambda n: _gamma(n + 1),
    "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    "floor": lambda x: np.floor(x.real),
    "ceiling": lambda x: np.ceil(x.real),
    "Heaviside": lambda x, at_zero=0.5: np.heaviside(x.real, np.real(at_zero)),
    "Max": _on_reals(np.maximum),
    "Min": _on_reals(np.minimum),
    "StrictLessThan": _on_reals(np.less),
    "LessThan": _on_reals(np.less_equal),
    "StrictGreaterThan": _on_reals(np.greater),
    "GreaterThan": _on_reals(np.greater_equal),
    "Equality": np.equal,
    "Unequality": np.not_equal,
    "And": _on_reals(np.logical_and),
    "Or": _on_reals(np.logical_or),
    "Not": np.logical_not,
    "BooleanTrue": lambda: 1,
    "BooleanFalse": lambda: 0,
    # A piece is NaN where its condition fails, and the first piece that is not NaN counts.
    "ExprCondPair": lambda value, condition: np.where(condition != 0, value, np.nan),
    "Piecewise": lambda *pieces: reduce(lambda a, b: np.where(np.isnan(a), b, a), pieces),
}


@dataclass(frozen=True)
class Sampled:
    """An expression's values at the sample points. No student's value decodes to this."""

    values: NDArray[Any]


class Equivalent(Standard):
    """Right means equal to the solver at every sample point."""

    def __init__(self, at: Mapping[str, ArrayLike], up_to_constant_in: Sequence[str]) -> None:
        super().__init__()
        self.relative = 1e-7
        columns = np.broadcast_arrays(*(np.asarray(values, float) for values in at.values()))
        self.points = dict(zip(at, columns, strict=True))
        self.size = len(columns[0])
        # A term free of these symbols cancels between two points that differ in them alone.
        moved = {name: np.roll(self.points[name], 1) for name in up_to_constant_in}
        self.partners = self.points | moved if moved else None

    def sample(self, solver: Callable[..., Any]) -> NDArray[Any]:
        def values_at(points: Mapping[str, Any]) -> NDArray[Any]:
            return np.array([solver(*point) for point in zip(*points.values(), strict=True)], float)

        return self._compared(values_at)

    def conform(self, result: Any, like: Any) -> Any:
        if isinstance(result, Sampled):
            return result.values
        while isinstance(result, list) and len(result) == 1:  # a lone root, or a 1 by 1 matrix
            result = result[0]
        if isinstance(result, int | float):
            result = Expression((float(result),), "")
        if not isinstance(result, Expression):
            raise Misfit("The answer should be one SymPy expression.")
        values = self._compared(lambda points: self._evaluate(result, points))
        strangers = {node for node in result.nodes if isinstance(node, str)} - set(self.points)
        if strangers and not self.resembles(values, like):
            names = ", ".join(sorted(strangers))[:100]
            raise Misfit(f"The answer should be in terms of {', '.join(self.points)}, not {names}.")
        return values

    def imitate(self, solved: Any, rng: np.random.Generator) -> list[Any]:
        return [solved if isinstance(solved, Raised) else Sampled(solved)]

    def describe(self, expected: Any) -> str:
        return "an expression equivalent to the model answer"

    def _compared(self, values_at: Callable[[Mapping[str, Any]], NDArray[Any]]) -> NDArray[Any]:
        values = values_at(self.points)
        return values - values_at(self.partners) if self.partners else values

    def _evaluate(self, expression: Expression, points: Mapping[str, Any]) -> NDArray[Any]:
        stack: list[Any] = []
        for node in expression.nodes:
            if isinstance(node, float):
                value: Any = node
            elif isinstance(node, str):
                value = points[node] if node in points else self._arbitrary(node)
            else:
                operation, arity = node
                operands = [stack.pop() for _ in range(arity)][::-1]
                try:
                    value = OPERATIONS[operation](*operands)
                except KeyError, TypeError, ValueError:
                    raise Undecidable(f"the judge cannot evaluate {operation}") from None
            # Complex, so that log(-a) - log(-b) is log(a / b); adding 0j clears a negative zero.
            stack.append(np.broadcast_to(value, self.size) + 0j)
        return np.asarray(stack[0])

    def _arbitrary(self, name: str) -> NDArray[np.float64]:
        """Values for a symbol that the question lacks. It is harmless only if it cancels."""
        seed = zlib.crc32(name.encode(errors="replace"))
        return np.random.default_rng(seed).uniform(0.5, 2, self.size)
