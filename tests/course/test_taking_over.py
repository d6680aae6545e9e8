"""An unusual course that stock nbgrader has released and graded, and that a marker has marked."""

import json
import shutil
from datetime import timedelta

import pytest

from autograder.course.ledger import Ledger
from tests.course.support import (
    files_in,
    formgrader,
    gradebook,
    recorded,
    stock_autograde,
    succeeds,
    totals,
)
from tests.courses import (
    REPOSITORY,
    SmallCourse,
    answer,
    cell,
    locked,
    notebook_text,
    scored,
    written,
)

NAME, NOTEBOOK = "Problem Set 1", "Übung 1"
PROMPT, LATE, EXTENDED = "Zoë Ä", "de la Cruz", "o'x"
CONFIG = """
c.CourseDirectory.directory_structure = "{nbgrader_step}/{student_id}/work/{assignment_id}"
c.CourseDirectory.source_directory = "masters"
c.IncludeHeaderFooter.header = "top.ipynb"
c.IncludeHeaderFooter.footer = "end.ipynb"
c.ClearSolutions.begin_solution_delimeter = "ANSWER>"
c.ClearSolutions.end_solution_delimeter = "<ANSWER"
c.ClearSolutions.code_stub = {"python": "### BEGIN SOLUTION\\npass\\n### END SOLUTION"}
c.ClearHiddenTests.begin_test_delimeter = "SECRET>"
c.ClearHiddenTests.end_test_delimeter = "<SECRET"
c.ClearMarkScheme.begin_mark_scheme_delimeter = "SCHEME>"
c.ClearMarkScheme.end_mark_scheme_delimeter = "<SCHEME"
c.LateSubmissionPlugin.penalty_method = "zero"
"""
TASK = "Draw it.\nSCHEME>\nOne for the axes.\n<SCHEME"
CELLS = [
    answer("scale", "def scale(x):\n    # ANSWER>\n    return x * factor()\n    # <ANSWER"),
    scored("exact", 2, "assert scale(0) == 0\n# SECRET>\nassert scale(31337) == 94011\n# <SECRET"),
    scored("partly", 3, "sum(scale(x) == 3 * x for x in (0, 1, 2))"),
    cell("# begin hidden layer"),
    written("why", 3),
    cell(TASK, "drawing", "markdown", task=True, locked=True, points=4),
]
SOURCE = {
    "top.ipynb": notebook_text([locked("top", "from given import factor")]),
    "end.ipynb": notebook_text([scored("end", 1, "assert scale(1) == 3")]),
    f"masters/work/{NAME}/{NOTEBOOK}.ipynb": notebook_text(CELLS),
    f"masters/work/{NAME}/given.py": "def factor():\n    return int(open('data/n.txt').read())",
    f"masters/work/{NAME}/data/n.txt": "3",
}
RIGHT = {"scale": "def scale(x):\n    return 3 * x", "why": "If $a<b$ then <b>so</b>."}


def hand_in(root, student, answers, day):
    notebook = json.loads((root / f"release/work/{NAME}/{NOTEBOOK}.ipynb").read_text())
    for each in notebook["cells"]:
        name = each["metadata"].get("nbgrader", {}).get("grade_id")
        each["source"] = answers.get(name, each["source"])
    folder = root / f"submitted/{student}/work/{NAME}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{NOTEBOOK}.ipynb").write_text(json.dumps(notebook))
    (folder / "timestamp.txt").write_text(f"2027-01-0{day} 12:00:00.000000 UTC")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Holds the course as `ungraded`, and as `marked` after stock nbgrader graded it."""
    folder = tmp_path_factory.mktemp("Stats (é)")
    course = SmallCourse(folder / "ungraded", [], config=CONFIG)
    shutil.rmtree(course.root / "source")
    for path, content in SOURCE.items():
        course.write(path, content)
    succeeds(formgrader(course.root).generate_assignment(NAME))
    hand_in(course.root, PROMPT, RIGHT, day=1)
    hand_in(course.root, LATE, {"scale": RIGHT["scale"]}, day=3)
    hand_in(course.root, EXTENDED, RIGHT | {"scale": "def scale(x):\n    return x + 2"}, day=3)
    with gradebook(course.root) as book:
        book.update_or_create_assignment(NAME, duedate="2027-01-02 12:00:00 UTC")
        book.add_student(EXTENDED, first_name="Simulated")
        book.add_submission(NAME, EXTENDED).extension = timedelta(days=2)
        book.db.commit()
    succeeds(stock_autograde(shutil.copytree(course.root, folder / "stock"), NAME))
    with gradebook(shutil.copytree(folder / "stock", folder / "marked")) as book:
        for student in (PROMPT, EXTENDED):
            for name in ("why", "drawing"):
                grade = book.find_grade(name, NOTEBOOK, NAME, student)
                grade.manual_score, grade.extra_credit, grade.needs_manual_grade = 2, 0.5, False
                book.find_comment(name, NOTEBOOK, NAME, student).manual_comment = "Très bien."
        book.db.commit()
    return folder


@pytest.fixture
def marked(originals, tmp_path):
    return shutil.copytree(originals / "marked", tmp_path / "course")


def test_it_is_released_and_graded_as_stock_does(originals, tmp_path, command):
    root = shutil.copytree(originals / "ungraded", tmp_path / "course")
    assert command(root, "release").err == ""
    assert "Repairs" not in command(root, "grade", NAME).out
    assert recorded(root, NAME) == recorded(originals / "stock", NAME)
    assert totals(root, NAME) == {PROMPT: 6, LATE: 6, EXTENDED: 2}
    assert recorded(root, NAME)[LATE, NOTEBOOK]["penalty"] == 6


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_nothing_moves_and_nothing_is_queued_again(marked, command, options):
    before = recorded(marked, NAME), totals(marked, NAME)
    assert command(marked, "grade", NAME, *options).out.startswith("Graded 3 submissions")
    assert (recorded(marked, NAME), totals(marked, NAME)) == before
    assert not any(b"31337" in each for each in files_in(marked / "autograded").values())


def test_only_work_that_changed_is_queued_even_after_an_interruption(marked, command, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    hand_in(marked, EXTENDED, {"why": "No longer."}, day=3)
    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "write", interrupt)
        assert command(marked, "grade", NAME, "--student", PROMPT).status == 130
    command(marked, "grade", NAME)
    grades = {who: each["grades"] for (who, _), each in recorded(marked, NAME).items()}
    assert [grades[who]["why"] for who in (PROMPT, EXTENDED)] == [(None, False), (None, True)]


def test_feedback_through_the_hook_holds_no_scheme_or_hidden_test(marked, command):
    hooks = (REPOSITORY / "nbgrader_config.py").read_text()
    (marked / "nbgrader_config.py").write_text(f"{hooks}{CONFIG}")
    command(marked, "grade", NAME, "--student", EXTENDED)  # the others' copies are still stock's
    succeeds(formgrader(marked).generate_feedback(NAME))
    for student in (PROMPT, EXTENDED):
        folder = marked / f"feedback/{student}/work/{NAME}"
        assert {path.name for path in folder.iterdir()} == {f"{NOTEBOOK}.html", "timestamp.txt"}
        page = (folder / f"{NOTEBOOK}.html").read_text()
        assert "Draw it." in page
        assert "Très bien." in page
        assert "for the axes" not in page
        assert "31337" not in page
