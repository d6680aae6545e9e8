"""Where each student stands, read from the gradebook in a few queries."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import func, select

from autograder.course import records
from autograder.course.course import Course
from autograder.grading.result import NotebookResult


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None


@dataclass(frozen=True)
class Grade:
    """A cell's grade as it counts: the marker's if there is one, with any extra credit."""

    score: float
    points: float
    by_marker: bool
    waiting: bool


@dataclass
class NotebookStanding:
    """`result` is None if stock nbgrader graded it. Its marks are in the notebook's order."""

    name: str
    penalty: float
    flagged_by_marker: bool
    result: NotebookResult | None
    grades: dict[str, Grade] = field(default_factory=dict)  # by grade_id
    comments: dict[str, str] = field(default_factory=dict)  # by the answer cell's grade_id

    @property
    def total(self) -> float:
        return max(0.0, sum(grade.score for grade in self.grades.values()) - self.penalty)

    @property
    def points(self) -> float:
        return sum(grade.points for grade in self.grades.values())

    @property
    def concerns(self) -> list[str]:
        marked = (name for name, grade in self.grades.items() if grade.by_marker)
        return self.result.concerns(marked) if self.result else []


@dataclass
class Standing:
    student: Student
    timestamp: datetime | None  # UTC, as is the due date
    due: datetime | None  # with the student's extension
    notebooks: list[NotebookStanding] = field(default_factory=list)

    @property
    def total(self) -> float:
        """With manual marks, less late penalties."""
        return sum(notebook.total for notebook in self.notebooks)

    @property
    def points(self) -> float:
        return sum(notebook.points for notebook in self.notebooks)

    @property
    def waiting(self) -> list[str]:
        """The cells that wait for a marker."""
        return [
            name for each in self.notebooks for name, grade in each.grades.items() if grade.waiting
        ]

    @property
    def concerns(self) -> list[str]:
        """Why a person should look at this submission, apart from routine marking."""
        return list(dict.fromkeys(line for each in self.notebooks for line in each.concerns))


def roster(gradebook: Any) -> list[Student]:
    row = api.Student
    columns = select(row.id, row.first_name, row.last_name, row.email, row.lms_user_id)
    return [Student(*fields) for fields in gradebook.db.execute(columns.order_by(row.id))]


def standings(course: Course, assignment: str, student: str | None = None) -> list[Standing]:
    """One for each graded submission, in the order of the students' ids."""
    submission, notebook = api.SubmittedAssignment, api.SubmittedNotebook
    chosen = [
        notebook.assignment_id == submission.id,
        submission.assignment_id == api.Assignment.id,
        api.Assignment.name == assignment,
        *([submission.student_id == student] if student else []),
    ]
    with course.gradebook() as gradebook:
        results = records.load_results(gradebook, *chosen)
        students = {each.id: each for each in roster(gradebook)}
        rows = gradebook.db.execute(
            select(
                *(submission.student_id, submission.timestamp, submission.extension),
                *(api.Assignment.duedate, api.Notebook.name),
                *(notebook.id, notebook.late_submission_penalty, notebook.flagged),
            )
            .where(notebook.notebook_id == api.Notebook.id, *chosen)
            .order_by(submission.student_id, api.Notebook.name)
        )
        found: dict[str, Standing] = {}
        notebooks = {}
        for who, timestamp, extension, due, name, key, penalty, flagged in rows:
            due = due + extension if due and extension else due
            notebooks[key] = NotebookStanding(name, penalty or 0.0, bool(flagged), results.get(key))
            standing = found.setdefault(who, Standing(students[who], timestamp, due))
            standing.notebooks.append(notebooks[key])
        _add_grades_and_comments(gradebook, notebooks, chosen)
    return list(found.values())


def _add_grades_and_comments(
    gradebook: Any, notebooks: dict[str, NotebookStanding], chosen: list[Any]
) -> None:
    grade, comment, cell = api.Grade, api.Comment, api.BaseCell
    points = func.coalesce(grade.max_score_gradecell, grade.max_score_taskcell)
    for key, name, score, most, manual, waiting in gradebook.db.execute(
        select(
            *(grade.notebook_id, cell.name, grade.score, points),
            *(grade.manual_score, grade.needs_manual_grade),
        ).where(grade.cell_id == cell.id, grade.notebook_id == api.SubmittedNotebook.id, *chosen)
    ):
        if key in notebooks:
            notebooks[key].grades[name] = Grade(score, most, manual is not None, waiting)
    for key, name, text in gradebook.db.execute(
        select(comment.notebook_id, cell.name, comment.manual_comment).where(
            comment.cell_id == cell.id,
            comment.notebook_id == api.SubmittedNotebook.id,
            comment.manual_comment != "",
            *chosen,
        )
    ):
        if key in notebooks:
            notebooks[key].comments[name] = text
