"""Each check of the audit, shown to fail on a rubric that is weak in just that way."""

import textwrap

import pytest

from tests.courses import SmallCourse, answer, cell, judged, locked

HEAD = """
from autograder.rubric import question

def cube(x):
    return x**3

def draw(rng, low=2, high=9):
    return [(float(x),) for x in rng.uniform(low, high, 3)]
"""
PICK = """
import hashlib
def pick(name, options):
    who = "".join(str(student_id).split()).casefold()
    digest = hashlib.sha256(f"{who}/{name}".encode()).digest()
    return options[int.from_bytes(digest, "big") % len(options)]
"""
CUBE = "def q(x):\n    return x**3"
ON = 'on={"any": draw(rng)}'
SOUND = f'agrees_with(cube, {ON}, mistakes={{"A square.": lambda x: x**2}})'


def course_with(root, model, rubric, before=(), self_check="", samples=""):
    cells = [*before, answer("q", model), judged("q", 2, self_check)]
    course = SmallCourse(
        root, cells, f"{HEAD}\n@question\ndef q(answer, rng):\n    answer.{rubric}"
    )
    course.write("solutions/samples/ps.toml", textwrap.dedent(samples))
    return course


def own_numbers(options="range(2, 40)"):
    return [cell('student_id = ""'), locked("pick", f'{PICK}\nn = pick("n", {options})')]


def by_hand(solver, options="range(2, 40)", more=""):
    return f'works_out({solver}, numbers={{"n": {options}}}, {more})'


def sample(kind, body, hint=""):
    return f"[[q.{kind}]]\ncode = 'def q(x): return {body}'\n" + f"hint = '{hint}'\n" * bool(hint)


def test_a_sound_rubric_passes(tmp_path, audited):
    samples = sample("right", "x * x * x") + sample("wrong", "x * x", "square")
    run = audited(course_with(tmp_path, CUBE, SOUND, samples=samples))
    assert run.status == 0
    assert run.about["q"] == (
        "ok   q: model under 20 seeds, 1 mistake, blank, guesses, 2 samples, "
        "2 of 2 changes caught\n"
    )


WEAK = {
    "The model answer earns 0 of 2. q(": ("def q(x):\n    return x**2", SOUND),
    "The model answer loses points under seed": (
        "def q(x):\n    return abs(x) ** 3",
        'agrees_with(cube, on={"any": draw(rng) + [(rng.choice([-2.0, 2.0]),)]})',
    ),
    "the rubric fails with ZeroDivisionError": (
        CUBE,
        'agrees_with(cube, on={"any": draw(rng) + [(3 / int(rng.integers(3)),)]})',
    ),
    "The rubric fails with TypeError": (
        CUBE,
        f'agrees_with(cube, {ON}, mistakes={{"No argument.": lambda: 1}})',
    ),
    "fails its self-check with AssertionError": (CUBE, SOUND, (), "assert q(2) == 6"),
    "A blank earns 2 of 2": (CUBE, SOUND, [locked("given", CUBE)]),
    "The constant 0 earns 1 of 2": (
        CUBE,
        'agrees_with(cube, on={"any": draw(rng), "small": draw(rng, 0, 1e-4)})',
    ),
    "An echo of argument 1 earns 2 of 2": (
        "def q(x):\n    return abs(x)",
        f"agrees_with(abs, {ON})",
    ),
    "The constant 8 earns 1 of 2": (CUBE, 'agrees_with(cube, on={"any": draw(rng), "2": [(2,)]})'),
    "The constant 0, in the right shape, earns 2 of 2": (
        "def q(x):\n    return [x / 1e3, 0]",
        f"agrees_with(lambda x: [x / 1e3, 0], {ON}, within=0.01)",
    ),
    "The constant 0 earns 2 of 2. Tighten": ("q = 0.001", "equals(0.001, within=0.01)"),
    "The symbol x alone earns 2 of 2. Tighten": (
        "import sympy\nq = sympy.sympify('x**3')",
        'is_expression(cube, at={"x": [-1, 0, 1]})',
    ),
    'The mistake "No sign." earns full marks under every seed': (
        CUBE,
        f'agrees_with(cube, {ON}, mistakes={{"No sign.": lambda x: abs(x) ** 3}})',
    ),
    'The mistake "Size." is taken for "Same."': (
        CUBE,
        f'agrees_with(cube, {ON}, mistakes={{"Same.": float, "Size.": abs}})',
    ),
    "By chance, the model answer loses points in": (
        "import random\nq = 7 + (random.random() > cut)",
        "equals(7)",
        [locked("cut", "import random\nrandom.setstate(random.Random(1).getstate())\ncut = 0.5")],
    ),
    "must pick by the same names": ("q = n**3", by_hand("cube"), own_numbers("range(2, 41)")),
    "Add a cell above it that says student_id": ("q = 8", by_hand("cube")),
    "fails with ZeroDivisionError: division by zero": (
        "q = 1 / (n - 777)",
        by_hand("lambda n: 1 / (n - 777)", "range(999)"),
        own_numbers("range(999)"),
    ),
    "not a finite number for 1 of the sets of numbers, such as n = 777": (
        "q = n**3",
        by_hand("lambda n: n**3 if n != 777 else float('inf')", "range(999)"),
        own_numbers("range(999)"),
    ),
    '"Times 4." earns full marks for 1 of the sets of numbers, such as n = 2': (
        "q = n**3",
        by_hand("cube", more='mistakes={"Times 4.": lambda n: 4 * n}'),
        own_numbers(),
    ),
    "One guess is right for 100% of students": (
        "q = 5",
        by_hand("lambda n: 5 + n / 1e4", more="within=0.01"),
        own_numbers(),
    ),
}


