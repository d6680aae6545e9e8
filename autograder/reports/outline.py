"""A notebook's cells, gathered into questions."""

import re
from dataclasses import dataclass, field, replace

from autograder.grading.master import Role
from autograder.reports.cells import ShownCell

_FENCE_OR_HEADING = re.compile(
    r"^(```|~~~)(?s:.*?)(?:^\1|\Z)|^#{1,6}[ \t]+(?P<title>\S.{0,200})$", re.MULTILINE
)
_POINTS = re.compile(r"[(\[][\d.]+ ?(?:points?|pts?|marks?)[)\]]$", re.IGNORECASE)
_RULE = "- \n"  # authors often rule a line above a heading
SCORED = (Role.TEST, Role.MANUAL, Role.TASK)


@dataclass
class Question:
    heading: str = ""
    statement: list[ShownCell] = field(default_factory=list)
    work: list[ShownCell] = field(default_factory=list)  # from its first answer to its last test
    sequel: list[ShownCell] = field(default_factory=list)  # up to the next statement

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(cell.name for cell in self.work if cell.role is not Role.PLAIN))

    def takes(self, cell: ShownCell) -> bool:
        """Tests go with the answers before them. An answer after a scored cell starts afresh."""
        roles = {each.role for each in self.work}
        if not roles or Role.TASK in (*roles, cell.role):
            return False
        return cell.role is Role.TEST or roles.isdisjoint(SCORED)


def outline(cells: list[ShownCell]) -> tuple[list[ShownCell], list[Question]]:
    """The cells before the first statement, and the questions."""
    opening = Question()
    questions = [opening]
    for cell in cells:
        last = questions[-1]
        if cell.role is Role.PLAIN:
            last.sequel.append(cell)
        elif last.takes(cell):
            last.work += [*last.sequel, cell]
            last.sequel = []
        else:
            questions.append(_begin(last.sequel, cell))
    return opening.sequel, questions[1:]


def _begin(before: list[ShownCell], first: ShownCell) -> Question:
    """Take the statement off the end of `before`: from its last heading, or its last text."""
    if first.role is Role.TASK and first.kind == "markdown":  # it is its own statement
        source = first.source.lstrip(_RULE)
        if (own := _FENCE_OR_HEADING.match(source)) and own["title"]:
            return Question(_title(own), [], [replace(first, source=source[own.end() :])])
    texts = [at for at, cell in enumerate(before) if cell.kind == "markdown"]
    for at in reversed(texts):
        cell = before[at]
        if headings := [each for each in _FENCE_OR_HEADING.finditer(cell.source) if each["title"]]:
            heading = headings[-1]
            statement = [replace(cell, source=cell.source[heading.end() :]), *before[at + 1 :]]
            before[at:] = [replace(cell, source=cell.source[: heading.start()].rstrip(_RULE))]
            return Question(_title(heading), statement, [first])
    start = texts[-1] if texts else len(before)
    statement, before[start:] = before[start:], []
    return Question("", statement, [first])


def _title(heading: re.Match[str]) -> str:
    return _POINTS.sub("", heading["title"].replace("**", "").rstrip("# ")).strip()
