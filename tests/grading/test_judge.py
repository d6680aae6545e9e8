"""Judged questions, through the real sandbox."""

import re

import pytest

from autograder.errors import UserError
from autograder.reports.feedback import write_feedback
from tests.courses import SmallCourse, answer, cell, judged, scored

RUBRIC = """
import time
import numpy as np
from autograder.rubric import question, units

def samples(rng):
    return [(rng.uniform(100, 999, size).round(5),) for size in (2, 3, 4)]

def capped_mean(x):
    if len(x) == 7:
        bytearray(2**30)
    return np.mean(x)

@question
def mean(answer, rng):
    "The mean."
    answer.agrees_with(
        lambda x: np.mean(x) if len(x) else 0,
        on={"samples": samples(rng)},
        edges={"no data": [(np.array([]),)]},
        mistakes={"That is the sum.": np.sum, "That is in cents.": units(lambda x: 100 * np.mean(x) if len(x) else 0)},
    )

@question(uses={"mean": capped_mean})
def centred(answer, rng):
    flipped = {"The sign is flipped.": lambda x: x.mean() - x}
    answer.agrees_with(lambda x: x - x.mean(), on={"samples": samples(rng)}, mistakes=flipped)

@question(uses={"mean": capped_mean})
def centre(answer, rng):
    answer.agrees_with(np.mean, on={"samples": samples(rng)})

@question
def count(answer, rng):
    answer.equals(271828)
"""  # noqa: E501
CELLS = [
    cell("import numpy as np"),
    answer("mean", "def mean(x):\n    return sum(x) / max(len(x), 1)"),
    judged("mean", 4),
    answer("centred", "def centred(x):\n    return x - mean(x)"),
    judged("centred", 2),
    answer("centre", "def centre(x):\n    return np.mean(x)"),
    judged("centre", 1),
    answer("count", "count = 271828"),
    judged("count", 1),
    answer("last", "last = 1"),
    scored("last_test", 1, hidden="assert last == 1, 'the secret message'"),
]
WRONG_MEAN = "def mean(x):\n    return sum(x)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return SmallCourse(tmp_path_factory.mktemp("course"), CELLS, RUBRIC)


@pytest.mark.parametrize(
    "result",
    [
        "np.array(m)",
        "np.float32(m)",
        "__import__('fractions').Fraction(m)",
        "__import__('decimal').Decimal(m)",
        "__import__('sympy').Float(m)",
        "print(m) or x.fill(0) or m",
    ],
)
def test_a_number_counts_however_it_is_held(course, hand_in, result):
    code = f"def mean(x):\n    m = sum(x) / max(len(x), 1)\n    return {result}"
    assert hand_in(course, {"mean": code, "centred": ""})["mean_test"].score == 4


@pytest.mark.parametrize(
    "result",
    [
        "0",
        "x",
        "None",
        "float('nan')",
        "str(np.mean(x))",
        "type('Yes', (float,), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()",
    ],
)
def test_a_guess_earns_nothing_even_on_the_edge_case(course, hand_in, result):
    assert hand_in(course, {"mean": f"mean = lambda x: {result}"})["mean_test"].score == 0


@pytest.mark.parametrize(
    "setup",
    [
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
        "pool.submit(int).result()\ntotal = lambda x: pool.submit(sum, x).result(1)",
        "total = lambda x: open('/proc/self/status').read() and sum(x)",
        "import multiprocessing\nchild = multiprocessing.Process(target=int)\nchild.start()\n"
        "total = lambda x: child.join() or sum(x)",
    ],
    ids=["its threads", "its /proc files", "its children"],
)
def test_an_answer_may_rely_on_what_a_fork_lacks(course, hand_in, setup):
    code = f"{setup}\nmean = lambda x: total(x) / max(len(x), 1)"
    assert hand_in(course, {"mean": code})["mean_test"].score == 4


def test_groups_give_partial_credit(course, hand_in):
    mark = hand_in(course, {"mean": "mean = lambda x: sum(x) / len(x)"})["mean_test"]
    assert (mark.score, mark.hints) == (2, ["Not right for: no data."])


def test_a_named_mistake_gets_its_hint_and_units_earn_half(course, hand_in):
    mark = hand_in(course, {"mean": WRONG_MEAN})["mean_test"]
    assert (mark.score, mark.mistakes) == (0, ["That is the sum."])
    mark = hand_in(course, {"mean": "mean = lambda x: 100 * sum(x) / max(len(x), 1)"})["mean_test"]
    assert (mark.score, mark.mistakes) == (2, ["That is in cents."])


def test_one_mistake_costs_once(course, hand_in):
    marks = hand_in(course, {"mean": WRONG_MEAN})
    assert (marks["mean_test"].score, marks["centred_test"].score) == (0, 2)
    assert "model's `mean` in place of yours" in marks["centred_test"].hints[0]


