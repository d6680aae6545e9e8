"""Trying answers to one question, in the sandbox and before the judge that students meet."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from autograder.audit.exercises import Answers, Exercise
from autograder.audit.trunk import Branch, Trunk
from autograder.grading.judge import ID_NAME, Attempt
from autograder.grading.notebook import NotebookGrader
from autograder.grading.result import Example, Mark, NotebookResult
from autograder.grading.run import Run
from autograder.rubric.check import Check
from autograder.rubric.standards import Undecidable
from autograder.sandbox.values import Raised

SETS_THE_ID = re.compile(rf"^{ID_NAME}\b[^=\n]*=", re.MULTILINE)


@dataclass(frozen=True)
class Trial:
    marks: list[Mark]
    held: list[str]  # why a mark was left for a person
    self_check: Raised | None  # how the last test cell ended
    seconds: float

    @property
    def score(self) -> float:
        return sum(mark.score or 0.0 for mark in self.marks)

    @property
    def is_full(self) -> bool:
        return all(mark.score == round(mark.points, 6) for mark in self.marks)

    @property
    def mistakes(self) -> list[str]:
        return [hint for mark in self.marks for hint in mark.mistakes]

    @property
    def earns(self) -> str:
        return f"earns {self.score:g} of {sum(mark.points for mark in self.marks):g}"

    @property
    def why(self) -> str:
        reasons = [why(mark) for mark in self.marks if (mark.score or 0.0) < mark.points]
        return " ".join(self.held or reasons[:1])


def why(mark: Mark) -> str:
    """In a line, why the mark is not full."""
    match mark.failures:
        case [Example(call, got, expected), *_] if expected:
            return f"{call or 'It'} gave {got}; expected {expected}."
        case [Example(_, traceback), *_]:
            return f"{mark.name} ended with {traceback.splitlines()[-1]}."
    return " ".join(mark.hints)


class Bench:
    """The trunk must stand at the question's first cell."""

    def __init__(self, trunk: Trunk, exercise: Exercise) -> None:
        self.trunk, self.exercise = trunk, exercise

    def mark(self, answers: Answers, student: str = "", seconds: float | None = None) -> Trial:
        """Just as grading does. With no `student`, the id stays as the source notebook has it."""
        exercise, result = self.exercise, NotebookResult(self.exercise.master.name)
        cells = exercise.cells(answers)
        with self._branch(student, seconds) as run:
            grader = NotebookGrader(cells, run, self.trunk.rubrics, result)
            grader.run_cells()
            used = run.limits.notebook_seconds - run.seconds_left
            grader.score(student, {})
        marks = [grader.marks[place - exercise.start] for place in exercise.tests]
        held = result.faults + result.flags if any(mark.score is None for mark in marks) else []
        return Trial(marks, held, grader.replies[len(cells) - 1].error, used)

    def passes(self, answers: Answers, check: Check, seconds: float) -> bool:
        """Whether a judged answer earns full marks. Quick, since it stops at the first failure."""
        # What the judge cannot decide waits for a marker, and so has not earned them.
        with self._answered(answers, seconds) as run, suppress(Undecidable):
            return self._look(run, check).seen is None
        return False

    def model_misses(self, checks: Mapping[int, Check]) -> dict[int, Mark]:
        """The model answer's mark under each seed's check, where that is not full."""
        missed = {}
        with self._answered({}, None) as run:
            for seed, check in checks.items():
                if (attempt := self._look(run, check)).seen:
                    missed[seed] = Mark(attempt.name, self.exercise.points, None)
                    attempt.score(missed[seed], ())
                run.end_moments()
        return missed

    def _look(self, run: Run, check: Check) -> Attempt:
        """Practise on the scoring inputs themselves, so that `seen` holds any failure."""
        assert self.exercise.rubric
        attempt = Attempt(replace(self.exercise.rubric, scoring=check, practice=check))
        run.seconds_left = run.limits.notebook_seconds
        attempt.look(run)
        return attempt

    @contextmanager
    def _answered(self, answers: Answers, seconds: float | None) -> Iterator[Branch]:
        with self.trunk.branch(seconds) as run:
            self._execute(run, answers, self.exercise.start, self.exercise.tests[0])
            yield run

    @property
    def id_cell(self) -> int | None:
        """The place of the cell in which students enter their id."""
        cells = enumerate(self.exercise.master.cells[: self.exercise.start])
        found = (at for at, cell in cells if cell.kind == "code" and SETS_THE_ID.search(cell.model))
        return max(found, default=None)

    @contextmanager
    def _branch(self, student: str, seconds: float | None) -> Iterator[Run]:
        with self.trunk.branch(seconds) as run:
            if student and (place := self.id_cell) is not None:
                source = self.exercise.cell(place, {}).source
                entered = {place: SETS_THE_ID.sub(rf"\g<0> {student!r} or", source)}
                self._execute(run, entered, place, self.exercise.start)
            yield run

    def _execute(self, run: Run, answers: Answers, start: int, stop: int) -> None:
        for place in range(start, stop):
            if (cell := self.exercise.cell(place, answers)).kind == "code":
                run.execute(cell.source)
