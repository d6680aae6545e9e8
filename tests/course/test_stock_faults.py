"""Inputs that stock nbgrader gets wrong."""

import json
import os
import random
from datetime import datetime
from pathlib import Path

import pytest

from autograder.course.submitted import Submitted
from tests.course.support import CELLS, DOUBLE, WRONG, files_in, recorded, totals
from tests.courses import SmallCourse, cell, scored


def edit_cells(course, student, change):
    path = course.root / f"submitted/{student}/ps/ps.ipynb"
    notebook = json.loads(path.read_text())
    change(notebook["cells"])
    path.write_text(json.dumps(notebook))


def tag_to_skip(cells):
    for each in cells[1:3]:
        each["metadata"]["tags"] = ["skip-execution"]


def test_damaged_and_noisy_notebooks_get_their_fair_scores(tmp_path, parent):
    course = SmallCourse(tmp_path, CELLS)
    course.submit("skips", {"double": WRONG})
    edit_cells(course, "skips", tag_to_skip)
    course.submit(
        "warns", {"double": "import sys\ndef double(x):\n print(x, file=sys.stderr)\n return 2 * x"}
    )
    course.submit("copies", model=True)
    edit_cells(course, "copies", lambda cells: cells.insert(2, cells[2]))
    course.submit("crashes", {"double": DOUBLE})
    edit_cells(course, "crashes", lambda cells: cells.append(cell("import os; os._exit(1)")))
    course.grade(parent)
    assert totals(tmp_path) == {"skips": 1, "warns": 3, "copies": 3, "crashes": 3}


def test_a_deleted_test_does_not_keep_its_earlier_score(tmp_path, parent):
    course = SmallCourse(tmp_path, CELLS)
    course.submit("a", {"double": DOUBLE})
    course.grade(parent)
    course.submit("a", {"double": WRONG})  # with the same timestamp
    edit_cells(course, "a", lambda cells: cells.pop(2))
    assert course.grade(parent).moved == {"a": (3, 1)}


def test_partial_credit(tmp_path, parent):
    earned = {
        "np.float64(0.5)": 0.5, "np.int64(2)": 2, "2.5": 2.5, "5.000000000000001": 5, "None": 5,
        "float('nan')": 0, "-1": 0, "False": 0, "0": 0, "50": None,
    }  # fmt: skip
    cells = [scored(f"t{n}", 5, f"import numpy as np\n{text}") for n, text in enumerate(earned)]
    course = SmallCourse(tmp_path, cells)
    course.submit("a")
    course.grade(parent)
    grades = recorded(tmp_path)["a", "ps"]["grades"]
    assert {text: grades[f"t{n}"] for n, text in enumerate(earned)} == {
        text: (score, score is None) for text, score in earned.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        *("2025-01-10 12:00:00 +0100", "2025-01-10 12:00:00 +01:00", "2025-01-10 06:00:00 -0500"),
        *("2025-01-10T12:00:00+01:00", "2025-01-10 11:00:00.000000 UTC", "2025-01-10 11:00:00\n"),
        *("2025-01-10 12:00:00 Europe/Paris", "\ufeff2025-01-10 11:00:00 UTC"),
    ],
)
def test_timestamps_are_read_in_utc(text):
    submitted = Submitted("a", {"timestamp.txt": text.encode()}, "")
    assert (submitted.timestamp(), submitted.flags) == (datetime(2025, 1, 10, 11), [])


@pytest.mark.filterwarnings("ignore::dateutil.parser.UnknownTimezoneWarning")
def test_any_timestamp_gives_a_time_or_a_flag():
    rng = random.Random(0)
    parts = ["2025-01-10", "0001-01-01", "12:00:00", "99:99", "+0100", "-9999", "UTC", "UTC+99",
             "9" * 30, "\0", "é", "Jan", ":", "+", "1e999", "../..", "nan"]  # fmt: skip
    for _ in range(2000):
        text = " ".join(rng.choices(parts, k=rng.randint(1, 4)))
        submitted = Submitted("a", {"timestamp.txt": text.encode()}, "")
        assert submitted.timestamp() or submitted.flags, text


def test_a_path_too_long_to_copy_is_left_out(tmp_path, parent, monkeypatch):
    course = SmallCourse(tmp_path, CELLS)
    course.submit("a", model=True)
    monkeypatch.chdir(tmp_path / "submitted/a/ps")
    for _ in range(20):
        Path("d" * 240).mkdir()
        os.chdir("d" * 240)
    Path("file").touch()
    os.chdir(tmp_path)
    outcome = course.grade(parent)
    assert outcome.totals == {"a": 3}
    assert outcome.graded["a"][0].repairs[0].endswith("its path is too long.")


def test_links_are_left_out_and_hidden_tests_stay_hidden(tmp_path, parent):
    course = SmallCourse(tmp_path, CELLS)
    course.write("private/notes.txt", "for staff")
    course.submit("a", {"double": WRONG})
    (tmp_path / "submitted/a/ps/notes.txt").symlink_to(tmp_path / "private/notes.txt")
    (tmp_path / "submitted/a/ps/folder").symlink_to(tmp_path / "private")
    (result,) = course.grade(parent).graded["a"]
    assert "notes.txt was left out: it is a link." in result.repairs
    assert files_in(tmp_path / "autograded/a/ps").keys() == {"ps.ipynb", "timestamp.txt"}
    assert "31337" not in course.autograded("a")
