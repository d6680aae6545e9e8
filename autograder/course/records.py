"""Two tables of our own in nbgrader's gradebook, so that they commit together with the scores."""

import json
from collections.abc import Sequence
from typing import Any

from nbgrader.api import SubmittedNotebook
from sqlalchemy import Column, Integer, MetaData, String, Table, Text, delete, insert, select

from autograder.errors import UserError
from autograder.grading.result import NotebookResult

FORMAT = 1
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


def create_tables(gradebook: Any) -> None:
    _tables.create_all(gradebook.engine)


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
    return json.dumps(content, default=vars)


def load(gradebook: Any, table: Table, *conditions: Any) -> dict[str, tuple[str, dict[str, Any]]]:
    """The fingerprint and content of each row that meets the conditions, by id."""
    found = {}
    for key, version, fingerprint, content in gradebook.db.execute(
        select(table).where(*conditions)
    ):
        if version > FORMAT:
            raise UserError("The gradebook was written by a newer autograder. Upgrade this one.")
        found[key] = fingerprint, json.loads(content)
    return found


def load_results(gradebook: Any, *conditions: Any) -> dict[str, NotebookResult]:
    """The stored results of the submitted notebooks that meet the conditions, by id."""
    rows = load(gradebook, results, results.c.id == SubmittedNotebook.id, *conditions)
    return {key: NotebookResult.from_dict(content) for key, (_, content) in rows.items()}
