"""The benchmark's parts. No test here looks at a real time."""

from dataclasses import replace
from functools import partial

import pytest

from autograder.course.course import Course
from autograder.course.session import grade_assignment
from autograder.grading.pool import grade_locally
from autograder.grading.rubrics import load_rubrics
from autograder.simulation.students import Effort
from tests.benchmark import graders, limit
from tests.benchmark.classes import Classes
from tests.benchmark.plain_course import ASSIGNMENT, write_plain_course
from tests.benchmark.timing import BenchmarkError, Time, scaled
from tests.courses import SmallCourse, answer, judged

RUBRIC = """
from autograder.rubric import question

@question
def double(answer, rng):
    answer.agrees_with(lambda x: 2 * x, on={"any": [(x,) for x in rng.random(4)]})
"""


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    write_plain_course(root := tmp_path_factory.mktemp("plain") / "course", figures=False)
    return Classes(root, ASSIGNMENT)


def test_scaling_counts_start_up_once():
    def time_of(students):
        return Time(5 + 2 * students)

    assert scaled(time_of, 2, 10, 300) == Time(605, is_estimate=True)
    assert scaled(time_of, 2, 10, 7) == Time(19)
    assert scaled(time_of, 2, 10, 300) / Time(10) == "~60 times"
    with pytest.raises(BenchmarkError, match="no longer"):
        scaled(lambda _: Time(5), 2, 10, 300)


def test_the_check_passes_right_scores_and_fails_others(plain, parent):
    students = plain.students(6)
    folder = plain.copy_with(students)
    grade_assignment(Course.load(folder), ASSIGNMENT, partial(grade_locally, parent, 1))
    assert plain.check_gradebook(folder, students) == 30
    with pytest.raises(BenchmarkError, match="has no grade"):
        plain.check_gradebook(folder, plain.students(7))
    for effort, claimed in zip(Effort, [Effort.WRONG, Effort.RIGHT, Effort.RIGHT], strict=True):
        student, name = next(
            (each, name)
            for each in students
            for name in each.answers
            if each.answers[name].effort is effort
        )
        answers = {**student.answers, name: replace(student.answers[name], effort=claimed)}
        with pytest.raises(BenchmarkError, match=student.id):
            plain.check_gradebook(folder, [replace(student, answers=answers)])


def test_the_limit_gives_the_right_totals(plain, monkeypatch):
    checked = []
    monkeypatch.setattr(plain, "check_totals", lambda _, students, totals: checked.extend(totals))
    graders.at_the_limit(plain, 6)
    assert checked == [plain.right_total(student) for student in plain.students(6)]
    assert len(set(checked)) > 2


def test_the_limit_makes_the_calls_of_the_judge(tmp_path):
    recording = f"def double(x):\n    with open('{tmp_path}/calls', 'a') as f: print(x, file=f)"
    SmallCourse(tmp_path, [answer("double", recording), judged("double", 1)], RUBRIC)
    classes = Classes(tmp_path, "ps")
    right = [each for each in classes.students(9) if each.answers["double"].effort is Effort.RIGHT]
    job = graders.limit_job(classes, right)
    limit.run(job["students"][0], job["calls"])
    rubric = load_rubrics(classes.plan).by_cell["double_test"]
    cases = rubric.scoring.groups[0].cases + rubric.practice.groups[0].cases
    assert (tmp_path / "calls").read_text().split() == [str(*case.arguments) for case in cases]
