"""Students as an LMS knows them, and which of their attempts was taken in."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import delete, insert, select, update

from autograder.course import records
from autograder.course.course import Course
from autograder.course.standings import Student, roster

Aliases = dict[str, dict[str, str]]  # by student id, then by kind


@dataclass(frozen=True)
class Receipt:
    """The attempt that was imported."""

    lms: str
    number: str  # Canvas's user id, or Moodle's participant id for this assignment
    order: int  # greater for a later attempt; 0 if unknown
    prefixes: dict[str, str]  # what the LMS put before each file's name
    digests: list[str]  # of the files of each attempt so far, this one last


@dataclass(frozen=True)
class Enrolment:
    """What the gradebook knows of the class and of one assignment."""

    students: dict[str, Student]
    aliases: Aliases
    receipts: dict[str, Receipt]
    due: datetime | None  # UTC
    points: float


def aliases(gradebook: Any) -> Aliases:
    """Every id that an LMS has given for each student; nbgrader's own table has room for one."""
    found: Aliases = defaultdict(dict)
    for student, kind, value in gradebook.db.execute(select(records.aliases)):
        found[student][kind] = value
    return dict(found)


def load(course: Course, assignment: str) -> Enrolment:
    with course.gradebook() as gradebook:
        known, query = aliases(gradebook), gradebook.db.execute
        receipts = query(
            select(records.receipts).where(records.receipts.c.assignment == assignment)
        )
        received = {student: Receipt(**json.loads(content)) for _, student, content in receipts}
        facts = select(api.Assignment.duedate, api.Assignment.max_score)
        due, points = query(facts.where(api.Assignment.name == assignment)).first() or (None, 0.0)
        students = {each.id: each for each in roster(gradebook)}
    return Enrolment(students, known, received, due, points)


def save(
    course: Course,
    assignment: str,
    students: Sequence[Student],
    names: Aliases,
    receipts: dict[str, Receipt],
) -> None:
    """Add or replace all of these in one transaction."""
    with course.gradebook() as gradebook:
        run = gradebook.db.execute
        enrolled = set(run(select(api.Student.id)).scalars())
        if names:
            run(delete(records.aliases).where(records.aliases.c.student_id.in_(names)))
        if receipts:
            ours = (
                records.receipts.c.assignment == assignment,
                records.receipts.c.student_id.in_(receipts),
            )
            run(delete(records.receipts).where(*ours))
        alias_rows = [
            {"student_id": student, "kind": kind, "value": value}
            for student, kinds in names.items()
            for kind, value in kinds.items()
        ]
        receipt_rows = [
            {"assignment": assignment, "student_id": student, "content": json.dumps(vars(receipt))}
            for student, receipt in receipts.items()
        ]
        for statement, rows in (
            (insert(api.Student), [vars(each) for each in students if each.id not in enrolled]),
            (update(api.Student), [vars(each) for each in students if each.id in enrolled]),
            (insert(records.aliases), alias_rows),
            (insert(records.receipts), receipt_rows),
        ):
            if rows:
                run(statement, rows)
        gradebook.db.commit()
