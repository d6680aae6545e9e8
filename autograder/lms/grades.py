"""Each student's grade for an assignment, and whether it is final."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from autograder.course.course import Course
from autograder.course.standings import Student
from autograder.course.totals import Total, read_term
from autograder.lms.sheets import as_csv, inert
from autograder.reports.backlog import backlog
from autograder.reports.wording import counted, full_name

FINAL, PROVISIONAL, UNGRADED, MISSING = "final", "provisional", "ungraded", "missing"
HEADINGS = (
    *("assignment", "student_id", "last_name", "first_name", "email", "lms_user_id"),
    *("submitted_utc", "due_utc", "late_penalty", "score", "points", "status", "reason"),
)


class Outcome(NamedTuple):
    """`total` is None unless the status is final or provisional."""

    assignment: str
    student: Student
    points: float
    status: str
    reason: str = ""
    total: Total | None = None

    def __str__(self) -> str:
        who = full_name(self.student)
        return f"{who}: {self.reason}" if self.reason else who


def outcomes(course: Course, assignments: Sequence[str]) -> Iterator[Outcome]:
    """For each assignment, one for everyone who is enrolled or has handed it in."""
    term = read_term(course, assignments)
    excluded = set(course.directory.student_id_exclude.split(","))
    for assignment, graded in term.totals.items():
        behind = backlog(course, assignment, {who: each.timestamp for who, each in graded.items()})
        for who in sorted((term.students.keys() | behind.keys()) - excluded):
            total, status, reason = graded.get(who), MISSING, ""
            if who in behind:
                total, status, reason = None, UNGRADED, behind[who]
            elif total:
                reason = "; ".join(_reservations(total))
                status = PROVISIONAL if reason else FINAL
            student = term.students.get(who) or Student(who)
            yield Outcome(assignment, student, term.points[assignment], status, reason, total)


def _reservations(total: Total) -> Iterator[str]:
    if total.waiting:
        yield f"waits for a marker in {', '.join(total.waiting)}"
    if total.unscored > 0:
        yield f"has no mark for {counted(total.unscored, 'question')}"
    if total.flagged_by_marker:
        yield "flagged in formgrader"
    for concern in total.concerns:
        yield concern.removesuffix(".")


def plain_csv(grades: Iterable[Outcome]) -> str:
    cell = cache(_cell)  # most values are in many rows
    return as_csv([HEADINGS, *(list(map(cell, _row(each))) for each in grades)])


def _row(outcome: Outcome) -> tuple[object, ...]:
    student, total = outcome.student, outcome.total
    work = (total.timestamp, total.due, total.penalty, total.score) if total else (None,) * 4
    return (
        *(outcome.assignment, student.id, student.last_name, student.first_name),
        *(student.email, student.lms_user_id, *work),
        *(outcome.points, outcome.status, outcome.reason),
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 4):.10g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return "" if value is None else inert(str(value))
