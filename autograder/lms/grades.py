"""Each student's grade for an assignment, and whether it is final."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course.course import Course
from autograder.course.enrolment import Enrolment
from autograder.course.standings import Standing, Student, standings
from autograder.grading.submission import TIMESTAMP
from autograder.lms.sheets import as_csv, inert
from autograder.reports.wording import full_name

FINAL, PROVISIONAL, UNGRADED, MISSING = "final", "provisional", "ungraded", "missing"
HEADINGS = (
    *("assignment", "student_id", "last_name", "first_name", "email", "lms_user_id"),
    *("submitted_utc", "due_utc", "late_penalty", "score", "points", "status", "reason"),
)


@dataclass(frozen=True)
class Outcome:
    """`standing` is None unless the status is final or provisional."""

    assignment: str
    student: Student
    points: float
    status: str
    reason: str = ""
    standing: Standing | None = None

    def __str__(self) -> str:
        who = full_name(self.student)
        return f"{who}: {self.reason}" if self.reason else who


def outcomes(course: Course, assignment: str, known: Enrolment) -> list[Outcome]:
    """One for everyone who is enrolled or has handed it in."""
    graded = {each.student.id: each for each in standings(course, assignment)}
    submitted = set(course.students_in("submitted", assignment))
    excluded = set(course.directory.student_id_exclude.split(","))
    found = []
    for who in sorted((known.students.keys() | submitted) - excluded):
        standing, status, reason = graded.get(who), MISSING, ""
        if who in submitted and not (standing and _is_graded(course, assignment, who)):
            reason = "the latest attempt is not graded" if standing else "not graded"
            standing, status = None, UNGRADED
        elif standing:
            reason = "; ".join(_reservations(standing, known.points))
            status = PROVISIONAL if reason else FINAL
        student = known.students.get(who) or Student(who)
        found.append(Outcome(assignment, student, known.points, status, reason, standing))
    return found


def _is_graded(course: Course, assignment: str, student: str) -> bool:
    """As formgrader sees it: there is a graded copy, of the attempt with this timestamp."""
    copy = course.path("autograded", assignment, student)
    return copy.is_dir() and _stamp(copy) == _stamp(course.path("submitted", assignment, student))


def _stamp(folder: Path) -> bytes:
    try:
        return (folder / TIMESTAMP).read_bytes().strip()
    except OSError:
        return b""


def _reservations(standing: Standing, points: float) -> Iterator[str]:
    if standing.waiting:
        yield f"waits for a marker in {', '.join(standing.waiting)}"
    if standing.points < points - 1e-6:
        yield f"only {standing.points:g} of the {points:g} points were graded"
    if any(notebook.flagged_by_marker for notebook in standing.notebooks):
        yield "flagged in formgrader"
    yield from (concern.removesuffix(".") for concern in standing.concerns)


def plain_csv(grades: Iterable[Outcome]) -> str:
    return as_csv([HEADINGS, *([inert(_text(cell)) for cell in _row(each)] for each in grades)])


def _row(outcome: Outcome) -> tuple[object, ...]:
    student, standing = outcome.student, outcome.standing
    work: tuple[object, ...] = (None,) * 4
    if standing:
        penalty = sum(notebook.penalty for notebook in standing.notebooks)
        work = standing.timestamp, standing.due, penalty, standing.total
    return (
        *(outcome.assignment, student.id, student.last_name, student.first_name),
        *(student.email, student.lms_user_id, *work),
        *(outcome.points, outcome.status, outcome.reason),
    )


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 4):.10g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return "" if value is None else str(value)
