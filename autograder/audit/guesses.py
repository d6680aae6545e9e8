"""Answers that take no understanding: a blank, a constant, an echo of an input."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.audit.bench import Bench, Trial
from autograder.audit.changes import functions_written, parse, solution_lines
from autograder.audit.exercises import Answers, Exercise
from autograder.audit.findings import Findings
from autograder.rubric.check import Check, Results
from autograder.rubric.expressions import Equivalent
from autograder.rubric.standards import show

CONSTANTS = (0, 1, 0.5)
MAX_BORROWED = 40


@dataclass(frozen=True)
class Guess:
    name: str  # the subject of "... earns 1 of 2"
    answers: Answers


def audit_guesses(bench: Bench, seconds: float, findings: Findings) -> None:
    exercise = bench.exercise
    findings.record("blank", _blank_problems(bench, findings))
    if not (guesses := _guesses_at(exercise)):
        return
    earning = []
    for guess in guesses:
        with bench.branch(seconds=seconds) as run:
            trial = bench.mark_in(run, guess.answers)
        if trial.score and _is_forgivable(bench, guess, trial):
            findings.notes.append(f"{guess.name} {trial.earns}.")
        elif trial.score:
            earning.append(f"{guess.name} {trial.earns}.")
    if not earning and exercise.rubric and (check := exercise.rubric.scoring).is_function:
        credits = ((name, check.mark(results).credit) for name, results in _shaped_constants(check))
        name, credit = max(credits, key=lambda each: each[1])
        if credit:
            earning.append(f"{name} earns {credit * exercise.points:g} of {exercise.points:g}.")
    findings.record("guesses", [f"{line} {_remedy(exercise)}" for line in earning])


def _blank_problems(bench: Bench, findings: Findings) -> list[str]:
    blank = bench.mark(bench.exercise.blank)
    if blank.score and not (bench.exercise.rubric and bench.exercise.answers):
        # The tests may be about an earlier answer, or about a file that students edit.
        alone, blank = blank, bench.mark_blank_notebook()
        if not blank.score and bench.exercise.answers:
            findings.notes.append(f"A blank {alone.earns} when the other answers are right.")
    return [f"A blank {blank.earns}. Each test must fail on the stub."] if blank.score else []


def _is_forgivable(bench: Bench, guess: Guess, trial: Trial) -> bool:
    """An ordinary test of one edge case may pass a guess, and a value may truly be 0 or 1."""
    if not (rubric := bench.exercise.rubric):
        return not trial.is_full
    if rubric.scoring.is_function:
        return False
    return show(bench.value_of(guess.answers)) == show(bench.value_of({}))


def _remedy(exercise: Exercise) -> str:
    if not exercise.rubric:
        return "Add an assert that it fails."
    if exercise.rubric.scoring.is_function:
        return "Give each group in `on` an input on which it is wrong."
    return "Tighten the tolerance or the requirement, or choose other numbers."


def _guesses_at(exercise: Exercise) -> list[Guess]:
    if exercise.has_own_numbers or not exercise.answers:  # the variants get guesses of their own
        return []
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
        for node in functions_written(tree, own) if tree else ():
            echoes = {f"An echo of `{each.arg}`": each.arg for each in node.args.args}
            for guess, result in (_constants() | echoes).items():
                stub = f"def {node.name}({ast.unparse(node.args)}):\n    return {result}"
                yield Guess(f"{guess} from {node.name}", {place: f"{cell.model}\n{stub}"})


def _shaped_constants(check: Check) -> Iterator[tuple[str, Results]]:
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
