"""The ways in which a rubric can say what is right."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.rubric.check import Case, Check, Group, Mistake, Solver
from autograder.rubric.expressions import Equivalent
from autograder.rubric.laws import MAX_CASES, Distributed
from autograder.rubric.standards import Arguments, Requirement, Standard

Cases = list[Arguments]
Groups = Mapping[str, Iterable[Arguments]]
Mistakes = Mapping[str, Any]


class Answer:
    """Stands for the student's answer. A rubric calls exactly one of its methods."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.checks: list[Check] = []

    def agrees_with(
        self,
        solver: Solver,
        *,
        on: Groups,
        edges: Groups | None = None,
        within: float | None = None,
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A function whose results are close to the solver's."""
        self._function(Standard(within), solver, on, edges, mistakes, advice)

    def satisfies(
        self,
        requirement: Callable[..., Any],
        *,
        model: Solver,
        on: Groups,
        edges: Groups | None = None,
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A function whose results pass `requirement(result, best, *arguments)`."""
        self._function(Requirement(requirement), model, on, edges, mistakes, advice)

    def draws_from(
        self,
        law: Solver,
        *,
        on: Groups,
        edges: Groups | None = None,
        repeats: int = 100,
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A function of `(*arguments, rng)` whose results are distributed by `law(*arguments)`."""
        self._function(Distributed(repeats), law, on, edges, mistakes, advice)
        if repeats < 2 or sum(len(group.cases) for group in self.checks[-1].groups) > MAX_CASES:
            raise ValueError(f"draws_from needs several repeats and at most {MAX_CASES} inputs")

    def equals(
        self,
        value: Any,
        *,
        within: float | None = None,
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A value close to the given one."""
        self._value(Standard(within), _given, value, mistakes, advice)

    def has_property(
        self,
        requirement: Callable[[Any], Any],
        *,
        model: Any,
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A value that passes `requirement(result)`, as `model` does."""
        standard = Requirement(lambda result, _: requirement(result))
        self._value(standard, _given, model, mistakes, advice)

    def is_expression(
        self,
        solver: Solver,
        *,
        at: Mapping[str, ArrayLike],
        up_to_constant_in: Sequence[str] = (),
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A SymPy expression that equals the solver at the sample points."""
        standard = Equivalent(at, up_to_constant_in)
        self._value(standard, standard.sample, solver, mistakes, advice)

    def works_out(
        self,
        solver: Solver,
        *,
        numbers: Mapping[str, Sequence[Any]],
        within: float | None = None,
        mistakes: Mistakes | None = None,
        advice: str = "",
    ) -> None:
        """A value close to the solver's result for the student's own numbers."""
        check = Check(Standard(within), solver, [], _named(mistakes), advice, False, numbers)
        self.checks.append(check.for_student(""))

    def _function(
        self,
        standard: Standard,
        solver: Solver,
        on: Groups,
        edges: Groups | None,
        mistakes: Mistakes | None,
        advice: str,
    ) -> None:
        groups = [
            Group(
                name,
                [Case.solved(solver, _arguments(name, each)) for each in inputs],
                is_edge,
                standard.calls_per_case,
                int(self._rng.integers(2**63)),
            )
            for is_edge, named in ((False, on), (True, edges or {}))
            for name, inputs in named.items()
        ]
        if not on or not all(group.cases for group in groups):
            raise ValueError("`on` needs a group, and each group needs an input")
        self.checks.append(Check(standard, solver, groups, _named(mistakes), advice, True))

    def _value(
        self,
        standard: Standard,
        solve: Callable[[Any], Any],
        right: Any,
        mistakes: Mistakes | None,
        advice: str,
    ) -> None:
        wrong = {
            hint: replace(mistake, wrong=partial(solve, mistake.wrong))
            for hint, mistake in _named(mistakes).items()
        }
        check = Check(standard, partial(solve, right), [], wrong, advice, False)
        self.checks.append(check.for_numbers(()))


def _given(value: Any) -> Any:
    return value


def _arguments(group: str, arguments: object) -> Arguments:
    if not isinstance(arguments, tuple):
        raise TypeError(f"each input in {group!r} must be a tuple of arguments, such as (x,)")
    return arguments


def _named(mistakes: Mistakes | None) -> dict[str, Mistake]:
    return {
        hint: wrong if isinstance(wrong, Mistake) else Mistake(wrong)
        for hint, wrong in (mistakes or {}).items()
    }
