"""Grading an assignment: choose what has changed, have it graded, and record the results."""

import errno
import fnmatch
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import product
from typing import Any

from nbgrader.preprocessors import Execute

from autograder.course import records
from autograder.course.course import Course
from autograder.course.fingerprints import fingerprint, fingerprint_of_files
from autograder.course.ledger import Entry, Ledger
from autograder.course.penalties import Penalties
from autograder.course.plans import known_ids, make_plan
from autograder.course.publish import Publisher
from autograder.course.source_cells import current_masters
from autograder.course.standings import roster
from autograder.course.submitted import Submitted, read_submitted
from autograder.errors import UserError
from autograder.grading.master import Role
from autograder.grading.pool import Scheduler
from autograder.grading.result import NotebookResult
from autograder.grading.rubrics import load_rubrics
from autograder.grading.submission import Graded, Plan, Submission

COMMIT_SECONDS, COMMIT_SIZE = 1.0, 200
TELLING_CLASS = 5  # if so many all get 0, the test or the sandbox's limits may be the cause
UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds such bytes of a file's name
NOT_ENROLLED = "is not in the gradebook, and Autograde.create_student is off."
NOT_TEXT = "has a folder whose name is not UTF-8. Rename it."
Progress = Callable[[Iterator[Graded], int], Iterable[Graded]]


@dataclass
class Outcome:
    graded: dict[str, list[NotebookResult]] = field(default_factory=dict)  # without their marks
    unchanged: int = 0
    refused: dict[str, str] = field(default_factory=dict)  # why each student was not graded
    moved: dict[str, tuple[float, float]] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)
    points: float = 0.0
    waiting: int = 0  # answers for a marker
    unearned: list[str] = field(default_factory=list)  # tests that gave everyone in this run 0

    @property
    def faults(self) -> list[str]:
        results = (result for each in self.graded.values() for result in each)
        return list(dict.fromkeys(fault for result in results for fault in result.faults))


def matching(names: Collection[str], pattern: str) -> list[str]:
    """A name is taken as it stands before it is tried as a glob: ids may hold brackets."""
    return [pattern] if pattern in names else fnmatch.filter(names, pattern)


def grade_assignment(
    course: Course,
    assignment: str,
    scheduler: Scheduler,
    *,
    students: Collection[str] | None = None,
    notebook: str = "*",
    force: bool = False,
    confined: bool = True,
    progress: Progress = lambda results, _: results,
) -> Outcome:
    """`students` defaults to all who submitted. `notebook` is a name or a glob."""
    if not course.configured(Execute).enabled:
        raise UserError(
            "Only a test that has run can earn points, so nothing is graded with --no-execute or "
            "Execute.enabled = False. Grade without it."
        )
    with course.exclusively(), course.gradebook() as gradebook:
        submitters = course.students_in("submitted", assignment)
        masters = current_masters(course, gradebook, assignment)
        plan = make_plan(course, assignment, masters, confined, known_ids(gradebook, submitters))
        if not (notebooks := matching([master.name for master in masters], notebook)):
            raise UserError(f"No notebook of {assignment} matches {notebook!r}.")
        session = _Session(course, gradebook, plan, tuple(notebooks))
        session.run(submitters if students is None else students, scheduler, force, progress)
        return session.outcome


def _met_a_full_disk(graded: Graded) -> bool:
    """Right code fails then, and its result may still be saved, on this disk or another."""
    cells = (cell for notebook in graded.notebooks.values() for cell in notebook["cells"])
    errors = [each.get("evalue", "") for cell in cells for each in cell.get("outputs", ())]
    errors += [f.got for result in graded.results for mark in result.marks for f in mark.failures]
    causes = [os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT)]
    return any(cause in error for error in errors for cause in causes)


