"""A small course, students' work on it, and a marker that runs restored cells in process."""

import contextlib
import json
import re
import textwrap

from autograder.grading.master import Master, MasterCell, Role
from autograder.grading.restore import restore_submission
from tests.grading.restore.damage import grading, new_cell

LIMIT = 1_000_000
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
ESSAY = "The mean follows every outlier.\n\nThe median ignores how far out they lie."


def prose(source):
    return MasterCell("markdown", Role.PLAIN, source, source, source)


def given(source, name=""):
    return MasterCell("code", Role.LOCKED if name else Role.PLAIN, source, source, source, name)


def question(name, head, body):
    indent = "    " if head.endswith(":") else ""
    released, model = (f"{head}\n{textwrap.indent(b, indent)}".strip() for b in (STUB, body))
    return MasterCell("code", Role.ANSWER, released, released, model, name)


def check(name, points, visible, hidden):
    graded = f"{visible}\n{hidden}"
    return MasterCell("code", Role.TEST, visible, graded, graded, f"{name}_test", points)


def written(name):
    return MasterCell("markdown", Role.MANUAL, "YOUR ANSWER HERE", "YOUR ANSWER HERE", "So.", name)


def master_of(name, *cells, **metadata):
    numbered = (MasterCell(**vars(c) | {"id": f"{name}-{n}"}) for n, c in enumerate(cells))
    return Master(name, tuple(numbered), metadata)


# The points are powers of two, so that a total tells which tests passed.
MASTER = master_of(
    "summary",
    prose("# Summaries of a sample\n\nIt's all in the standard library."),
    given("import math"),
    given("SAMPLE = [2, 4, 4, 4, 5, 5, 7, 9]\nEXPECTED_MEAN = 5", "setup"),
    question("mean", "def mean(xs):", "total = sum(xs)\nreturn total / len(xs)"),
    check("mean", 1, "assert mean([1, 1]) == 1", "assert mean(SAMPLE) == EXPECTED_MEAN"),
    given("print(mean(SAMPLE))"),
    prose("## Spread\n\nWrite the standard deviation (of the population), then the range."),
    question(
        "spread",
        "def spread(xs):",
        "squares = [\n    (x - sum(xs) / len(xs)) ** 2 for x in xs\n]\n"
        "return math.sqrt(sum(squares) / len(xs))",
    ),
    question("width", "def width(xs):", "return max(xs) - min(xs)"),
    check("spread", 2, "flat = [3, 3]\nassert spread(flat) == 0", "assert spread(SAMPLE) == 2"),
    check("width", 4, "", "assert width(SAMPLE) == 7 and width(flat) == 0"),
    prose("## By hand\n\nSet `middle` to the median of the sample."),
    question("middle", "", "ranked = sorted(SAMPLE)\nmiddle = (ranked[3] + ranked[4]) / 2"),
    check("middle", 8, "assert middle > 0", "assert middle == 4.5"),
    prose("Why does one outlier move the mean more than the median?"),
    written("why"),
    prose("That is all. Restart the kernel and run every cell before you hand in."),
)
FULL = 15
RIGHT = {cell.name: cell.model for cell in MASTER.cells if cell.role is Role.ANSWER}
WRONG = {
    "mean": "def mean(xs):\n    first = xs[0]\n    return first",
    "spread": "def spread(xs):\n    return max(xs) - min(xs)",
    "width": "def width(xs):\n    return max(xs)",
    "middle": "middle = 5",
}


def notebook_of(master=MASTER, answers=RIGHT | {"why": ESSAY}):
    cells = []
    for original in master.cells:
        cell = new_cell(answers.get(original.name, original.released), original.kind)
        cell["id"] = original.id
        if original.name:
            cell["metadata"]["nbgrader"] = {
                "grade_id": original.name,
                "grade": original.role in (Role.TEST, Role.MANUAL),
                "solution": original.is_answer,
                "locked": not original.is_answer,
                "points": original.points,
            }
        cells.append(cell)
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def position(notebook, name):
    return [grading(cell).get("grade_id") for cell in notebook["cells"]].index(name)


def cell_named(notebook, name):
    return notebook["cells"][position(notebook, name)]


def encoded(notebook):
    return json.dumps(notebook).encode()


def restore_files(files, master=MASTER):
    restored = restore_submission([master], files, LIMIT)[master.name]
    assert_contract(restored, master)
    return restored


def restore(notebook, master=MASTER):
    return restore_files({f"{master.name}.ipynb": encoded(notebook)}, master)


def assert_contract(restored, master):
    graded = [cell for cell in restored.cells if cell.role is not Role.PLAIN]
    assert sorted(cell.name for cell in graded) == sorted(c.name for c in master.cells if c.name)
    for cell in graded:
        assert cell.kind == cell.master.kind
        assert cell.master.is_answer or cell.source == cell.master.released
    assert all(line.isprintable() for line in restored.repairs + restored.flags)


def answer(restored, name):
    return next(cell.source for cell in restored.cells if cell.name == name)


def score(restored):
    namespace = {"print": lambda *values: None}
    total = 0
    for cell in restored.cells:
        if cell.kind == "code":
            is_test = cell.role is Role.TEST
            with contextlib.suppress(Exception):
                exec(
                    cell.master.graded if is_test else re.sub("(?m)^%.*", "", cell.source),
                    namespace,
                )
                total += cell.master.points if is_test else 0
    return total


def reused_question(number, values, formula, expected):
    return (
        prose(f"Part {number}: set `result` to {formula}."),
        given(f"values = {values}", f"values{number}"),
        question(f"part{number}", "", f"result = {formula}"),
        check(
            f"part{number}", 2**number, f"print({number}, result)", f"assert result == {expected}"
        ),
    )


# Every question has the same names, so only order and position tell the answers apart.
REUSED = master_of(
    "reused",
    *reused_question(0, [1, 2, 3], "sum(values)", 6),
    *reused_question(1, [4, 9], "max(values)", 9),
    *reused_question(2, [7, 7, 7, 7], "len(values)", 4),
)
