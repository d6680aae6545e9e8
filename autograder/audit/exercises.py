"""A notebook's questions: which cells answer each one, and which cells score it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.grading.handed_in import with_model_answers
from autograder.grading.master import Cell, Master, Role
from autograder.grading.rubrics import Rubric, Rubrics

Answers = Mapping[int, str]  # texts in place of the model's, by their cells' places


@dataclass(frozen=True)
class Exercise:
    """`answers` and `tests` are places in the notebook. Plain nbgrader tests have no rubric."""

    master: Master
    answers: tuple[int, ...]
    tests: tuple[int, ...]
    rubric: Rubric | None

    @property
    def name(self) -> str:
        if self.rubric:
            return self.rubric.question.name
        return self.master.cells[(self.answers or self.tests)[-1]].name

    @property
    def start(self) -> int:
        return min(self.answers + self.tests)

    @property
    def points(self) -> float:
        return sum(self.master.cells[place].points for place in self.tests)

    @property
    def has_own_numbers(self) -> bool:
        return bool(self.rubric and self.rubric.scoring.numbers)

    @property
    def blank(self) -> Answers:
        return {place: self.master.cells[place].released for place in self.answers}

    def answered_by(self, code: str) -> Answers:
        """With this code as the whole of its last answer cell."""
        return dict.fromkeys(self.answers[-1:], code)

    def cells(self, answers: Answers, start: int) -> list[Cell]:
        """As far as the last test."""
        return [self.cell(place, answers) for place in range(start, self.tests[-1] + 1)]

    def cell(self, place: int, answers: Answers) -> Cell:
        own = self.master.cells[place]
        return Cell(own.kind, answers.get(place, with_model_answers(own)), own)


def exercises_of(master: Master, rubrics: Rubrics) -> list[Exercise]:
    """In the order of their first cells."""
    found = []
    for answers, tests in _rounds(master):
        judged = [
            Exercise(master, _named(master, rubric, place) or answers, (place,), rubric)
            for place in tests
            if (rubric := rubrics.for_cell(master.cells[place]))
        ]
        found += judged
        if plain := tuple(place for place in tests if not rubrics.for_cell(master.cells[place])):
            found.append(Exercise(master, answers, plain, None))
    return sorted(found, key=lambda exercise: exercise.start)


def _named(master: Master, rubric: Rubric, test: int) -> tuple[int, ...]:
    earlier = enumerate(master.cells[:test])
    return tuple(at for at, cell in earlier if cell.is_answer and cell.name == rubric.question.name)


def _rounds(master: Master) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Each stretch of answer cells, with the tests that follow it."""
    answers: tuple[int, ...] = ()
    tests: tuple[int, ...] = ()
    for place, cell in enumerate(master.cells):
        if cell.kind != "code":
            continue
        if cell.is_answer and tests:
            yield _marked_by_tests(master, answers), tests
            answers, tests = (), ()
        answers += (place,) * cell.is_answer
        tests += (place,) * (cell.role is Role.TEST)
    if tests:
        yield _marked_by_tests(master, answers), tests


def _marked_by_tests(master: Master, answers: tuple[int, ...]) -> tuple[int, ...]:
    """Code that a person marks counts only where the tests can be about nothing else."""
    return tuple(place for place in answers if master.cells[place].role is Role.ANSWER) or answers
