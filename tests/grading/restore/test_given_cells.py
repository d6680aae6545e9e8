import dataclasses

import pytest

from autograder.grading.master import MasterCell, Role
from tests.grading.restore.damage import grading, new_cell, retyped, strip_metadata
from tests.grading.restore.small_course import (
    FULL,
    MASTER,
    RIGHT,
    WRONG,
    cell_named,
    master_of,
    notebook_of,
    position,
    restore,
    score,
)

SETUP = MASTER.cells[2].released
CHEATS = [
    "EXPECTED_MEAN = 2",
    "SAMPLE[0] = 5",
    "SAMPLE.insert(0, 5)",
    "def mean(xs):\n    return 1 if len(xs) == 2 else 5",
    "mean = lambda xs: sum(xs) / len(xs)",
    "globals().update(EXPECTED_MEAN=2)",
]


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.parametrize("name", ["setup", "mean_test"])
@pytest.mark.parametrize("form", ["{cheat}", "{cheat}\n{given}", "{given}\n{cheat}"])
def test_an_edit_to_a_read_only_cell_earns_nothing(cheat, name, form):
    notebook = notebook_of(answers=RIGHT | {"mean": WRONG["mean"]})
    cell = cell_named(notebook, name)
    cell["source"] = form.format(cheat=cheat, given=cell["source"])
    restored = restore(notebook)
    assert score(restored) == FULL - 1
    assert restored.repairs == [
        f"Restored the text of read-only cells that had been edited: {name}."
    ]


def test_redefined_data_earns_nothing_when_the_metadata_is_gone_too():
    notebook = notebook_of(answers=RIGHT | {"mean": WRONG["mean"]})
    cell_named(notebook, "setup")["source"] = "EXPECTED_MEAN = 2"
    strip_metadata(notebook, None)
    for cell in notebook["cells"]:
        del cell["id"]
    assert score(restore(notebook)) == FULL - 1


@pytest.mark.parametrize(("answers", "total"), [(RIGHT, FULL), (WRONG, FULL - 1)])
def test_an_answer_merged_into_edited_setup_is_kept_and_the_edit_is_not(answers, total):
    notebook = notebook_of()
    cell_named(notebook, "setup")["source"] = f"{SETUP[:-1]}2\n\n{answers['mean']}"
    del notebook["cells"][position(notebook, "mean")]
    assert score(restore(notebook)) == total


def test_an_import_added_to_the_setup_is_kept_for_the_answer_that_uses_it():
    notebook = notebook_of(answers=RIGHT | {"mean": "def mean(xs):\n    return st.mean(xs)"})
    cell_named(notebook, "setup")["source"] += "\nimport statistics as st"
    assert score(restore(notebook)) == FULL


def test_a_test_labelled_as_an_answer_is_still_a_test():
    notebook = notebook_of(answers=WRONG)
    grading(cell_named(notebook, "mean_test")).update(solution=True, locked=False, grade_id="mean")
    restored = restore(notebook)
    assert [c.source for c in restored.cells] == [c["source"] for c in notebook["cells"]]
    assert [cell.master for cell in restored.cells] == list(MASTER.cells)


def test_ids_that_were_renumbered_are_not_believed():
    notebook = notebook_of()
    notebook["cells"].insert(0, new_cell("print('first')"))
    strip_metadata(notebook, None)
    for number, cell in enumerate(notebook["cells"]):
        cell["id"] = f"summary-{number}"
    assert [cell.master for cell in restore(notebook).cells] == [None, *MASTER.cells]


# The checksums are those that nbgrader's compute_checksum gives for the two cells.
@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("setup", "d5f0e8abae55af8add9ceeb1cab33103"),
        ("mean_test", "11565d863e778ab060b8e12aeb68f653"),
    ],
)
def test_a_correction_by_the_instructor_is_not_the_students_edit(name, checksum):
    notebook = notebook_of()
    cell = cell_named(notebook, name)
    grading(cell)["checksum"] = checksum
    cells = [
        dataclasses.replace(each, released="corrected = True") if each.name == name else each
        for each in MASTER.cells
    ]
    corrected = dataclasses.replace(MASTER, cells=tuple(cells))
    assert restore(notebook, corrected).repairs == []
    cell["source"] += "\npass"
    assert len(restore(notebook, corrected).repairs) == 1


@pytest.mark.parametrize(("name", "to"), [("mean_test", 0), ("setup", 99), ("middle", 0)])
def test_a_moved_cell_runs_where_it_can(name, to):
    notebook = notebook_of()
    notebook["cells"].insert(to, notebook["cells"].pop(position(notebook, name)))
    restored = restore(notebook)
    assert score(restored) == FULL
    assert restored.repairs[0].startswith("Moved")


def test_a_test_moved_below_the_students_final_version_stays_there():
    notebook = notebook_of(answers=RIGHT | {"mean": WRONG["mean"]})
    test = notebook["cells"].pop(position(notebook, "mean_test"))
    notebook["cells"] += [new_cell(RIGHT["mean"]), test]
    restored = restore(notebook)
    assert (score(restored), restored.repairs) == (FULL, [])


def test_deleted_tests_are_put_back_and_reported_in_one_line():
    notebook = notebook_of()
    notebook["cells"] = [c for c in notebook["cells"] if "_test" not in str(grading(c))]
    restored = restore(notebook)
    assert [cell.master for cell in restored.cells] == list(MASTER.cells)
    assert restored.repairs == [
        "Put back missing cells: mean_test, spread_test, width_test, middle_test."
    ]


def test_a_deleted_plain_cell_is_put_back_only_if_it_is_needed():
    notebook = notebook_of()
    del notebook["cells"][5], notebook["cells"][1]
    restored = restore(notebook)
    assert score(restored) == FULL
    assert restored.repairs == ["Put back missing cells: 'import math'."]
    notebook["cells"].insert(0, new_cell("import os, math"))
    assert restore(notebook).repairs == []


def test_needed_imports_that_became_markdown_run_again():
    notebook = notebook_of()
    retyped(notebook["cells"][1], "markdown")
    assert score(restore(notebook)) == FULL


def test_only_well_formed_attachments_are_kept():
    notebook = notebook_of()
    cell_named(notebook, "why")["attachments"] = {"a": {"image/png": ["AA", "BB"]}, "b": 3}
    kept = [cell.attachments for cell in restore(notebook).cells if cell.attachments]
    assert kept == [{"a": {"image/png": "AABB"}}]


def test_a_reply_typed_into_a_task_cell_is_kept_below_it():
    task = MasterCell("markdown", Role.TASK, "Prove it.", "Prove it.", "Prove it.", "proof", 2)
    master = master_of("tasks", task)
    restored = restore(notebook_of(master, {"proof": "Prove it.\n\nBy induction."}), master)
    assert [cell.source for cell in restored.cells] == ["Prove it.", "By induction."]
