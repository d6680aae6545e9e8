"""How a class did, for the report and for the terminal's summary."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.course.standings import Grade, NotebookStanding, Standing
from autograder.grading.result import Example, Mark

OUTCOMES = ("full", "partial", "none", "blank", "waiting")
MOST_BANDS = 15


@dataclass
class WrongAnswer:
    """Students whose results were equal, and matched no named mistake."""

    example: Example | None
    students: list[str] = field(default_factory=list)


@dataclass
class QuestionStatistics:
    key: tuple[str, str]  # the names of its notebook and its cell
    name: str
    points: float
    title: str = ""
    earned: float = 0.0
    outcomes: Counter[str] = field(default_factory=Counter)
    _mistakes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _unnamed: dict[str, WrongAnswer] = field(default_factory=dict)

    def add(self, student: str, grade: Grade, mark: Mark | None) -> None:
        self.outcomes[outcome(grade, mark)] += 1
        self.earned += 0.0 if grade.waiting else grade.score
        if mark:
            self.title = self.title or mark.title
            for hint in dict.fromkeys(mark.mistakes):
                self._mistakes[hint].append(student)
            if mark.signature and mark.answered and not mark.mistakes:
                answer = WrongAnswer(next(iter(mark.failures), None))
                self._unnamed.setdefault(mark.signature, answer).students.append(student)

    @property
    def share(self) -> float | None:
        """The mean share of the points, among the answers that are marked."""
        available = self.points * (self.outcomes.total() - self.outcomes["waiting"])
        return self.earned / available if available else None

    @property
    def mistakes(self) -> list[tuple[str, list[str]]]:
        """Each named mistake with the students who made it, commonest first."""
        return sorted(self._mistakes.items(), key=lambda entry: -len(entry[1]))

    @property
    def unnamed(self) -> list[WrongAnswer]:
        return sorted(self._unnamed.values(), key=lambda answer: -len(answer.students))


def outcome(grade: Grade, mark: Mark | None) -> str:
    if grade.waiting:
        return "waiting"
    if grade.score > 0 or grade.points == 0:
        return "full" if grade.score >= grade.points else "partial"
    return "blank" if mark and not mark.answered else "none"


def graded_cells(notebook: NotebookStanding) -> Iterator[tuple[str, Grade, Mark | None]]:
    """In the notebook's order, where that is known."""
    marks = {mark.name: mark for mark in notebook.result.marks} if notebook.result else {}
    for name in dict.fromkeys([*marks, *sorted(notebook.grades)]):
        if name in notebook.grades:
            yield name, notebook.grades[name], marks.get(name)


def by_question(standings: Sequence[Standing]) -> list[QuestionStatistics]:
    found: dict[tuple[str, str], QuestionStatistics] = {}
    several = len({each.name for standing in standings for each in standing.notebooks}) > 1
    for standing in standings:
        for notebook in standing.notebooks:
            for name, grade, mark in graded_cells(notebook):
                if (key := (notebook.name, name)) not in found:
                    label = f"{notebook.name}/{name}" if several else name
                    found[key] = QuestionStatistics(key, label.removesuffix("_test"), grade.points)
                found[key].add(standing.student.id, grade, mark)
    return [found[key] for key in sorted(found, key=lambda key: key[0])]


def commonest_mistakes(
    questions: Sequence[QuestionStatistics],
) -> list[tuple[QuestionStatistics, str, list[str]]]:
    found = [(question, *mistake) for question in questions for mistake in question.mistakes]
    return sorted(found, key=lambda entry: -len(entry[2]))


@dataclass(frozen=True)
class Spread:
    """The totals of a class of at least one."""

    totals: list[float]
    points: float

    @classmethod
    def of(cls, standings: Sequence[Standing]) -> Spread:
        totals = sorted(standing.total for standing in standings)
        return cls(totals, max(standing.points for standing in standings))

    @property
    def mean(self) -> float:
        return sum(self.totals) / len(self.totals)

    @property
    def median(self) -> float:
        middle = len(self.totals) // 2
        return (self.totals[middle] + self.totals[~middle]) / 2

    @property
    def bands(self) -> list[tuple[float, int]]:
        """Where each band of equal, round width starts, and how many totals are in it."""
        top = max(self.points, self.totals[-1]) or 1.0
        scale = 10.0 ** math.floor(math.log10(top / MOST_BANDS))
        width = next(scale * step for step in (1, 2, 5, 10) if scale * step * MOST_BANDS >= top)
        if all(total == round(total) for total in self.totals):
            width = max(width, 1.0)
        *bands, last = (math.floor(round(total / width, 6)) for total in (*self.totals, top))
        counts = Counter(bands)
        return [(band * width, counts[band]) for band in range(last + 1)]
