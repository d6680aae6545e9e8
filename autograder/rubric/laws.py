"""Judging a random answer by Chernoff bounds on its mean and spread."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.rubric.standards import ABSOLUTE, RELATIVE, Misfit, Standard, show
from autograder.sandbox.values import Raised

TAIL = 1e-8
MAX_CASES = 20  # 20 cases x (4 bounds + the test for a constant) x 1e-8 = one in a million
TILTS = np.geomspace(0.01, 100, 60)[:, None]


class Law:
    """The exact distribution of one result."""

    def __init__(self, values: ArrayLike, probabilities: ArrayLike) -> None:
        weights = np.asarray(probabilities, float).ravel()
        if abs(weights.sum() - 1) > 1e-6 or (weights < 0).any():
            raise ValueError(f"a law's probabilities must sum to 1, not {weights.sum()}")
        possible = np.asarray(values, float).ravel()[weights > 0]
        self.values, index = np.unique(possible, return_inverse=True)
        self.probabilities = np.bincount(index, weights[weights > 0]) / weights.sum()
        self.mean = float(self.probabilities @ self.values)
        self.deviation = float(np.sqrt(self.probabilities @ (self.values - self.mean) ** 2))
        self._bounds = cache(self._compute_bounds)

    def fits(self, results: NDArray[np.float64]) -> bool:
        repeats = len(results)
        if np.ptp(results) == 0 and self.probabilities.max() ** (repeats - 1) < TAIL:
            return False
        slack = ABSOLUTE + RELATIVE * abs(self.mean)
        (low, high), (narrow, wide) = self._bounds(repeats)
        spread = np.sqrt(np.mean((results - self.mean) ** 2))
        return bool(
            low - slack <= results.mean() <= high + slack
            and np.sqrt(max(narrow, 0)) - slack <= spread <= np.sqrt(wide) + slack
        )

    def _compute_bounds(self, repeats: int) -> list[tuple[float, float]]:
        return [
            (-self._ceiling(-values, repeats), self._ceiling(values, repeats))
            for values in (self.values, (self.values - self.mean) ** 2)
        ]

    def _ceiling(self, values: NDArray[np.float64], repeats: int) -> float:
        """A level that the mean of `repeats` draws exceeds with probability at most TAIL.

        For any t > 0, P(mean > a) <= (E[exp(tX)] exp(-ta))^repeats. Solve for a; take the best t.
        """
        top = values.max()
        scale = np.sqrt(self.probabilities @ (values - self.probabilities @ values) ** 2)
        if scale == 0:
            return float(top)
        tilts = TILTS / scale
        log_moments = np.log(np.exp(tilts * (values - top)) @ self.probabilities)
        return float(top + min(0, ((log_moments - np.log(TAIL) / repeats) / tilts[:, 0]).min()))


class Distributed(Standard):
    """Right means that repeated results fit one of the solver's laws."""

    def __init__(self, repeats: int) -> None:
        super().__init__()
        self.calls_per_case = repeats

    def conform(self, result: Any, like: Any) -> Any:
        if not all(isinstance(each, int | float) for each in result):
            raise Misfit("The result should be a single number.")
        return np.array(result, float)

    def resembles(self, value: Any, other: Any) -> bool:
        return bool(np.isfinite(value).all()) and any(law.fits(value) for law in _laws(other))

    def imitate(self, solved: Any, rng: np.random.Generator) -> list[Any]:
        if isinstance(solved, Raised):
            return [solved] * self.calls_per_case
        law = _laws(solved)[0]
        return list(rng.choice(law.values, self.calls_per_case, p=law.probabilities))

    def describe(self, expected: Any) -> str:
        law = _laws(expected)[0]
        return f"a mean near {law.mean:.4g} and a standard deviation near {law.deviation:.2g}"

    def describe_result(self, result: Any) -> str:
        if isinstance(result, Raised):
            return show(result)
        if odd := [each for each in result if not isinstance(each, int | float)]:
            return show(odd[0])
        mean, deviation = np.mean(result), np.std(np.subtract(result, result[0], dtype=float))
        return f"mean {mean:.4g} and standard deviation {deviation:.2g} over {len(result)} calls"


def _laws(solved: Law | list[Law]) -> list[Law]:
    return [solved] if isinstance(solved, Law) else list(solved)
