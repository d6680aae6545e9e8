"""Late penalties, from the course's nbgrader plugin."""

from collections.abc import Collection
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update

from autograder.course.course import Course
from autograder.errors import UserError


class Penalties:
    """They follow due dates and extensions, so no notebook need run again."""

    def __init__(self, course: Course, gradebook: Any, assignment: str) -> None:
        self.db, self.assignment = gradebook.db, assignment
        assigner = course.configured(AssignLatePenalties)
        self.plugin = course.configured(assigner.plugin_class) if assigner.enabled else None

    def assign(self, students: Collection[str]) -> None:
        """The caller commits."""
        if self.plugin is None:
            return
        submission, notebook = api.SubmittedAssignment, api.SubmittedNotebook
        query = select(
            *(submission.student_id, submission.timestamp, submission.extension),
            *(
                api.Assignment.duedate,
                notebook.id,
                notebook.score,
                notebook.late_submission_penalty,
            ),
        ).where(
            notebook.assignment_id == submission.id,
            submission.assignment_id == api.Assignment.id,
            api.Assignment.name == self.assignment,
            submission.student_id.in_(students),
        )
        changes = []
        for student, timestamp, extension, due, row, score, old in self.db.execute(query).all():
            due = due + extension if due and extension else due
            penalty = None
            if timestamp and due and timestamp > due:
                penalty = _ask(self.plugin, student, score, (timestamp - due).total_seconds())
            if penalty != old:
                changes.append({"id": row, "late_submission_penalty": penalty})
        if changes:
            self.db.execute(update(notebook), changes)


def _ask(plugin: Any, student: str, score: float, seconds_late: float) -> float | None:
    try:
        penalty = plugin.late_submission_penalty(student, score, seconds_late)
        return None if penalty is None else min(max(0.0, float(penalty)), score)
    except Exception as error:
        raise UserError(f"The late-penalty plugin failed for {student}: {error!r}") from error
