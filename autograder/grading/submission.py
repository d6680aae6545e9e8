"""What goes into grading, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.grading.master import Master
from autograder.grading.result import NotebookResult
from autograder.sandbox.policy import Kernel, Policy

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # nbgrader's exchange writes these
LATE_WITHOUT_TIME = "late_without_time.txt"
LATE_ARRIVAL = "late_arrival.txt"  # from `watch`, where it doubts the timestamp


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 30
    notebook_seconds: float = 600
    notebook_bytes: int = 50 * 2**20


@dataclass(frozen=True)
class Plan:
    """All that is the same for every submission of an assignment."""

    assignment: str
    masters: tuple[Master, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)  # they replace the student's
    solutions: Mapping[str, bytes] = field(default_factory=dict)  # Python files, by their paths
    home: str = ""  # the course folder, for the solutions' __file__
    kernels: Mapping[str, Kernel] = field(default_factory=dict)  # by notebook, if it needs one
    roster: Mapping[str, frozenset[str]] = field(default_factory=dict)  # who goes by each plain id
    limits: Limits = Limits()
    policy: Policy = field(default_factory=Policy)
    solution_data: Mapping[str, bytes] = field(default_factory=dict)  # the rest of solutions/


@dataclass(frozen=True)
class Submission:
    student: str
    files: Mapping[str, bytes]
    notebooks: tuple[str, ...] | None = None  # None for all


@dataclass
class Graded:
    student: str
    results: list[NotebookResult] = field(default_factory=list)
    notebooks: dict[str, dict[str, Any]] = field(default_factory=dict)  # run, for autograded/
    written: dict[str, bytes] = field(default_factory=dict)  # files that the notebooks made
