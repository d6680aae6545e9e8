"""Tables of our own in nbgrader's gradebook, so that they commit together with the scores."""

import json
from collections.abc import Sequence
from typing import Any

from nbgrader.api import Notebook, SubmittedNotebook
from sqlalchemy import Column, Integer, MetaData, String, Table, Text, delete, insert, select
from sqlalchemy.schema import CreateTable

from autograder.errors import UserError
from autograder.grading.result import NotebookResult

FORMAT = 1
# Without these, nbgrader reads the whole class's grades to add up each student's.
INDEXED = {"grade": "notebook_id", "comment": "notebook_id", "submitted_notebook": "assignment_id"}
_tables = MetaData()
results = Table(
    "autograder_result",
    _tables,
    Column("id", String(32), primary_key=True),  # of nbgrader's submitted_notebook
    Column("format", Integer, nullable=False),
    Column("fingerprint", String(64), nullable=False),
    Column("content", Text, nullable=False),
)
masters = Table(
    "autograder_master",
    _tables,
    Column("id", String(32), primary_key=True),  # of nbgrader's notebook
    Column("format", Integer, nullable=False),
    Column("fingerprint", String(64), nullable=False),
    Column("content", Text, nullable=False),
)
aliases = Table(
    "autograder_alias",
    _tables,
    Column("student_id", String(128), primary_key=True),
    Column("kind", String(16), primary_key=True),  # "canvas", "sis", "login" or "email"
    Column("value", Text, nullable=False),
)
receipts = Table(
    "autograder_receipt",
    _tables,
    Column("assignment", String(128), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("content", Text, nullable=False),
)


def create_tables(gradebook: Any) -> None:
    """Those that are missing. A gradebook that a later version has written to is refused."""
    for table in _tables.sorted_tables:
        gradebook.db.execute(CreateTable(table, if_not_exists=True))
    if gradebook.engine.name in ("sqlite", "postgresql"):  # MySQL makes its own
        for name, column in INDEXED.items():
            index = f"CREATE INDEX IF NOT EXISTS autograder_by_{name} ON {name} ({column})"
            gradebook.db.connection().exec_driver_sql(index)
    gradebook.db.commit()
    for table in (results, masters):
        if gradebook.db.scalar(select(table.c.id).where(table.c.format > FORMAT).limit(1)):
            raise UserError("The gradebook was written by a newer autograder. Upgrade this one.")


def forget_orphans(gradebook: Any) -> None:
    """nbgrader removes students and notebooks without knowing of our rows. The caller commits."""
    for table, owner in ((results, SubmittedNotebook), (masters, Notebook)):
        gradebook.db.execute(delete(table).where(table.c.id.not_in(select(owner.id))))


def store(gradebook: Any, table: Table, rows: Sequence[tuple[str, str, object]]) -> None:
    """Replace rows of (id, fingerprint, dataclass). The caller commits."""
    if rows:
        gradebook.db.execute(delete(table).where(table.c.id.in_([row[0] for row in rows])))
        gradebook.db.execute(
            insert(table),
            [
                {"id": key, "format": FORMAT, "fingerprint": mark, "content": _as_json(content)}
                for key, mark, content in rows
            ],
        )


def _as_json(content: object) -> str:
    """Sorted, a result begins with its faults and flags, where `totals` looks for them."""
    return json.dumps(content, default=vars, sort_keys=isinstance(content, NotebookResult))


def load(gradebook: Any, table: Table, *conditions: Any) -> dict[str, tuple[str, dict[str, Any]]]:
    """The fingerprint and content of each row that meets the conditions, by id."""
    rows = gradebook.db.execute(select(table).where(*conditions))
    return {key: (fingerprint, json.loads(content)) for key, _, fingerprint, content in rows}


def load_results(gradebook: Any, *conditions: Any) -> dict[str, NotebookResult]:
    """The stored results of the submitted notebooks that meet the conditions, by id."""
    rows = load(gradebook, results, results.c.id == SubmittedNotebook.id, *conditions)
    return {key: NotebookResult.from_dict(content) for key, (_, content) in rows.items()}
