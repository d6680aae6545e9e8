"""One student's feedback on one notebook."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from markupsafe import Markup

from autograder.course.standings import Grade, NotebookStanding, Standing
from autograder.grading.inert import inert_text
from autograder.grading.master import Role
from autograder.grading.result import Example, Mark
from autograder.reports import markup
from autograder.reports.cells import SECRET_REGIONS, Regions, ShownCell, shown_cells
from autograder.reports.maths import Macros, macros_in
from autograder.reports.outline import Question, outline
from autograder.reports.pages import render

_GENERATED_ID = re.compile("cell-[0-9a-f]+|")  # as nbgrader's editor names a cell


@dataclass
class Part:
    """One scored cell. The template is given these and never a `Mark`, which holds secrets."""

    label: str
    grade: Grade
    answered: bool = True
    hints: list[str] = field(default_factory=list)
    example: Example | None = None

    @classmethod
    def of(cls, name: str, grade: Grade, mark: Mark | None) -> Part:
        label = (mark and mark.title) or ("Test" if _GENERATED_ID.fullmatch(name) else name)
        if mark is None or (grade.by_marker and grade.score >= grade.points):
            return cls(label, grade)
        example = mark.example
        if example and not example.call:  # what a value should be is the answer itself
            example = replace(example, expected="")
        return cls(label, grade, mark.answered, mark.hints, example)


@dataclass
class Card:
    """One question, as the page shows it."""

    title: str
    parts: list[Part]
    comments: list[Markup]
    question: Question

    @property
    def score(self) -> float:
        return sum(part.grade.score for part in self.parts)

    @property
    def points(self) -> float:
        return sum(part.grade.points for part in self.parts)

    @property
    def state(self) -> str:
        if any(part.grade.waiting for part in self.parts):
            return "waiting"
        return "full" if self.score >= self.points else "partial" if self.score > 0 else "none"


@dataclass(frozen=True)
class Typesetter:
    """Shows cells in one notebook's language, with its TeX macros."""

    language: str
    macros: Macros

    def source(self, cell: ShownCell) -> Markup:
        if not cell.source.strip():
            return Markup()
        if cell.kind == "markdown":
            return markup.prose(cell.source, self.macros, cell.attachments)
        return markup.code(cell.source, self.language if cell.kind == "code" else "text")

    def outputs(self, cell: ShownCell) -> list[Markup]:
        return [markup.figure(output) or markup.printed(output) for output in cell.outputs]

    def apart(self, cells: list[ShownCell]) -> tuple[list[Markup], list[Markup]]:
        """The cells' figures, and all the rest of them."""
        figures, rest = [], []
        for cell in cells:
            rest.append(self.source(cell))
            for output in cell.outputs:
                if figure := markup.figure(output):
                    figures.append(figure)
                else:
                    rest.append(markup.printed(output))
        return figures, [each for each in rest if each]


def feedback_page(
    notebook: dict[str, Any],
    standing: Standing,
    notebook_name: str,
    assignment: str,
    secret: Regions = SECRET_REGIONS,
) -> str:
    """`notebook` is as in `autograded/`, and `notebook_name` has no `.ipynb`."""
    graded = next(each for each in standing.notebooks if each.name == notebook_name)
    cells = shown_cells(notebook, graded.grades, by_stock=graded.result is None, secret=secret)
    opening, questions = outline(cells)
    texts = (cell.source for cell in cells if cell.kind == "markdown")
    macros = tuple(macro for text in texts for macro in macros_in(text))
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language")
    return render(
        "feedback",
        assignment=assignment,
        standing=standing,
        graded=graded,
        repairs=graded.result.repairs if graded.result else [],
        opening=opening,
        cards=_cards(questions, graded, macros),
        withheld=any(cell.withheld for cell in cells),
        show=Typesetter(inert_text(language) or "python", macros),
    )


def _cards(questions: list[Question], graded: NotebookStanding, macros: Macros) -> list[Card]:
    marks = {mark.name: mark for mark in graded.result.marks} if graded.result else {}
    grades, comments = dict(graded.grades), dict(graded.comments)
    present = {name for question in questions for name in question.names}
    absent = [
        Question(work=[ShownCell("code", "", Role.TEST, name)])
        for name in marks | grades | comments
        if name not in present and (name in grades or name in comments)
    ]
    cards = []
    for place, question in enumerate(questions + absent, start=1):
        names = question.names
        parts = [
            Part.of(name, grades.pop(name), marks.get(name)) for name in names if name in grades
        ]
        said = [markup.prose(comments.pop(name), macros) for name in names if name in comments]
        titles = (marks[name].title for name in names if name in marks)
        name = f"Question {place}" if _GENERATED_ID.fullmatch(names[0]) else names[0]
        title = question.heading or next(filter(None, titles), name)
        cards.append(Card(title, parts, said, question))
    return cards
