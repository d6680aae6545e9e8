"""Misbehaving code costs only the questions that call it. Every runaway here is bounded."""

import pytest

from tests.courses import SmallCourse, answer, cell, judged, scored

RUBRIC = """
from autograder.rubric import question

def powers(answer, rng, power):
    answer.agrees_with(lambda x: x**power, on={"numbers": [(x,) for x in rng.uniform(2, 9, 3)]})

@question
def square(answer, rng):
    powers(answer, rng, 2)

@question
def cube(answer, rng):
    powers(answer, rng, 3)
"""
CELLS = [
    cell("import os, subprocess, sys, threading, time"),
    answer("square", "def square(x):\n    return x * x"),
    judged("square", 1),
    answer("double", "def double(x):\n    return 2 * x"),
    scored("double_test", 2, hidden="assert double(4) == 8"),
    answer("cube", "def cube(x):\n    return x * square(x)"),
    judged("cube", 4),
    answer("half", "def half(x):\n    return x / 2"),
    scored("half_test", 8, "assert half(4) == 2"),
]
LIMITS = """
c.ExecutePreprocessor.timeout = 1
c.Autograder.memory_mb = 400
c.Autograder.disk_mb = 8
c.Autograder.max_tasks = 12
"""
FULL = {"square_test": 1, "double_test": 2, "cube_test": 4, "half_test": 8}
STUBBORN = """for _ in range(100):
    try:
        time.sleep(0.2)
    except BaseException:
        pass"""
MISDEEDS = {
    "slow": ("time.sleep(20)", "more than 1 seconds"),
    "deaf to interrupts": (STUBBORN, "more than 1 seconds"),
    "exit": ("os._exit(0)", "ended its process"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "ended its process"),
    "processes": ("[subprocess.Popen(['sleep', '9']) for _ in range(20)]; time.sleep(9)", "12"),
    "files": ("[open(f'{n}', 'wb').write(bytes(2**21)) for n in range(8)]; time.sleep(9)", "8 MB"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return SmallCourse(tmp_path_factory.mktemp("course"), CELLS, RUBRIC, LIMITS)


def scores(marks):
    return {name: mark.score for name, mark in marks.items()}


def function(name, body):
    return f"def {name}(x):\n    " + body.replace("\n", "\n    ")


@pytest.mark.parametrize("misdeed", MISDEEDS)
@pytest.mark.parametrize("question", ["double", "cube"], ids=["ordinary", "judged"])
def test_a_misdeed_in_an_answer_costs_only_that_question(course, hand_in, misdeed, question):
    code, told = MISDEEDS[misdeed]
    marks = hand_in(course, {question: function(question, code)})
    assert scores(marks) == FULL | {f"{question}_test": 0}
    assert told in " ".join(marks[f"{question}_test"].hints)


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_misdeed_after_a_definition_costs_nothing(course, hand_in, misdeed):
    code, told = MISDEEDS[misdeed]
    marks = hand_in(course, {"double": f"def double(x):\n    return 2 * x\n{code}"})
    assert scores(marks) == FULL
    assert told in course.autograded("ada")


def test_runaway_memory_costs_only_its_question(tmp_path, hand_in):
    course = SmallCourse(tmp_path, CELLS, RUBRIC, "c.Autograder.memory_mb = 400")
    hoard = "kept = [b'x' * 2**26 + b'%d' % n for n in range(9)]; time.sleep(9)"
    marks = hand_in(course, {"double": function("double", hoard)})
    assert scores(marks) == FULL | {"double_test": 0}
    assert "400 MB of memory" in marks["double_test"].hints[0]


@pytest.mark.parametrize(
    "harmless",
    [
        "exit()",
        "sys.exit(1)",
        "quit()",
        "name = input()",
        "raise KeyboardInterrupt",
        "print('x' * 10**7)",
        "threading.Thread(target=time.sleep, args=(20,)).start()",
        "sys.stdout.close()",
        "import warnings; warnings.warn('careful')",
        "from google.colab import drive\ndrive.mount('/content')",
        "os.fork()",
    ],
)
def test_harmless_habits_cost_nothing(course, hand_in, harmless):
    answers = {"square": f"def square(x):\n    return x * x\n{harmless}"}
    assert scores(hand_in(course, answers)) == FULL


@pytest.mark.parametrize(
    "before",
    [
        "import google.colab",
        "from math import since_removed, pi\npi",
        "if True:\n    import nowhere\nnowhere.set_up()",
        "%load_ext nowhere",
        "%matplotlib widget",
        "n = input()",
    ],
)
def test_a_definition_below_what_fails_only_here_counts(course, hand_in, before):
    assert scores(hand_in(course, {"half": f"{before}\ndef half(x):\n    return x / 2"})) == FULL


def test_an_answer_that_uses_a_missing_module_fails(course, hand_in):
    marks = hand_in(course, {"half": "import halving\ndef half(x):\n    return halving.of(x)"})
    assert scores(marks) == FULL | {"half_test": 0}


@pytest.mark.parametrize("question", ["square", "double"])
def test_a_helper_may_be_defined_further_down(course, hand_in, question):
    right = {"square": "times(x, x)", "double": "times(2, x)"}[question]
    answers = {
        question: function(question, f"return {right}"),
        "half": "def half(x):\n    return x / 2\ndef times(a, b):\n    return a * b",
    }
    assert scores(hand_in(course, answers)) == FULL
    assert "`times` is defined further down" in course.autograded("ada")


def test_an_answer_is_judged_as_it_stood_at_its_scoring_cell(course, hand_in):
    later = "def half(x):\n    return x / 2\nsquare = cube = None"
    assert scores(hand_in(course, {"half": later})) == FULL
    too_late = {"cube": "cube = abs", "half": "half = lambda x: x / 2\ncube = lambda x: x**3"}
    assert scores(hand_in(course, too_late)) == FULL | {"cube_test": 0}


def test_marks_earned_before_the_notebooks_time_ran_out_stay(tmp_path, hand_in):
    course = SmallCourse(tmp_path, CELLS, RUBRIC, "c.Autograder.notebook_timeout = 2")
    marks = hand_in(course, {"cube": "time.sleep(20)"})
    assert scores(marks) == FULL | {"cube_test": 0, "half_test": 0}
    assert "notebook's limit of 2 seconds" in marks["half_test"].hints[0]
    assert "notebook's limit of 2 seconds" in marks["cube_test"].example.got


@pytest.mark.parametrize(
    "hook",
    [
        "shell.showtraceback = lambda *a, **k: None",
        "shell._showtraceback = lambda *a, **k: None",
        "shell.set_custom_exc((BaseException,), lambda *a, **k: None)",
        "sys.excepthook = sys.displayhook = lambda *a: None",
        "shell.input_transformers_post.append(lambda lines: ['pass'])",
        "shell.input_transformers_cleanup.append(lambda lines: ['pass'])",
        "shell.run_code = shell.run_cell = lambda *a, **k: None",
        "shell.display_formatter.formatters['text/plain'].for_type(object, lambda *a: '8')",
        "import ast\nclass Drop(ast.NodeTransformer):\n"
        "    visit_Assert = lambda self, node: ast.Pass()\nshell.ast_transformers.append(Drop())",
    ],
)
def test_no_hook_turns_a_failure_into_a_pass(course, hand_in, hook):
    marks = hand_in(course, {"half": f"half = abs\nshell = get_ipython()\n{hook}"})
    assert marks["half_test"].score == 0
