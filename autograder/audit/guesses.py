"""Answers that take no understanding: a blank, a constant, an echo of an input."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.audit.changes import parse, solution_lines
from autograder.audit.exercises import Answers, Exercise
from autograder.rubric.check import Check, Results
from autograder.rubric.expressions import Equivalent
from autograder.rubric.standards import show

CONSTANTS = (0, 1, 0.5)
MAX_BORROWED = 40


@dataclass(frozen=True)
class Guess:
    name: str  # the subject of "... earns 1 of 2"
    answers: Answers


def guesses_at(exercise: Exercise) -> list[Guess]:
    if not exercise.rubric:
        return list(_at_plain_tests(exercise)) if exercise.master.is_python else []
    check, name = exercise.rubric.scoring, exercise.name
    if check.is_function:
        arity = max(len(case.arguments) for group in check.groups for case in group.cases)
        results = _constants() | {
            f"An echo of argument {place + 1}": f"arguments[{place}]" for place in range(arity)
        }
        codes = {
            guess: f"def {name}(*arguments):\n    return {result}"
            for guess, result in results.items()
        }
    else:
        symbols = check.standard.points if isinstance(check.standard, Equivalent) else ()
        results = _constants() | {
            f"The symbol {each} alone": f"__import__('sympy').Symbol({each!r})" for each in symbols
        }
        codes = {guess: f"{name} = {result}" for guess, result in results.items()}
    return [Guess(guess, exercise.answered_by(code)) for guess, code in codes.items()]


def _constants() -> dict[str, str]:
    return {f"The constant {constant}": repr(constant) for constant in CONSTANTS}


def _at_plain_tests(exercise: Exercise) -> Iterator[Guess]:
    """Each function that students write returns the guess, while the rest stay right."""
    for place in exercise.answers:
        cell = exercise.master.cells[place]
        own, tree = solution_lines(cell.model, cell.released), parse(cell.model)
        for node in tree.body if tree else ():
            if isinstance(node, ast.FunctionDef) and node.body[-1].lineno in own:
                echoes = {f"An echo of `{each.arg}`": each.arg for each in node.args.args}
                for guess, result in (_constants() | echoes).items():
                    stub = f"def {node.name}({ast.unparse(node.args)}):\n    return {result}"
                    yield Guess(f"{guess} from {node.name}", {place: f"{cell.model}\n{stub}"})


def shaped_constants(check: Check) -> Iterator[tuple[str, Results]]:
    """The results of constant functions that have the right shape on every input."""
    right = check.imitate()
    for constant in CONSTANTS:
        filled = [[_filled(result, constant) for result in group] for group in right]
        yield f"The constant {constant}, in the right shape,", filled
    # Edge groups count only after an ordinary one, so only its results could earn anything.
    borrowed = [
        result
        for group, results in zip(check.groups, right, strict=True)
        if not group.is_edge
        for result in results[:: group.repeats]
    ]
    for result in borrowed[:MAX_BORROWED]:
        yield f"The constant {show(result)[:80]}", [[result] * len(group) for group in right]


def _filled(like: Any, constant: float) -> Any:
    if isinstance(like, tuple):
        return tuple(_filled(part, constant) for part in like)
    if isinstance(like, dict):
        return {key: _filled(part, constant) for key, part in like.items()}
    return np.full(np.shape(like), float(constant))[()]