@pytest.mark.parametrize("complaint", WEAK)
def test_a_weak_rubric_fails_and_is_told_why(tmp_path, audited, complaint):
    run = audited(course_with(tmp_path, *WEAK[complaint]))
    assert run.status == 1
    assert run.about["q"].startswith("FAIL")
    assert complaint in run.about["q"]


def test_each_mislabelled_sample_is_named(tmp_path, audited):
    samples = [
        sample("right", "3 * x"),
        sample("right", "[x**3][x == 1]"),
        sample("wrong", "x**3"),
        sample("wrong", "x**2"),
        sample("wrong", "x**4", "square"),
        "[[typo.right]]\ncode = 'pass'",
    ]
    run = audited(course_with(tmp_path, CUBE, SOUND, (), "q(1)", "".join(samples)))
    assert run.status == 1
    for complaint in (
        "[[q.right]] number 1 earns 0 of 2",
        "[[q.right]] number 2 fails the self-check with IndexError",
        "[[q.wrong]] number 1 earns full marks",
        '[[q.wrong]] number 2 has no `hint`, but gets "A square."',
        '[[q.wrong]] number 3 should get "square", but gets no named hint',
    ):
        assert complaint in run.about["q"]
    assert "no such question" in run.about["typo"]


def test_a_surviving_change_is_listed_and_an_endless_one_is_caught(tmp_path, audited):
    model = "def q(x):\n    while x < 0:\n        pass\n    return x**3"
    run = audited(course_with(tmp_path, model, SOUND))
    assert run.status == 0
    assert run.about["q"].splitlines()[1:] == [
        "survives: line 2, `<` to `<=`: while x <= 0:",
        "survives: line 2, `0` to `1`: while x < 1:",
    ]
    assert "3 of 5 changes caught" in run.about["q"]


def test_a_value_that_truly_is_one_passes_with_a_note(tmp_path, audited):
    run = audited(course_with(tmp_path, "q = 2 / 2", "equals(1)"))
    assert run.status == 0
    assert "note: The constant 1 earns 2 of 2" in run.about["q"]


def test_sound_own_numbers_pass(tmp_path, audited):
    rubric = by_hand("cube", more='mistakes={"A square.": lambda n: n**2}')
    run = audited(course_with(tmp_path, "q = n**3", rubric, own_numbers()))
    assert run.status == 0
    assert "model under 20 ids, all 38 variants" in run.about["q"]
