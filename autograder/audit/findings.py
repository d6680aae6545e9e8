"""What an audit found."""

from dataclasses import dataclass, field


@dataclass
class Findings:
    """Those of one question. Only `problems` fail the audit."""

    name: str
    is_ordinary: bool = False  # scored by nbgrader's asserts, with no rubric
    shown: list[str] = field(default_factory=list)  # what was tried and held
    problems: list[str] = field(default_factory=list)  # each says what to mend
    notes: list[str] = field(default_factory=list)
    changes: int = 0
    survivors: list[str] = field(default_factory=list)  # the changes that kept full marks

    def record(self, claim: str, problems: list[str]) -> None:
        self.problems += problems
        if not problems:
            self.shown.append(claim)