class _Session:
    def __init__(self, course: Course, gradebook: Any, plan: Plan, notebooks: tuple[str, ...]):
        self.course, self.gradebook, self.plan, self.notebooks = course, gradebook, plan, notebooks
        self.ledger = Ledger(gradebook, plan.assignment)
        self.penalties = Penalties(course, gradebook, plan.assignment)
        self.publisher = Publisher(course, plan)
        self.outcome = Outcome()
        solutions = {path: plan.solutions[path] for path in load_rubrics(plan).files}
        solutions |= dict(plan.solution_data) if solutions else {}
        policy = plan.policy
        self._plan_fingerprint = fingerprint(
            version("autograder"),
            [
                [(c.kind, c.role, c.name, c.points, c.graded, c.model) for c in master.cells]
                for master in plan.masters
            ],
            *map(fingerprint_of_files, (plan.files, solutions)),
            (plan.limits, plan.kernels, policy.readable, policy.environment),
            (policy.memory_bytes, policy.disk_bytes, policy.max_tasks),
        )
        self._in_flight: dict[str, Submitted] = {}
        self._pending: list[Entry] = []
        self._zeros: Counter[tuple[str, str]] = Counter()  # by notebook and cell
        self._adopted: set[tuple[str, str]] = set()  # notebooks that only stock nbgrader has graded

    def run(
        self, students: Collection[str], scheduler: Scheduler, force: bool, progress: Progress
    ) -> None:
        students = self._admitted(students)
        known, before = self.ledger.fingerprints(), self.ledger.totals()
        stale = [each for each in students if force or not self._is_current(each, known)]
        self._adopted = set(product(before, self.notebooks)) - known.keys()
        self.outcome.unchanged = len(students) - len(stale)
        if stale:
            records.forget_orphans(self.gradebook)
            self.gradebook.db.commit()
            results = scheduler(self.plan, map(self._submission, stale), len(stale))
            with closing(results):
                self._record_all(progress(results, len(stale)))
        self.penalties.assign(students)
        self.gradebook.db.commit()
        after = self.ledger.totals()
        self.outcome.totals = {each: after[each] for each in students if each in after}
        self.outcome.moved = {
            student: (before[student], total)
            for student, total in self.outcome.totals.items()
            if student in before and abs(before[student] - total) > 1e-9
        }
        cells = (cell for master in self.plan.masters for cell in master.cells)
        self.outcome.points = sum(cell.points for cell in cells if cell.is_scored)
        self.outcome.waiting = self.ledger.waiting()
        self.outcome.unearned = [
            cell.name
            for master in self.plan.masters
            for cell in master.cells
            if cell.role is Role.TEST and cell.points
            if self._zeros[master.name, cell.name] >= max(TELLING_CLASS, len(stale))
        ]

    def _admitted(self, students: Collection[str]) -> Collection[str]:
        refused = self.outcome.refused
        if not self.course.converter_settings().create_student:
            strangers = set(students) - {student.id for student in roster(self.gradebook)}
            refused |= dict.fromkeys(sorted(strangers), NOT_ENROLLED)
        refused |= dict.fromkeys(filter(UNDECODED.search, students), NOT_TEXT)
        return [student for student in students if student not in refused]

    def _is_current(self, student: str, known: dict[tuple[str, str], str]) -> bool:
        if not all((student, name) in known for name in self.notebooks):
            return False
        now = self._fingerprint(read_submitted(self.course, self.plan.assignment, student))
        return all(
            known[student, name] == now and self.publisher.is_from(now, student, name)
            for name in self.notebooks
        )

    def _fingerprint(self, submitted: Submitted) -> str:
        return fingerprint(self._plan_fingerprint, submitted.fingerprint)

    def _submission(self, student: str) -> Submission:
        self._in_flight[student] = read_submitted(self.course, self.plan.assignment, student)
        return Submission(student, self._in_flight[student].files, self.notebooks)

    def _record_all(self, results: Iterable[Graded]) -> None:
        committed = time.monotonic()
        try:
            for graded in results:
                self._record(graded)
                if (
                    len(self._pending) >= COMMIT_SIZE
                    or time.monotonic() > committed + COMMIT_SECONDS
                ):
                    self._commit()
                    committed = time.monotonic()
        finally:
            self._commit()

    def _record(self, graded: Graded) -> None:
        """The folder goes first: if the run ends before the commit, the next does both again."""
        submitted = self._in_flight.pop(graded.student)
        timestamp = submitted.timestamp()
        graded.results[0].repairs[:0] = submitted.notes
        graded.results[0].flags[:0] = submitted.flags
        entry = Entry(graded.student, timestamp, self._fingerprint(submitted), graded.results)
        if _met_a_full_disk(graded):
            entry.fingerprint = ""
            graded.results[0].flags.append("The disk was full. The next run grades this again.")
        entry.as_stock_saw = {
            name
            for name in graded.notebooks
            if (graded.student, name) in self._adopted
            and self.publisher.is_as_stock_saw(entry, name, submitted.files)
        }
        self.publisher.publish(graded, submitted.files, entry)
        self._pending.append(entry)
        for result in graded.results:
            self._zeros.update((result.name, mark.name) for mark in result.marks if mark.score == 0)
        self.outcome.graded[graded.student] = [replace(each, marks=[]) for each in graded.results]

    def _commit(self) -> None:
        entries, self._pending = self._pending, []
        if entries:
            self.ledger.write(entries)
            self.penalties.assign([entry.student for entry in entries])
            self.gradebook.db.commit()
