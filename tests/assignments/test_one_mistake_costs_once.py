import pytest

from autograder.grading.grade import grade_submission
from autograder.grading.handed_in import notebook_files, with_model_answers
from autograder.grading.pool import open_sandboxes
from autograder.grading.rubrics import load_rubrics
from autograder.grading.submission import Submission
from tests.assignments.bundled import plan_of

UNWEIGHTED_GAIN = """
def information_gain(y, left):
    return label_entropy(y) - (label_entropy(y[left]) + label_entropy(y[~left])) / 2
"""
SEARCH = """
def best_threshold(x, y):
    return max(np.unique(x)[1:], key=lambda s: information_gain(y, x < s))
"""


@pytest.fixture(scope="module")
def marks_with(parent):
    plan = plan_of("information-gain")

    def marks_with(**answers):
        def text_of(cell):
            return answers.get(cell.name, with_model_answers(cell))

        submission = Submission("", notebook_files(plan.masters, text_of))
        (result,) = grade_submission(plan, load_rubrics(plan), sandboxes, submission).results
        return {mark.name.removesuffix("_test"): mark for mark in result.marks}

    with open_sandboxes(parent, plan) as sandboxes:
        yield marks_with


def test_a_right_search_keeps_its_points_and_is_told_why(marks_with):
    marks = marks_with(information_gain=UNWEIGHTED_GAIN, best_threshold=SEARCH)
    assert marks["information_gain"].score == 0
    assert marks["best_threshold"].score == marks["best_threshold"].points
    (hint,) = marks["best_threshold"].hints
    assert "model's `information_gain` in place" in hint


def test_a_search_with_a_mistake_of_its_own_still_loses(marks_with):
    worst = SEARCH.replace("max", "min")
    marks = marks_with(information_gain=UNWEIGHTED_GAIN, best_threshold=worst)
    assert marks["best_threshold"].score == 0


def test_merely_forwarding_earns_nothing(marks_with):
    marks = marks_with(
        information_gain=UNWEIGHTED_GAIN,
        gain_curve="def gain_curve(x, y, thresholds):\n    return information_gain(y, x > 0)",
        best_threshold="def best_threshold(x, y):\n    return information_gain(x, y)",
    )
    assert marks["gain_curve"].score == marks["best_threshold"].score == 0
    assert "costs once" not in " ".join(marks["best_threshold"].hints)
