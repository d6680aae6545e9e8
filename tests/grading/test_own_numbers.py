import pytest

from autograder.course.totals import read_term
from autograder.rubric.check import pick
from tests.courses import SmallCourse, answer, cell, judged

RUBRIC = """
from autograder.rubric import question

@question
def twice(answer, rng):
    answer.works_out(lambda n: 2 * n, numbers={"n": range(10**6)})
"""
CELLS = [cell('student_id = ""'), answer("twice", "twice = 0"), judged("twice", 1)]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = SmallCourse(tmp_path_factory.mktemp("course"), CELLS, RUBRIC)
    with made.load().gradebook() as gradebook:
        gradebook.add_student("ada", email="A.Lovelace@example.org", lms_user_id="1815")
        gradebook.add_student("bo")
    return made


@pytest.mark.parametrize(
    ("entered", "worked_for", "score", "flag"),
    [
        ("ada", "ada", 1, ""),
        (" A da ", "ada", 1, ""),
        ("a.lovelace@example.org", "a.lovelace@example.org", 1, ""),
        (1815, "1815", 1, ""),
        ("ada", "bo", 0, ""),
        ("bo", "bo", None, "belongs to bo"),
        ("", "", None, "is blank"),
        ("aad", "aad", 1, "not on the roster"),
    ],
)
def test_the_numbers_are_those_that_the_student_saw(
    course, hand_in, entered, worked_for, score, flag
):
    number = pick(worked_for, "n", range(10**6))
    answers = {'student_id = ""': f"student_id = {entered!r}", "twice": f"twice = {2 * number}"}
    assert hand_in(course, answers)["twice_test"].score == score
    flags = course.standings()["ada"].notebooks[0].result.flags
    assert [flag in each for each in flags] == [True] * bool(flag)


def test_a_blank_answer_with_a_blank_id_needs_no_marker(course, hand_in):
    assert hand_in(course, {"twice": "raise NotImplementedError()"})["twice_test"].score == 0


def test_a_markers_score_settles_a_held_question(course, hand_in):
    def concerns():
        total = read_term(course.load(), ["ps"]).totals["ps"]["bo"]
        return len(total.concerns), len(course.standings()["bo"].concerns)

    hand_in(course, student="bo")
    assert concerns() == (1, 1)
    with course.load().gradebook() as gradebook:
        gradebook.find_grade("twice_test", "ps", "ps", "bo").manual_score = 1
        gradebook.db.commit()
    assert concerns() == (0, 0)
