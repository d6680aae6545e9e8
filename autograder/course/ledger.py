"""Writes results into nbgrader's gradebook, many students to a transaction.

Only the autograder's columns are set, and each in one statement, so that a marker's work during a
run is never overwritten.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Boolean, bindparam, case, func, insert, select, update

from autograder.course import records
from autograder.grading.result import NotebookResult

NO_RESPONSE = "No response."
Row = dict[str, Any]


@dataclass
class Entry:
    student: str
    timestamp: datetime | None
    fingerprint: str
    results: list[NotebookResult]
    # Notebooks that stock nbgrader graded last, and whose answers are still the same.
    as_stock_saw: set[str] = field(default_factory=set)


class Ledger:
    def __init__(self, gradebook: Any, assignment: str) -> None:
        self.gradebook, self._execute = gradebook, gradebook.db.execute
        gradebook.db.expire_all()
        found = gradebook.find_assignment(assignment)
        self.assignment_id: str = found.id
        self._notebooks = {each.name: each.id for each in found.notebooks}
        self._graded = {
            each.name: {cell.name: cell.id for cell in each.grade_cells + each.task_cells}
            for each in found.notebooks
        }
        self._commented = {
            each.name: {cell.name: cell.id for cell in each.solution_cells + each.task_cells}
            for each in found.notebooks
        }
        self._ours = (
            api.SubmittedAssignment.assignment_id == self.assignment_id,
            api.SubmittedNotebook.assignment_id == api.SubmittedAssignment.id,
        )

    def fingerprints(self) -> dict[tuple[str, str], str]:
        """What each student's notebook was last graded from."""
        query = select(
            api.SubmittedAssignment.student_id, api.Notebook.name, records.results.c.fingerprint
        ).where(
            *self._ours,
            api.Notebook.id == api.SubmittedNotebook.notebook_id,
            records.results.c.id == api.SubmittedNotebook.id,
        )
        return {(student, name): mark for student, name, mark in self._execute(query)}

    def totals(self) -> dict[str, float]:
        """Each graded student's score, less any late penalty."""
        submission = api.SubmittedAssignment
        query = select(
            submission.student_id, api.SubmittedNotebook.score,
            api.SubmittedNotebook.late_submission_penalty,
        ).where(*self._ours)  # fmt: skip
        totals: dict[str, float] = {}
        for student, score, penalty in self._execute(query):
            totals[student] = totals.get(student, 0.0) + score - (penalty or 0.0)
        return totals

    def waiting(self) -> int:
        """How many answers wait for a marker."""
        ours = *self._ours, api.Grade.notebook_id == api.SubmittedNotebook.id
        query = select(func.count(api.Grade.id)).where(*ours, api.Grade.needs_manual_grade)
        return int(self._execute(query).scalar())

    def write(self, entries: Sequence[Entry]) -> None:
        """The caller commits."""
        students = [entry.student for entry in entries]
        self._rows(api.Student, ("id",), [(student,) for student in students])
        submissions = self._rows(
            api.SubmittedAssignment,
            ("student_id", "assignment_id"),
            [(student, self.assignment_id) for student in students],
        )
        notebooks = self._rows(
            api.SubmittedNotebook,
            ("assignment_id", "notebook_id"),
            [
                (key, notebook)
                for key in submissions.values()
                for notebook in self._notebooks.values()
            ],
        )
        names = {key: name for name, key in self._notebooks.items()}
        for model, cells in ((api.Grade, self._graded), (api.Comment, self._commented)):
            pairs = [
                (row, c) for (_, of), row in notebooks.items() for c in cells[names[of]].values()
            ]
            self._rows(model, ("notebook_id", "cell_id"), pairs)

        times, results, same = [], [], set()
        for entry in entries:
            submission = submissions[entry.student, self.assignment_id]
            times.append({"id": submission, "timestamp": entry.timestamp})
            for result in entry.results:
                # A result with a fault of the grader's is never up to date.
                mark = "" if result.faults else entry.fingerprint
                row = notebooks[submission, self._notebooks[result.name]]
                results.append((row, mark, result))
                if result.name in entry.as_stock_saw:
                    same.add(row)
        self._execute(update(api.SubmittedAssignment), times)
        self._set_marks({row: result for row, _, result in results}, same)
        records.store(self.gradebook, records.results, results)

    def _rows(
        self, model: Any, columns: tuple[str, ...], wanted: Sequence[tuple[str, ...]]
    ) -> dict[tuple[str, ...], str]:
        """The id of the row with each of these keys, made if need be."""
        table = model.__table__
        query = select(table.c.id, *(table.c[column] for column in columns))
        for index, column in enumerate(columns):
            query = query.where(table.c[column].in_({key[index] for key in wanted}))
        ids = {tuple(key): row for row, *key in self._execute(query)}
        new = {key: api.new_uuid() for key in wanted if key not in ids}
        rows = [{"id": row} | dict(zip(columns, key, strict=True)) for key, row in new.items()]
        self._many(insert(table), rows)
        return ids | new

    def _set_marks(self, results: dict[str, NotebookResult], same: set[str]) -> None:
        earlier = records.load_results(self.gradebook, api.SubmittedNotebook.id.in_(results))
        grades, comments = [], []
        for row, result in results.items():
            before = {
                m.name: (m.digest, m.points) for m in earlier.get(row, NotebookResult("")).marks
            }
            for mark in result.marks:
                is_new = before.get(mark.name) != (mark.digest, mark.points)
                grades.append(
                    {"row": row, "cell": self._graded[result.name][mark.name], "score": mark.score}
                    | {"waits": mark.score is None}
                    | {"changed": row not in same and is_new}
                )
            for name, cell in self._commented[result.name].items():
                text = NO_RESPONSE if name in result.untouched else None
                comments.append({"row": row, "cell": cell, "text": text})
        grade, comment = api.Grade.__table__, api.Comment.__table__
        queued = case(
            (grade.c.manual_score.is_(None), bindparam("waits", type_=Boolean)),
            (bindparam("changed", type_=Boolean), True),
            (grade.c.auto_score.is_distinct_from(bindparam("score")), True),
            else_=grade.c.needs_manual_grade,
        )
        self._many(
            # In this order, since MySQL lets each assignment see those before it.
            _one_cell(grade).ordered_values(
                (grade.c.needs_manual_grade, queued), (grade.c.auto_score, bindparam("score"))
            ),
            grades,
        )
        self._many(_one_cell(comment).values(auto_comment=bindparam("text")), comments)

    def _many(self, statement: Any, rows: Iterable[Row]) -> None:
        if rows := list(rows):
            self._execute(statement, rows)


def _one_cell(table: Any) -> Any:
    return update(table).where(
        table.c.notebook_id == bindparam("row"), table.c.cell_id == bindparam("cell")
    )