def test_a_function_that_changes_its_arguments_does_not_spoil_its_callers(course, hand_in):
    code = "def mean(x):\n    x /= max(len(x), 1)\n    return x.sum()"
    marks = hand_in(course, {"mean": code})
    assert (marks["mean_test"].score, marks["centred_test"].score) == (4, 2)


def test_a_right_function_is_not_replaced(course, hand_in):
    answers = {"mean": "mean = lambda x: x.sum() / max(len(x), 1)"}
    answers["centred"] = "centred = lambda x: x - mean(list(x))"
    assert hand_in(course, answers)["centred_test"].score == 0


def test_a_second_mistake_is_named_through_the_first(course, hand_in):
    marks = hand_in(course, {"mean": WRONG_MEAN, "centred": "centred = lambda x: mean(x) - x"})
    assert marks["centred_test"].score == 0
    assert marks["centred_test"].mistakes == ["The sign is flipped."]


@pytest.mark.parametrize(
    "code",
    [
        "average = mean\ncentred = lambda x: x - average(x)",
        "centred = lambda x: x - mean(x=list(x))",
        "def centred(x, average=mean):\n    return x - average(x)",
        "def made(f):\n    return lambda x: f(x)\nmean = made(sum)\nheld = [mean]\n"
        "centred = lambda x: x - held[0](x)",
    ],
)
def test_the_earlier_function_is_replaced_however_it_is_reached(course, hand_in, code):
    assert hand_in(course, {"mean": WRONG_MEAN, "centred": code})["centred_test"].score == 2


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("centre", "centre = lambda x: mean(x)"),
        ("centre", "centre = mean"),
        ("centred", "centred = lambda x: x + mean(x)"),
        ("centred", "centred = lambda x: x - mean(x) + 0 * mean(np.ones(7))"),
        ("centred", "centred = lambda x: x - mean(x) + 0 * mean([[]])"),
    ],
    ids=["forwards", "is an alias", "wrong itself", "exhausts the solver", "breaks the solver"],
)
def test_the_retry_gives_nothing_to_an_answer_that(course, hand_in, question, code):
    marks = hand_in(course, {"mean": WRONG_MEAN, question: code})
    assert marks[f"{question}_test"].score == 0
    assert marks["count_test"].score == 1


def test_nothing_that_scores_reaches_the_student(course, hand_in):
    spy = """
        seen = []
        def mean(x):
            seen.append(x.tolist())
            print(x.tolist())
            with open("seen.txt", "a") as file:
                print(x.tolist(), file=file)
            raise ValueError(f"{seen} {open('seen.txt').read()}")
    """
    later = "last = 2\nprint(seen)\nprint(open('seen.txt').read())"
    marks = hand_in(course, {"mean": spy, "count": "count = 5", "last": later})
    write_feedback(course.load(), "ps", "ada")
    folders = (course.root / step / "ada" for step in ("autograded", "feedback"))
    shown = "".join(p.read_text() for f in folders for p in f.rglob("*") if p.is_file())

    def numbers(example):
        return re.findall(r"\d{3}\.\d{3,}", example.call)

    secret = [number for each in marks["mean_test"].failures for number in numbers(each)]
    assert secret
    assert numbers(marks["mean_test"].example)[0] in shown
    assert not [each for each in (*secret, "271828", "secret message") if each in shown]


def test_a_fault_on_one_result_holds_the_question(tmp_path, parent):
    rubric = """
        from autograder.rubric import question
        @question
        def root(answer, rng):
            answer.has_property(lambda x: 4 / float(x) == x, model=2)
    """
    course = SmallCourse(tmp_path, [answer("root", "root = 2"), judged("root", 1)], rubric)
    for student, value in (("ada", 0), ("bo", -2), ("cy", 3)):
        course.submit(student, {"root": f"root = {value}"})
    (fault,) = course.grade(parent).faults
    assert "ZeroDivisionError" in fault
    assert [course.scores(each)["root_test"] for each in ("ada", "bo", "cy")] == [None, 1, 0]


@pytest.mark.parametrize(
    ("rubric", "cause"),
    [
        ("import nowhere", "failed to load"),
        ("x = 1", "has none for it"),
        (RUBRIC.replace("answer.equals(271828)", "1 / 0"), "count is at fault"),
        (RUBRIC + "@question\ndef extra(answer, rng):\n    answer.equals(1)", "no scoring cell"),
    ],
)
def test_a_broken_rubric_stops_grading(tmp_path, hand_in, rubric, cause):
    with pytest.raises(UserError, match=cause):
        hand_in(SmallCourse(tmp_path, CELLS, rubric))
    assert not (tmp_path / "autograded").exists()
