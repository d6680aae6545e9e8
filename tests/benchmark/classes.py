"""Released courses with simulated classes, and the check of the scores that a grader gave them.

A right answer must earn full marks and a blank none. A wrong one must earn none from an ordinary
test, and from a rubric must lose points and get its sample's hint. An answer that uses what an
earlier one defines is checked only if that one is the model answer. Otherwise its mark depends on
the pair: even a right sample may overwrite its arguments, or make a symbol afresh.
"""

import re
import shutil
from itertools import islice
from pathlib import Path
from symtable import symtable
from tempfile import mkdtemp

from autograder.course.course import Course
from autograder.course.release import plan_from_source
from autograder.course.samples import Samples, load_samples
from autograder.course.standings import standings
from autograder.grading.master import Role
from autograder.grading.rubrics import TRIPWIRE_SIGN
from autograder.grading.submission import TIMESTAMP
from autograder.simulation.students import Effort, simulated_class
from tests.benchmark.timing import BenchmarkError


class Classes:
    """Makes a fresh copy of a course for each timed run, so that none finds work already done."""

    def __init__(self, root, assignment):
        self.root, self.assignment = root, assignment
        self.plan = plan_from_source(Course.load(root), assignment)
        self.samples = load_samples(root, assignment)
        (self.master,) = self.plan.masters
        self.tests = {cell.name: cell for cell in self.master.cells if cell.role is Role.TEST}

    def students(self, size, part=0, parts=1):
        everyone = simulated_class([self.master], self.samples, size)
        return list(islice(everyone, part, None, parts))

    def copy_with(self, students):
        folder = Path(mkdtemp(dir=self.root.parent))
        shutil.copytree(self.root, folder, dirs_exist_ok=True)
        for student in students:
            submitted = folder / "submitted" / student.id / self.assignment
            submitted.mkdir(parents=True)
            (submitted / TIMESTAMP).write_text("2027-01-02 12:00:00.000000 UTC")
            for name, content in student.notebooks.items():
                (submitted / name).write_bytes(content)
        return folder

    def right_total(self, student):
        """In a course of ordinary tests."""
        right = (name for name, each in student.answers.items() if each.effort is Effort.RIGHT)
        return sum(self.tests[f"{name}_test"].points for name in right)

    def check_totals(self, grader, students, totals):
        for student, total in zip(students, totals, strict=True):
            if total != (right := self.right_total(student)):
                raise BenchmarkError(f"{grader} gave {student.id} {total:g}, not {right:g}.")

    def check_gradebook(self, folder, students):
        """Returns how many marks were checked."""
        graded = {each.student.id: each for each in standings(Course.load(folder), self.assignment)}
        if ungraded := [student.id for student in students if student.id not in graded]:
            raise BenchmarkError(f"{ungraded[0]} has no grade for {self.assignment}.")
        return sum(self._check(each, *graded[each.id].notebooks) for each in students)

    def _check(self, student, notebook):
        hints = {mark.name: mark.hints for mark in notebook.result.marks} if notebook.result else {}
        not_model, checked = set(), 0
        for name, answer in student.answers.items():
            depends = not_model & set(re.findall(r"\w+", answer.sample.code))
            if not (test := self.tests.get(f"{name}_test")):
                continue
            is_variant = answer.sample in self.samples.get(name, Samples()).right
            if depends or is_variant or answer.effort is not Effort.RIGHT:
                not_model |= {name, *_assigned_names(answer.sample.code)}
            if depends and answer.effort is not Effort.BLANK:
                continue
            score = notebook.grades[test.name].score
            if not _is_fair(answer, test, score, " ".join(hints.get(test.name, ()))):
                raise BenchmarkError(
                    f"In {self.assignment}, {student.id} got {score:g} of {test.points:g} and the "
                    f"hints {hints.get(test.name)} for this {answer.effort} answer:\n"
                    + answer.sample.code
                )
            checked += 1
        return checked


def _assigned_names(code):
    symbols = symtable(code, "sample", "exec").get_symbols()
    return [symbol.get_name() for symbol in symbols if symbol.is_assigned()]


def _is_fair(answer, test, score, hints):
    if answer.effort is Effort.WRONG and TRIPWIRE_SIGN in test.graded:
        return score < test.points and (answer.sample.hint or "") in hints
    return score == (test.points if answer.effort is Effort.RIGHT else 0)
