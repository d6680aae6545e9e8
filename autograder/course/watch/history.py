"""The attempts that were collected, kept in the gradebook where no student can reach them."""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import Boolean, Column, DateTime, Integer, MetaData, String, Table, select

from autograder.course.fingerprints import fingerprint
from autograder.course.watch.inbox import Attempt, in_utc
from autograder.grading.submission import SECRET

attempts = Table(
    "autograder_attempt",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("assignment", String(128), nullable=False),
    Column("student", String(255), nullable=False, index=True),
    Column("folder", String(255), nullable=False),  # its name in the exchange
    Column("time", DateTime, nullable=False),
    Column("secret", String(64), nullable=False),  # a digest of it
    Column("answered", Boolean, nullable=False, default=False),
)


@dataclass(frozen=True)
class Latest:
    id: int
    time: datetime
    secret: str

    def is_in(self, stamps: dict[str, bytes]) -> bool:
        return self.secret == _digest(stamps)


def _digest(stamps: dict[str, bytes]) -> str:
    return fingerprint(stamps.get(SECRET, b""))


class History:
    """Counts and due dates are read once, so make it afresh for each use."""

    def __init__(self, gradebook: Any, assignment: str, limit: int) -> None:
        self.db, self.assignment, self.limit = gradebook.db, assignment, limit
        self._ours = attempts.c.assignment == assignment
        attempts.create(gradebook.engine, checkfirst=True)
        students = select(attempts.c.student).where(self._ours, attempts.c.answered)
        self.answered: Counter[str] = Counter(self.db.scalars(students))
        named, submission = api.Assignment.name == assignment, api.SubmittedAssignment
        self._due: datetime | None = self.db.scalar(select(api.Assignment.duedate).where(named))
        extended = select(submission.student_id, submission.extension).where(
            named, submission.assignment_id == api.Assignment.id, submission.extension.is_not(None)
        )
        self._extensions: dict[str, timedelta] = dict(self.db.execute(extended).all())

    def folders(self) -> set[str]:
        return set(self.db.scalars(select(attempts.c.folder).where(self._ours)))

    def unanswered(self) -> list[str]:
        """The students whose latest attempt has had no feedback."""
        query = select(attempts.c.student, attempts.c.answered).where(self._ours)
        latest = dict(self.db.execute(query.order_by(attempts.c.id)).all())
        return [student for student, answered in latest.items() if not answered]

    def latest(self, student: str) -> Latest | None:
        query = select(attempts.c.id, attempts.c.time, attempts.c.secret)
        query = query.where(self._ours, attempts.c.student == student)
        row = self.db.execute(query.order_by(attempts.c.id.desc())).first()
        return Latest(*row) if row else None

    def add(self, attempt: Attempt) -> None:
        row = {"assignment": self.assignment, "student": attempt.student, "time": attempt.time}
        row |= {"folder": attempt.folder.name, "secret": _digest(attempt.stamps)}
        self.db.execute(attempts.insert().values(row))
        self.db.commit()

    def set_answered(self, student: str, attempt: Latest) -> None:
        self.db.execute(attempts.update().where(attempts.c.id == attempt.id).values(answered=True))
        self.db.commit()
        self.answered[student] += 1

    def due(self, student: str) -> datetime:
        """With the student's extension."""
        return self._due + self._extensions.get(student, timedelta()) if self._due else datetime.max

    def why_no_feedback(self, student: str) -> str:
        """By this machine's clock, whatever time the submission gives."""
        if in_utc(time.time()) > self.due(student):
            return "the due date has passed"
        if self.answered[student] >= self.limit:
            return f"the limit of {self.limit} is reached"
        return ""
