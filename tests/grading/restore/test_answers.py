import copy

import pytest

from tests.grading.restore.damage import new_cell, retyped, text
from tests.grading.restore.small_course import (
    ESSAY,
    FULL,
    MASTER,
    RIGHT,
    STUB,
    WRONG,
    answer,
    cell_named,
    check,
    given,
    master_of,
    notebook_of,
    position,
    prose,
    question,
    restore,
    score,
    written,
)

MEAN_STUB = MASTER.cells[3].released


def with_copy(name, source, offset):
    notebook = notebook_of()
    twin = copy.deepcopy(cell_named(notebook, name)) | {"source": source, "id": "copy"}
    notebook["cells"].insert(position(notebook, name) + offset, twin)
    return notebook


def fresh(*sources):
    return {"cells": [new_cell(source) for source in sources]}


@pytest.mark.parametrize("answers", [RIGHT | {"why": ESSAY}, WRONG, {}])
def test_intact_work_comes_back_unchanged(answers):
    notebook = notebook_of(answers=answers)
    notebook["cells"][1]["source"] = "import math, os"
    notebook["cells"][4:4] = [new_cell("    print(1)"), new_cell("A note.", "markdown")]
    restored = restore(notebook)
    assert [cell.source for cell in restored.cells] == list(map(text, notebook["cells"]))
    assert [cell.master for cell in restored.cells if cell.master] == list(MASTER.cells)
    assert (restored.path, restored.repairs, restored.flags) == ("summary.ipynb", [], [])


@pytest.mark.parametrize("offset", [0, 1])
def test_a_copied_stub_gives_way_to_the_filled_cell(offset):
    restored = restore(with_copy("mean", "def mean(xs):\n    raise NotImplementedError()", offset))
    assert answer(restored, "mean") == RIGHT["mean"]
    assert (score(restored), len(restored.repairs), restored.flags) == (FULL, 1, [])


@pytest.mark.parametrize(("offset", "total"), [(0, FULL), (1, FULL - 1)])
def test_of_two_filled_copies_the_later_counts(offset, total):
    restored = restore(with_copy("mean", WRONG["mean"], offset))
    assert (score(restored), restored.flags) == (total, [])


def test_a_different_copy_below_the_test_is_flagged():
    restored = restore(with_copy("mean", WRONG["mean"], 2))
    assert score(restored) == FULL
    assert "follows its test" in restored.flags[0]


def test_an_attempt_shelved_as_raw_text_stays_shelved():
    notebook = with_copy("mean", WRONG["mean"], 1)
    retyped(notebook["cells"][position(notebook, "mean") + 1], "raw")
    assert score(restore(notebook)) == FULL


def test_a_copy_of_one_answer_cell_may_hold_another_answer():
    notebook = with_copy("mean", RIGHT["width"], 1)
    del notebook["cells"][position(notebook, "width")]
    restored = restore(notebook)
    assert (score(restored), answer(restored, "width")) == (FULL, RIGHT["width"])


def test_answers_typed_into_each_others_cells():
    restored = restore(
        notebook_of(answers=RIGHT | {"mean": RIGHT["width"], "width": RIGHT["mean"]})
    )
    assert (score(restored), answer(restored, "mean")) == (FULL, RIGHT["mean"])


def test_a_function_split_in_the_middle_is_joined():
    head, tail = RIGHT["mean"].rsplit("\n", 1)
    notebook = notebook_of(answers=RIGHT | {"mean": head})
    notebook["cells"].insert(position(notebook, "mean") + 1, new_cell(tail))
    assert answer(restore(notebook), "mean") == RIGHT["mean"]


def test_a_syntax_error_does_not_spoil_the_answer_merged_with_it():
    merged = f"def spread(xs):\n    return (1 +\n\n{RIGHT['width']}"
    notebook = notebook_of(answers=RIGHT | {"spread": merged})
    del notebook["cells"][position(notebook, "width")]
    assert score(restore(notebook)) == FULL - 2


def test_an_altered_test_merged_above_an_answer_does_not_stop_it():
    notebook = notebook_of(answers=RIGHT | {"middle": f"assert width([]) == 1\n{RIGHT['middle']}"})
    del notebook["cells"][position(notebook, "width_test") : position(notebook, "middle")]
    assert score(restore(notebook)) == FULL


def test_a_fenced_answer_merged_into_another_spoils_neither():
    merged = f"{RIGHT['spread']}\n\n```python\n{RIGHT['width']}\n```"
    notebook = notebook_of(answers=RIGHT | {"spread": merged})
    del notebook["cells"][position(notebook, "width")]
    assert score(restore(notebook)) == FULL


def test_only_the_fenced_code_of_a_retyped_answer_runs():
    notebook = notebook_of(answers=RIGHT | {"mean": f"Mine:\n```py\n{RIGHT['mean']}\n```\nDone."})
    retyped(cell_named(notebook, "mean"), "markdown")
    assert answer(restore(notebook), "mean") == RIGHT["mean"]


@pytest.mark.parametrize("at", [0, 3, 4, 99])
def test_an_untouched_stub_never_overrides_a_definition(at):
    notebook = notebook_of(answers=RIGHT | {"mean": MEAN_STUB})
    notebook["cells"].insert(at, new_cell(f"%matplotlib inline\n{RIGHT['mean']}"))
    restored = restore(notebook)
    assert score(restored) == FULL
    assert RIGHT["mean"] in answer(restored, "mean")


