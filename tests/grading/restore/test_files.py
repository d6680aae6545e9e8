import io
import json
import zipfile
from dataclasses import replace

import pytest

from autograder.grading.restore import restore_submission
from tests.grading.restore.damage import new_cell, text
from tests.grading.restore.small_course import (
    FULL,
    LIMIT,
    MASTER,
    REUSED,
    RIGHT,
    WRONG,
    encoded,
    notebook_of,
    restore_files,
    score,
)

WORKED = encoded(notebook_of())
UNTOUCHED = encoded(notebook_of(answers={}))
SCRATCH = encoded({"cells": [new_cell("print(1)")]})
OTHER = encoded(notebook_of(REUSED, {"part0": "result = 6"}))
CHECKPOINT = ".ipynb_checkpoints/summary-checkpoint.ipynb"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "path",
    ["Summary (1).ipynb", "a/b/summary.ipynb", "summary.ipynb.txt", "hw.json", "x\n\udcff.ipynb"],
)
def test_the_worked_copy_is_found_among_litter(path):
    litter = {
        "summary.ipynb": UNTOUCHED,
        "Untitled.ipynb": SCRATCH,
        "._summary.ipynb": b"\0\5",
        "__MACOSX/summary.ipynb": encoded(notebook_of(answers=WRONG)),
        CHECKPOINT: encoded(notebook_of(answers=WRONG)),
        "data.json": b"[1]",
    }
    restored = restore_files(litter | {path: WORKED})
    assert (restored.path, score(restored), restored.flags) == (path, FULL, [])
    assert len(restored.repairs) == 1


def test_an_earlier_stage_of_the_same_work_is_no_rival():
    partial = encoded(notebook_of(answers={"mean": RIGHT["mean"]}))
    for files in ({"summary.ipynb": partial, "b.ipynb": WORKED}, {"summary.ipynb": WORKED}):
        restored = restore_files(files | {"old.ipynb": partial})
        assert (score(restored), restored.flags) == (FULL, [])


def test_between_rival_versions_the_right_name_wins_and_a_person_is_told():
    wrong = encoded(notebook_of(answers=WRONG))
    restored = restore_files({"summary.ipynb": wrong, "final.ipynb": WORKED})
    assert restored.path == "summary.ipynb"
    assert "final.ipynb" in restored.flags[0]


@pytest.mark.parametrize("main", [UNTOUCHED, WORKED[:300]])
def test_a_checkpoint_is_the_last_resort(main):
    restored = restore_files({"summary.ipynb": main, CHECKPOINT: WORKED})
    assert (restored.path, score(restored), len(restored.flags)) == (CHECKPOINT, FULL, 1)


@pytest.mark.parametrize("path", ["work.zip", "summary.ipynb"])
def test_a_notebook_in_an_archive(path):
    restored = restore_files({path: zipped({"hw/summary.ipynb": WORKED})})
    assert (restored.path, score(restored)) == (path, FULL)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is missing"),
        ({"notes.ipynb": SCRATCH}, "not in notes.ipynb"),
        ({"summary.ipynb": b" \n"}, "is empty"),
        ({"summary.ipynb": WORKED[:200]}, "cut short"),
        ({"Summary (2).ipynb": WORKED[:-1]}, "cut short"),
        ({"summary.ipynb": b"<html>"}, "not a notebook"),
        ({"summary.ipynb": b'{"cells": 3}'}, "not a notebook"),
        ({"summary.ipynb": b"\x89PNG\xff\x81"}, "not a notebook"),
        ({"summary.ipynb": b'{"cells": []}'}, "no cells"),
        ({"summary.ipynb": b"{\n<<<<<<< HEAD\n" + WORKED}, "merge conflict"),
        ({"summary.ipynb": WORKED + b" " * LIMIT}, "size limit"),
        ({"summary.ipynb": b"[" * 100_000}, "too deeply nested"),
        ({"summary.ipynb": encoded({"cells": [{}] * 6000})}, "too many cells"),
        ({"a.zip": zipped({"summary.ipynb": b" " * 3 * LIMIT})}, "size limit"),
        ({"a.zip": zipped({"summary.ipynb": WORKED})[:-30]}, "is missing"),
    ],
)
def test_an_unusable_file_is_named_with_its_cause(files, cause):
    restored = restore_files(files)
    assert restored.path is None
    assert [cell.source for cell in restored.cells] == [cell.released for cell in MASTER.cells]
    assert restored.repairs == restored.flags
    assert cause in restored.flags[0]


def test_a_missing_notebook_that_carries_no_marks_needs_no_person():
    unscored = tuple(cell for cell in MASTER.cells if not cell.is_scored)
    restored = restore_submission([replace(MASTER, cells=unscored)], {}, LIMIT)[MASTER.name]
    assert "is missing" in restored.repairs[0]
    assert not restored.flags


def test_an_unrelated_notebook_under_the_right_name_is_flagged():
    assert "does not look like" in restore_files({"summary.ipynb": SCRATCH}).flags[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings(encoding):
    content = json.dumps(notebook_of(answers={"why": "naïve"}), indent=1, ensure_ascii=False)
    restored = restore_files({"summary.ipynb": content.replace("\n", "\r\n").encode(encoding)})
    assert "naïve" in [cell.source for cell in restored.cells]


def test_format_3():
    cells = [
        {"cell_type": "code", "input": text(cell)} if cell["cell_type"] == "code" else cell
        for cell in notebook_of()["cells"]
    ]
    files = {"summary.ipynb": encoded({"worksheets": [{"cells": cells}], "nbformat": 3})}
    assert score(restore_files(files)) == FULL


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        ({"summary.ipynb": WORKED, "reused.ipynb": OTHER}, ["summary.ipynb", "reused.ipynb"]),
        ({"summary.ipynb": OTHER, "reused.ipynb": WORKED}, ["reused.ipynb", "summary.ipynb"]),
        ({"a.ipynb": OTHER, "b.ipynb": WORKED}, ["b.ipynb", "a.ipynb"]),
        ({"summary.ipynb": WORKED}, ["summary.ipynb", None]),
        ({"summary.ipynb": OTHER}, [None, "summary.ipynb"]),
    ],
)
def test_several_notebooks_are_matched_by_content(files, paths):
    restored = restore_submission([MASTER, REUSED], files, LIMIT)
    assert [restored[name].path for name in ("summary", "reused")] == paths
