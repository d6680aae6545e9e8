"""Trying answers to one question, in the sandbox and before the judge that students meet."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from autograder.audit.exercises import Answers, Exercise
from autograder.audit.trunk import Branch, Trunk
from autograder.grading.judge import ID_NAME, Attempt
from autograder.grading.master import Cell
from autograder.grading.notebook import NotebookGrader
from autograder.grading.result import Mark, NotebookResult
from autograder.grading.run import Run
from autograder.rubric.check import Check
from autograder.rubric.standards import Undecidable
from autograder.sandbox.files import overlay
from autograder.sandbox.values import Raised

SETS_THE_ID = re.compile(rf"^{ID_NAME}\b[^=\n]*=", re.MULTILINE)
IDS = [f"Student {number}" for number in range(1, 21)]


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
        reasons = [mark.shortfall for mark in self.marks if (mark.score or 0.0) < mark.points]
        return " ".join(self.held or reasons[:1])


class Bench:
    """The trunk must stand at the question's first cell."""

    def __init__(self, trunk: Trunk, exercise: Exercise, stubs: Mapping[str, bytes]) -> None:
        self.trunk, self.exercise, self.stubs = trunk, exercise, stubs

    @contextmanager
    def branch(self, student: str = IDS[0], seconds: float | None = None) -> Iterator[Branch]:
        """The notebook just before the question, with an id entered if the question needs one."""
        with self.trunk.branch(seconds) as run:
            if self.exercise.has_own_numbers and (place := self.id_cell) is not None:
                source = self.exercise.cell(place, {}).source
                entered = {place: SETS_THE_ID.sub(rf"\g<0> {student!r} or", source)}
                self._execute(run, entered, place, self.exercise.start)
            yield run

    def mark(self, answers: Answers, self_check: bool = False) -> Trial:
        with self.branch() as run:
            return self.mark_in(run, answers, self_check)

    def mark_in(
        self, run: Run, answers: Answers, self_check: bool = False, student: str = IDS[0]
    ) -> Trial:
        """Just as grading does. A self-check decides no mark, and is run only when asked for."""
        exercise = self.exercise
        if exercise.rubric and not self_check:
            answers = {**answers, exercise.tests[0]: ""}
        return self._grade(run, exercise.cells(answers, exercise.start), student)

    def mark_blank_notebook(self) -> Trial:
        """With the earlier questions and the students' own files left blank too."""
        trunk, cells = self.trunk, self.exercise.master.cells
        blank = {place: cell.released for place, cell in enumerate(cells)}
        files = overlay(trunk.files, self.stubs)
        with Run(trunk.sandboxes, files, trunk.limits, trunk.kernel) as run:
            return self._grade(run, self.exercise.cells(blank, 0), "")

    def passes(self, answers: Answers, seconds: float) -> bool:
        """Whether an answer earns full marks. Quick, since it stops at the first failure."""
        students = IDS if self.exercise.has_own_numbers else IDS[:1]
        return all(self._passes(answers, student, seconds) for student in students)

    def _passes(self, answers: Answers, student: str, seconds: float) -> bool:
        rubric = self.exercise.rubric
        with self.branch(student, seconds) as run:
            if not rubric:
                return self.mark_in(run, answers).is_full
            self._answer(run, answers)
            # What the judge cannot decide waits for a marker, and so has not earned them.
            with suppress(Undecidable):
                return self._look(run, rubric.scoring).seen is None
        return False

    def value_of(self, answers: Answers) -> Any:
        with self.branch() as run:
            self._answer(run, answers)
            return run.read(self.exercise.name)

    def model_misses(self, checks: Mapping[int, Check]) -> dict[int, Mark]:
        """The model answer's mark under each seed's check, where that is not full."""
        missed = {}
        with self.branch() as run:
            self._answer(run, {})
            for seed, check in checks.items():
                if (attempt := self._look(run, check)).seen:
                    missed[seed] = Mark(attempt.name, self.exercise.points, None)
                    attempt.score(missed[seed], ())
                run.end_moments()
        return missed

    @property
    def id_cell(self) -> int | None:
        """The place of the cell in which students enter their id."""
        cells = enumerate(self.exercise.master.cells[: self.exercise.start])
        found = (at for at, cell in cells if cell.kind == "code" and SETS_THE_ID.search(cell.model))
        return max(found, default=None)

    def _grade(self, run: Run, cells: list[Cell], student: str) -> Trial:
        """The cells end with the question's last test."""
        tests, result = self.exercise.tests, NotebookResult(self.exercise.master.name)
        grader = NotebookGrader(cells, run, self.trunk.rubrics, result)
        grader.run_cells()
        used = run.limits.notebook_seconds - run.seconds_left
        grader.score(student, {})
        last = len(cells) - 1
        marks = [grader.marks[last - tests[-1] + place] for place in tests]
        held = result.faults + result.flags if any(mark.score is None for mark in marks) else []
        return Trial(marks, held, grader.replies[last].error, used)

    def _look(self, run: Run, check: Check) -> Attempt:
        """Practise on the scoring inputs themselves, so that `seen` holds any failure."""
        assert self.exercise.rubric
        attempt = Attempt(replace(self.exercise.rubric, scoring=check, practice=check))
        run.seconds_left = run.limits.notebook_seconds
        attempt.look(run)
        return attempt

    def _answer(self, run: Run, answers: Answers) -> None:
        self._execute(run, answers, self.exercise.start, self.exercise.tests[0])

    def _execute(self, run: Run, answers: Answers, start: int, stop: int) -> None:
        for place in range(start, stop):
            if (cell := self.exercise.cell(place, answers)).kind == "code":
                run.execute(cell.source)