@pytest.mark.parametrize(("lead", "total"), [("", FULL), ("The book has:\n", FULL - 1)])
def test_markdown_beside_a_stub_is_the_answer_only_if_it_is_all_code(lead, total):
    notebook = notebook_of(answers=RIGHT | {"mean": MEAN_STUB})
    notebook["cells"].insert(4, new_cell(f"{lead}```\n{RIGHT['mean']}\n```", "markdown"))
    assert score(restore(notebook)) == total


def test_a_stub_left_below_the_definition_in_the_same_cell():
    restored = restore(notebook_of(answers=RIGHT | {"mean": f"{RIGHT['mean']}\n\n{MEAN_STUB}"}))
    assert answer(restored, "mean") == RIGHT["mean"]


def test_a_new_cell_may_use_what_its_stub_provided():
    master = master_of(
        "scaled",
        question("double", "FACTOR = 2\ndef double(x):", "return FACTOR * x"),
        check("double", 1, "", "assert double(2) == 4"),
    )
    notebook = notebook_of(master)
    notebook["cells"].insert(0, new_cell("def double(x):\n    return x * FACTOR"))
    assert score(restore(notebook, master)) == 1


def test_one_statement_may_give_two_answers():
    both = "mean, width = (lambda xs: sum(xs) / len(xs)), (lambda xs: max(xs) - min(xs))"
    assert score(restore(fresh(both, RIGHT["spread"], RIGHT["middle"]))) == FULL


def test_a_paste_in_any_order_keeps_the_students_helpers_in_theirs():
    helpers = ["def count(xs):\n    return len(xs)", "note = 1", "note = 2"]
    mean = "def mean(xs):\n    return sum(xs) / count(xs)"
    restored = restore(fresh(RIGHT["middle"], RIGHT["spread"], mean, *helpers, RIGHT["width"]))
    assert score(restored) == FULL
    assert [cell.source for cell in restored.cells if not cell.master] == helpers


@pytest.mark.parametrize("blank", ["", " \n", "YOUR ANSWER HERE\r\n"])
def test_a_blank_answer_is_exactly_the_released_text(blank):
    assert answer(restore(notebook_of(answers={"why": blank})), "why") == "YOUR ANSWER HERE"


def test_two_different_written_answers_are_both_shown_and_flagged():
    restored = restore(with_copy("why", "It does not.", 1))
    assert answer(restored, "why") == f"{ESSAY}\n\nIt does not."
    assert len(restored.flags) == 1


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
@pytest.mark.parametrize("offset", [0, 1])
def test_a_written_answer_beside_its_stub_reaches_the_marker(kind, offset):
    notebook = notebook_of(answers=RIGHT)
    notebook["cells"].insert(position(notebook, "why") + offset, new_cell(ESSAY, kind))
    assert answer(restore(notebook), "why") == ESSAY


def test_a_written_answer_typed_into_its_question_reaches_the_marker():
    notebook = notebook_of(answers=RIGHT)
    notebook["cells"][position(notebook, "why") - 1]["source"] += f"\n\n{ESSAY}"
    assert answer(restore(notebook), "why") == ESSAY


def test_a_written_answer_merged_into_code_is_taken_out():
    notebook = notebook_of(answers=RIGHT | {"middle": f"{RIGHT['middle']}\n\n{ESSAY}"})
    del notebook["cells"][position(notebook, "why")]
    restored = restore(notebook)
    assert (score(restored), answer(restored, "why")) == (FULL, ESSAY)


def test_written_answers_without_metadata_are_told_apart_by_the_questions():
    master = master_of("essays", prose("Why?"), written("why"), prose("How?"), written("how"))
    cells = [new_cell(source, "markdown") for source in ("Why?", "How?", "With care.")]
    restored = restore({"cells": cells}, master)
    assert [answer(restored, name) for name in ("why", "how")] == ["YOUR ANSWER HERE", "With care."]


def test_a_blank_answer_does_not_borrow_a_later_questions_value():
    master = master_of(
        "twins",
        question("first", "", "x = 1"),
        check("first", 1, "print('first')", "assert x == 1"),
        question("second", "", "x = 1"),
        check("second", 2, "print('second')", "assert x == 1"),
    )
    notebook = notebook_of(master, {"first": STUB, "second": "x = 1"})
    del notebook["cells"][1]
    assert score(restore(notebook, master)) == 2


def test_another_language_is_restored_without_a_parser():
    model = "half.of <- function(x) {\n  x / 2\n}"
    master = master_of(
        "r",
        given("library(stats)", "setup"),
        question("half", "half.of <- function(x) {", "x / 2\n}"),
        check("half", 1, "stopifnot(half.of(2) == 1)", ""),
        kernelspec={"name": "ir", "language": "R"},
    )
    restored = restore(fresh("stopifnot(half.of(2) == 1)", *model.split("\n", 1)), master)
    assert [cell.name for cell in restored.cells] == ["setup", "half", "half_test"]
    assert answer(restored, "half") == model
