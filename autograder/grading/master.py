"""The instructor's notebook, as grading needs it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Role(StrEnum):
    """What a cell is to nbgrader."""

    PLAIN = "plain"  # no nbgrader metadata: the student may change or delete it
    LOCKED = "locked"
    ANSWER = "answer"
    MANUAL = "manual"  # an answer that a person marks
    TEST = "test"
    TASK = "task"


@dataclass(frozen=True)
class MasterCell:
    """One cell of the instructor's notebook, in each of its three texts."""

    kind: str  # "code", "markdown" or "raw"
    role: Role
    released: str  # as students got it
    graded: str  # the same, with hidden tests put back
    model: str  # as the instructor wrote it, with solutions
    name: str = ""  # nbgrader's grade_id
    points: float = 0.0
    id: str = ""  # the notebook format's cell id
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def is_answer(self) -> bool:
        return self.role in (Role.ANSWER, Role.MANUAL)

    @property
    def is_scored(self) -> bool:
        return self.role in (Role.TEST, Role.MANUAL, Role.TASK)


@dataclass(frozen=True)
class Master:
    """One notebook of an assignment. Its name has no `.ipynb`."""

    name: str
    cells: tuple[MasterCell, ...]
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def kernel(self) -> str:
        return str(self.metadata.get("kernelspec", {}).get("name", "python3"))

    @property
    def is_python(self) -> bool:
        language = self.metadata.get("kernelspec", {}).get("language")
        return str(language or self.kernel).lower().startswith("python")


@dataclass(frozen=True)
class Cell:
    """One cell of a restored submission. `master` is None for the student's own cells."""

    kind: str
    source: str
    master: MasterCell | None = None
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def role(self) -> Role:
        return self.master.role if self.master else Role.PLAIN

    @property
    def name(self) -> str:
        return self.master.name if self.master else ""
