"""Running one restored notebook from top to bottom, and marking its scored cells."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from autograder.grading.judge import Attempt
from autograder.grading.late_names import cells_to_repeat
from autograder.grading.master import Cell, Role
from autograder.grading.ordinary import is_untouched, mark_manual, mark_test
from autograder.grading.result import Mark, NotebookResult
from autograder.grading.rubrics import Rubrics, describe_fault
from autograder.grading.run import Run
from autograder.rubric.check import plain_id
from autograder.rubric.standards import Undecidable
from autograder.sandbox.client import SandboxError
from autograder.sandbox.replies import Reply

MAX_OUTPUT_BYTES = 40 * 2**20


class NotebookGrader:
    """Call `run_cells`, take what is wanted from the sandbox, and only then call `score`."""

    def __init__(
        self, cells: Sequence[Cell], run: Run, rubrics: Rubrics, result: NotebookResult
    ) -> None:
        self.cells, self.run, self.rubrics, self.result = cells, run, rubrics, result
        self.replies: dict[int, Reply] = {}
        self.first_hidden = len(cells)  # the first cell that ran a hidden test
        self.marks = dict(_blank_marks(cells))
        self._attempts: dict[int, Attempt] = {}
        self._output_bytes = 0
        self._repeated: set[int] = set()
        result.marks = list(self.marks.values())
        result.untouched = [cell.name for cell in cells if is_untouched(cell)]

    def run_cells(self) -> None:
        for index, cell in enumerate(self.cells):
            if cell.kind == "code":
                self._visit(index, cell)
        errors = {index: reply.error for index, reply in self.replies.items()}
        errors |= {index: attempt.error for index, attempt in self._attempts.items()}
        missing = {
            i: error.missing for i, error in errors.items() if error and error.name == "NameError"
        }
        for index in cells_to_repeat(self.cells, missing):
            # Its earlier output stays, since by now hidden tests below it have run.
            self._repeated.add(index)
            earlier = self.replies[index].outputs
            self._visit(index, self.cells[index])
            self.replies[index].outputs = earlier
            if index in self.marks:
                self.result.repairs.append(
                    f"{self.cells[index].name} was tried again after the last cell, because "
                    f"`{missing[index]}` is defined further down."
                )

    def _visit(self, index: int, cell: Cell) -> None:
        source, as_test = cell.source, False
        if rubric := self.rubrics.for_cell(cell.master):
            with self._held_on_fault(index):
                attempt = self._attempts.pop(index, None) or Attempt(rubric)
                self.marks[index].title = rubric.question.title
                attempt.look(self.run)
                self._attempts[index] = attempt
        elif cell.master and cell.role in (Role.TEST, Role.LOCKED):
            is_hidden = cell.master.graded != cell.master.released
            source, as_test = cell.master.graded, is_hidden or cell.role is Role.TEST
            self.first_hidden = min(self.first_hidden, index if is_hidden else len(self.cells))
        reply = self.replies[index] = self.run.execute(source, as_test)
        self._output_bytes += reply.size
        if self._output_bytes > MAX_OUTPUT_BYTES:
            reply.outputs = []
        self._note_trouble(index, cell, reply)

    def _note_trouble(self, index: int, cell: Cell, reply: Reply) -> None:
        notes, flags = [], []
        for module in reply.missing_modules:
            notes.append(
                f"`{module}` is not installed here, so the lines that use it were skipped."
            )
        if reply.stopped and cell.role is not Role.TEST:
            notes.append(f"In {cell.name or f'cell {index + 1}'}: {reply.stopped}")
        failed_import = reply.error is not None and reply.error.name == "ModuleNotFoundError"
        if cell.role in (Role.LOCKED, Role.TEST) and (failed_import or reply.missing_modules):
            flags.append(f"{cell.name} imports a module that the grading environment lacks.")
        self.result.repairs += [note for note in notes if note not in self.result.repairs]
        self.result.flags += [flag for flag in flags if flag not in self.result.flags]

    def score(self, student: str, roster: Mapping[str, frozenset[str]]) -> None:
        self.run.seconds_left = self.run.limits.notebook_seconds  # a late hang spares early marks
        misleading: set[str] = set()
        for index, mark in self.marks.items():
            cell = self.cells[index]
            if attempt := self._attempts.get(index):
                with self._held_on_fault(index):
                    attempt.score(mark, misleading)
                    self._check_id(attempt, mark, student, roster)
                misleading |= {attempt.name} if attempt.misleads else set()
            elif cell.role is Role.MANUAL:
                mark_manual(mark, cell)
            elif cell.master and cell.role is Role.TEST and self._is_ordinary(index):
                may_quote = self.first_hidden == len(self.cells) or (
                    index < self.first_hidden and index not in self._repeated
                )
                if reason := mark_test(mark, cell.master.graded, self.replies[index], may_quote):
                    self.result.flags.append(reason)

    def score_nothing(self) -> None:
        """In place of both, where no notebook was handed in."""
        for mark in self.marks.values():
            mark.score, mark.answered = 0.0, False

    def _is_ordinary(self, index: int) -> bool:
        return index in self.replies and not self.rubrics.for_cell(self.cells[index].master)

    def _check_id(
        self, attempt: Attempt, mark: Mark, student: str, roster: Mapping[str, frozenset[str]]
    ) -> None:
        if attempt.entered_id is None or not mark.answered:
            return
        entered = plain_id(attempt.entered_id)
        owners = roster.get(entered, frozenset())
        if entered == plain_id(student) or student in owners:
            return
        if entered and not owners:
            self.result.flags.append(
                f"{mark.name} was marked for the id {attempt.entered_id[:80]!r}, "
                "which is not on the roster."
            )
            return
        whose = f"belongs to {', '.join(sorted(owners))}" if entered else "is blank"
        self.result.flags.append(
            f"{mark.name} is held, because the id entered {whose}. "
            f"For that id's numbers it would earn {mark.score:g} of {mark.points:g}."
        )
        problem = "not yours" if entered else "blank"
        mark.hints = [f"The id in your notebook is {problem}, so a marker will look at this."]
        mark.score, mark.example, mark.mistakes = None, None, []

    @contextmanager
    def _held_on_fault(self, index: int) -> Iterator[None]:
        mark = self.marks[index]
        try:
            yield
        except SandboxError, OSError:
            raise
        except Exception as error:
            mark.score, mark.hints, mark.example = None, ["A marker will look at this."], None
            if isinstance(error, Undecidable):
                self.result.flags.append(f"{mark.name} is held: {error}.")
            else:
                self.result.faults.append(
                    f"{mark.name} is held, for a fault in its rubric: {describe_fault(error)}"
                )


def _blank_marks(cells: Sequence[Cell]) -> Iterator[tuple[int, Mark]]:
    """Each scored cell's mark, with a digest of the work that it is about."""
    since_last_test: list[Cell] = []
    work: list[Cell] = []
    for index, cell in enumerate(cells):
        if _is_students(cell) and cell.kind == "code":
            since_last_test.append(cell)
        if cell.role is Role.TEST:
            work, since_last_test = since_last_test or work, []
        if cell.master and cell.master.is_scored:
            about = {Role.TEST: work, Role.MANUAL: [cell]}.get(cell.role, cells)
            text = json.dumps(
                [(each.source, each.attachments) for each in about if _is_students(each)]
            )
            digest = hashlib.sha256(text.encode()).hexdigest()[:16]
            yield index, Mark(cell.name, cell.master.points, None, digest=digest)


def _is_students(cell: Cell) -> bool:
    return cell.master is None or cell.source != cell.master.released
