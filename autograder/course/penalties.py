"""Late penalties, from the course's nbgrader plugin."""

from collections.abc import Collection
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update

from autograder.course.course import Course
from autograder.errors import UserError


def assign_penalties(
    course: Course, gradebook: Any, assignment: str, students: Collection[str]
) -> None:
    """They follow due dates and extensions, so no notebook need run again. The caller commits."""
    assigner = AssignLatePenalties(parent=course)
    if not assigner.enabled:
        return
    assigner.init_plugin()
    submission, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    query = select(
        *(submission.student_id, submission.timestamp, submission.extension),
        *(api.Assignment.duedate, notebook.id, notebook.late_submission_penalty),
    ).where(
        notebook.assignment_id == submission.id,
        submission.assignment_id == api.Assignment.id,
        api.Assignment.name == assignment,
        submission.student_id.in_(students),
    )
    changes = []
    for student, timestamp, extension, due, row, old in gradebook.db.execute(query).all():
        due = due + extension if due and extension else due
        penalty = None
        if timestamp and due and timestamp > due:
            score = gradebook.db.scalar(select(notebook.score).where(notebook.id == row))
            penalty = _ask(assigner.plugin_inst, student, score, (timestamp - due).total_seconds())
        if penalty != old:
            changes.append({"id": row, "late_submission_penalty": penalty})
    if changes:
        gradebook.db.execute(update(notebook), changes)


def _ask(plugin: Any, student: str, score: float, seconds_late: float) -> float | None:
    try:
        penalty = plugin.late_submission_penalty(student, score, seconds_late)
    except Exception as error:
        raise UserError(f"The late-penalty plugin failed for {student}: {error!r}") from error
    return None if penalty is None else float(min(max(penalty, 0), score))
