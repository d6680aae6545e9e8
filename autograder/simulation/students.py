"""Simulated students: each question is answered rightly, with a sample mistake, or not at all."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from autograder.course.samples import Sample, Samples
from autograder.grading.handed_in import notebook_files
from autograder.grading.judge import ID_NAME
from autograder.grading.master import Master, MasterCell, Role

BLANK_ID = re.compile(rf"""^({ID_NAME} *= *)(""|'')""", re.MULTILINE)
WRITTEN_ANSWER = "A simulated student's written answer. A person marks it in formgrader."
SKILL = (0.45, 1.0)  # the range of a student's chance of answering rightly
BLANK_SHARE = 0.25  # of the answers that are not right


class Effort(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    BLANK = "blank"


@dataclass(frozen=True)
class SimulatedAnswer:
    effort: Effort
    sample: Sample


@dataclass(frozen=True)
class SimulatedStudent:
    id: str
    answers: Mapping[str, SimulatedAnswer]  # by the answer cell's grade_id
    notebooks: Mapping[str, bytes]  # by file name


def simulated_class(
    masters: Sequence[Master], samples: Mapping[str, Samples], size: int
) -> Iterator[SimulatedStudent]:
    """Always the same students, so a smaller class is the start of a larger one."""
    for number in range(1, size + 1):
        student, rng = f"simulated-{number:02}", random.Random(number)
        skill = rng.uniform(*SKILL)
        answers: dict[str, SimulatedAnswer] = {}
        notebooks: dict[str, bytes] = {}
        for master in masters:
            answers |= {
                cell.name: _answer(cell, samples.get(cell.name, Samples()), skill, rng)
                for cell in master.cells
                if cell.is_answer
            }
            notebooks |= notebook_files([master], partial(_text, master, student, answers))
        yield SimulatedStudent(student, answers, notebooks)


def _answer(
    cell: MasterCell, samples: Samples, skill: float, rng: random.Random
) -> SimulatedAnswer:
    if rng.random() < skill:
        is_prose = cell.role is Role.MANUAL and cell.kind != "code"
        model = Sample(WRITTEN_ANSWER if is_prose else _without_markers(cell.model))
        return SimulatedAnswer(Effort.RIGHT, rng.choice([model, *samples.right]))
    if samples.wrong and rng.random() > BLANK_SHARE:
        # As in a real class, a few mistakes are common: here, those listed first.
        weights = [rank**-1.5 for rank in range(1, len(samples.wrong) + 1)]
        return SimulatedAnswer(Effort.WRONG, rng.choices(samples.wrong, weights)[0])
    return SimulatedAnswer(Effort.BLANK, Sample(cell.released))


def _without_markers(model: str) -> str:
    return re.sub(r"(?m)^\s*#+ *(BEGIN|END) SOLUTION *$\n?", "", model)


def _text(
    master: Master, student: str, answers: Mapping[str, SimulatedAnswer], cell: MasterCell
) -> str:
    if not cell.is_answer or answers[cell.name].effort is Effort.BLANK:
        is_editable = cell.role in (Role.PLAIN, Role.ANSWER)
        return BLANK_ID.sub(rf'\1"{student}"', cell.released) if is_editable else cell.released
    code = answers[cell.name].sample.code.rstrip()
    # Signed, so that no two students hand in the same text.
    return f"{code}\n# by {student}" if cell.kind == "code" and master.is_python else code
