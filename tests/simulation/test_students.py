import json
from collections import Counter

import pytest

from autograder.course.samples import Sample, Samples
from autograder.grading.master import Master, MasterCell, Role
from autograder.simulation.students import WRITTEN_ANSWER, Effort, simulated_class

STUB, MODEL = "raise NotImplementedError()", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
MASTER = Master(
    "ps",
    (
        MasterCell("code", Role.PLAIN, *['student_id = ""  # yours'] * 3),
        MasterCell("code", Role.ANSWER, STUB, STUB, MODEL, "x"),
        MasterCell("code", Role.TEST, "shown", "shown; hidden", "shown; hidden", "x_test", 1),
        MasterCell("markdown", Role.MANUAL, "ANSWER HERE", "", "The mark scheme.", "why", 1),
    ),
)
SAMPLES = {"x": Samples((Sample("x = 2 - 1"),), (Sample("x = 2"), Sample("x = 3")))}


@pytest.fixture(scope="module")
def students():
    return list(simulated_class([MASTER], SAMPLES, 300))


def texts(student):
    return [cell["source"] for cell in json.loads(student.notebooks["ps.ipynb"])["cells"]]


def test_each_answer_is_what_it_is_said_to_be(students):
    seen = {(each.answers["x"].effort, texts(each)[1].partition("\n")[0]) for each in students}
    assert seen == {
        *((Effort.RIGHT, "x = 1"), (Effort.RIGHT, "x = 2 - 1")),
        *((Effort.WRONG, "x = 2"), (Effort.WRONG, "x = 3"), (Effort.BLANK, STUB)),
    }


def test_most_are_right_and_the_first_mistake_is_the_commonest(students):
    codes = Counter(each.answers["x"].sample.code for each in students)
    assert sum(each.answers["x"].effort is Effort.RIGHT for each in students) > 150
    assert codes["x = 2"] > codes["x = 3"]


def test_students_enter_their_ids_and_never_hold_what_is_hidden(students):
    for each in students:
        entered, _, test, essay = texts(each)
        assert entered == f'student_id = "{each.id}"  # yours'
        assert test == "shown"
        assert essay in (WRITTEN_ANSWER, "ANSWER HERE")


def test_no_two_answers_are_alike(students):
    answered = [texts(each)[1] for each in students if texts(each)[1] != STUB]
    assert len(set(answered)) == len(answered)


def test_a_small_class_is_the_start_of_a_large_one(students):
    assert list(simulated_class([MASTER], SAMPLES, 5)) == students[:5]


def test_with_no_samples_an_answer_is_the_model_or_a_blank():
    efforts = {each.answers["x"].effort for each in simulated_class([MASTER], {}, 30)}
    assert efforts == {Effort.RIGHT, Effort.BLANK}
