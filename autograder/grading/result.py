"""What grading found, as it is stored in the gradebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass
class Example:
    """One wrong result, as text. `call` is empty where the answer is a value."""

    call: str
    got: str
    expected: str = ""


@dataclass
class Mark:
    """The automatic mark of one scored cell. `score` is None while it waits for a marker."""

    name: str
    points: float
    score: float | None
    title: str = ""
    answered: bool = True

    # For the student.
    hints: list[str] = field(default_factory=list)
    example: Example | None = None

    # For staff only: these hold hidden tests, scoring inputs and right answers.
    mistakes: list[str] = field(default_factory=list)  # the hints that are named mistakes
    failures: list[Example] = field(default_factory=list)
    signature: str = ""  # equal for unnamed wrong answers with equal results
    digest: str = ""  # of the answer, to tell when marked work has changed

    @property
    def shortfall(self) -> str:
        """In a line for staff, why the mark is not full."""
        if not self.failures:
            return " ".join(self.hints)
        failure = self.failures[0]
        if failure.expected:
            return f"{failure.call or 'It'} gave {failure.got}; expected {failure.expected}."
        return failure.got.rpartition("\n")[2]


@dataclass
class NotebookResult:
    name: str
    marks: list[Mark] = field(default_factory=list)
    untouched: list[str] = field(default_factory=list)  # answer cells left as released
    repairs: list[str] = field(default_factory=list)  # told to the student and to staff
    flags: list[str] = field(default_factory=list)  # why a person must look; staff only
    faults: list[str] = field(default_factory=list)  # the grader's own; staff only

    @property
    def score(self) -> float:
        return sum(mark.score or 0.0 for mark in self.marks)

    def concerns(self, marked_by_hand: Iterable[str]) -> list[str]:
        """A fault or flag that opens with a cell's name is settled by a marker's score for it."""
        settled = tuple(f"{name} " for name in marked_by_hand)
        return [line for line in self.faults + self.flags if not line.startswith(settled)]

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> NotebookResult:
        marks = [Mark(**_with_examples(mark)) for mark in stored["marks"]]
        return replace(cls(**stored), marks=marks)


def _with_examples(mark: dict[str, Any]) -> dict[str, Any]:
    return mark | {
        "example": mark["example"] and Example(**mark["example"]),
        "failures": [Example(**failure) for failure in mark["failures"]],
    }
