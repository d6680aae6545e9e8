"""Each submission's total, added up by the database.

`standings` gives every mark and hint, which for a whole term is too much to read.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import func, select

from autograder.course import records
from autograder.course.course import Course
from autograder.course.standings import Student, roster

# How a stored result begins if it has no fault or flag. Any other is read in full.
_UNTROUBLED = '{"faults": [], "flags": [],'


@dataclass(slots=True)
class Total:
    timestamp: datetime | None  # UTC, as is the due date
    due: datetime | None  # with the student's extension
    unscored: int  # how many of the assignment's scored cells have no grade
    score: float = 0.0  # with manual marks, less late penalties
    penalty: float = 0.0
    flagged_by_marker: bool = False
    waiting: list[str] = field(default_factory=list)  # the cells that wait for a marker
    concerns: list[str] = field(default_factory=list)  # other reasons for a person to look


@dataclass(frozen=True)
class Term:
    students: dict[str, Student]
    points: Counter[str]  # by assignment
    totals: dict[str, dict[str, Total]]  # by assignment, then by student id


def read_term(course: Course, assignments: Sequence[str]) -> Term:
    with course.gradebook() as gradebook:
        points: Counter[str] = Counter()
        cells: Counter[str] = Counter()
        for kind in (api.GradeCell, api.TaskCell):
            for name, most in gradebook.db.execute(
                select(api.Assignment.name, kind.max_score).where(
                    kind.notebook_id == api.Notebook.id,
                    api.Notebook.assignment_id == api.Assignment.id,
                )
            ):
                points[name] += most
                cells[name] += 1
        totals = _totals(gradebook, {name: cells[name] for name in assignments})
        return Term({each.id: each for each in roster(gradebook)}, points, totals)


def _totals(gradebook: Any, cells: dict[str, int]) -> dict[str, dict[str, Total]]:
    """`cells` says how many scored cells each of the assignments has."""
    submission, notebook, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
    # This is read first, so that a mark given meanwhile is never both missing and called final.
    waiting = _cells_where(gradebook, grade.needs_manual_grade)
    is_troubled = ~records.results.c.content.startswith(_UNTROUBLED)
    marked = _cells_where(
        gradebook,
        grade.notebook_id.in_(select(records.results.c.id).where(is_troubled)),
        grade.manual_score.is_not(None),
    )
    chosen = (
        notebook.assignment_id == submission.id,
        submission.assignment_id == api.Assignment.id,
        api.Assignment.name.in_(cells),
    )
    graded = select(func.count()).where(grade.notebook_id == notebook.id).scalar_subquery()
    rows = gradebook.db.execute(
        select(
            *(api.Assignment.name, api.Assignment.duedate, submission.extension),
            *(submission.student_id, submission.timestamp, notebook.id, notebook.flagged),
            *(notebook.score, func.coalesce(notebook.late_submission_penalty, 0.0), graded),
        ).where(*chosen)
    ).all()
    troubled = records.load_results(gradebook, is_troubled, *chosen)

    found: dict[str, dict[str, Total]] = {name: {} for name in cells}
    for name, due, extension, who, timestamp, key, flagged, score, penalty, count in rows:
        if (total := found[name].get(who)) is None:
            own_due = due + extension if due and extension else due
            total = found[name][who] = Total(timestamp, own_due, cells[name])
        total.score += max(0.0, score - penalty)
        total.penalty += penalty
        total.unscored -= count
        total.flagged_by_marker |= bool(flagged)
        total.waiting += waiting.get(key, ())
        if result := troubled.get(key):
            total.concerns = list(dict.fromkeys(total.concerns + result.concerns(marked[key])))
    return found


def _cells_where(gradebook: Any, *conditions: Any) -> defaultdict[str, list[str]]:
    """The names of the cells whose grades meet the conditions, by submitted notebook."""
    names = defaultdict(list)
    for key, name in gradebook.db.execute(
        select(api.Grade.notebook_id, api.BaseCell.name)
        .where(api.Grade.cell_id == api.BaseCell.id, *conditions)
        .order_by(api.BaseCell.name)
    ):
        names[key].append(name)
    return names
