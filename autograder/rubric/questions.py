"""The `question` decorator, and what it makes."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import overload

import numpy as np

from autograder.errors import UserError
from autograder.rubric.answer import Answer
from autograder.rubric.check import Check, Solver

Rubric = Callable[[Answer, np.random.Generator], None]


class RubricError(UserError):
    """A fault of the grader's, which must never become a student's zero."""


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    uses: Mapping[str, Solver]
    rubric: Rubric

    def check(self, seed: int) -> Check:
        """Draw the inputs and solve them. Each question has its own stream of the seed."""
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        answer = Answer(rng)
        try:
            self.rubric(answer, rng)
            if len(answer.checks) != 1:
                raise ValueError("it must call exactly one method of `answer`")
            (check,) = answer.checks
            if failures := check.mark(check.imitate()).failures:
                raise ValueError(f"it rejects its solver's own result, {failures[0].result!r}")
        except Exception as error:
            raise RubricError(
                f"The rubric for {self.name} is at fault: {type(error).__name__}: {error}"
            ) from error
        return check


@overload
def question(rubric: Rubric, /) -> Question: ...
@overload
def question(*, uses: Mapping[str, Solver]) -> Callable[[Rubric], Question]: ...
def question(
    rubric: Rubric | None = None, /, *, uses: Mapping[str, Solver] | None = None
) -> Question | Callable[[Rubric], Question]:
    """Mark a function as the rubric of the question of the same name.

    `uses` maps the earlier functions that an answer may call to their solvers.
    """

    def make(rubric: Rubric) -> Question:
        title = (rubric.__doc__ or "").strip().partition("\n")[0]
        return Question(rubric.__name__, title, uses or {}, rubric)

    return make(rubric) if rubric else make
