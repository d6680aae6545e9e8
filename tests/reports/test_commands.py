"""The three commands, on a real gradebook."""

import json
import shutil

import pytest
from nbgrader.exchange.default import ExchangeReleaseFeedback

from autograder.cli import main
from autograder.course import records
from autograder.course.course import Course
from autograder.grading.result import Example, Mark, NotebookResult
from tests.reports.simulated import cell, parsed, text, words

CELLS = [
    text("![given](given.png) ![mine](mine.png) ![link](link.png) ![written](written.png)"),
    cell("def f(x): return x", "f", solution=True),
    cell("assert f(1)", "f_test", grade=True),
    text("Do it.\nSCHEME(\nSECRET\n)SCHEME"),
]
FAILURES = [Example("f(918)", "918", "459"), Example("", "x/3", "an equivalent expression")]
MARK = Mark("f_test", 2, 0.5, hints=["Halve it."], failures=FAILURES)
MODEL = cell("### BEGIN SOLUTION\nf = x / 2\n### END SOLUTION", "f", solution=True)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)


# nbgrader's own `add_submission` draws this warning.
pytestmark = pytest.mark.filterwarnings("ignore:Object of type .* not in session")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write(root / "nbgrader_config.py", "c.CourseDirectory.course_id = 'maths'")
    write(root / "source/ps1/nb.ipynb", json.dumps({"cells": [MODEL]}))
    with Course.load(root).gradebook() as gradebook:
        gradebook.add_assignment("ps1")
        gradebook.add_notebook("nb", "ps1")
        gradebook.add_solution_cell("f", "nb", "ps1")
        gradebook.add_grade_cell("f_test", "nb", "ps1", max_score=2, cell_type="code")
        for student in ("ada", "bob"):
            gradebook.add_student(student)
            [notebook] = gradebook.add_submission("ps1", student).notebooks
            notebook.grades[0].auto_score, notebook.grades[0].needs_manual_grade = 0.5, False
            notebook.comments[0].manual_comment = f"Close, {student}."
            records.store(
                gradebook, records.results, [(notebook.id, "", NotebookResult("nb", [MARK]))]
            )
            gradebook.db.commit()
            for step in ("submitted", "autograded"):
                folder = root / step / student / "ps1"
                write(folder / "nb.ipynb", json.dumps({"cells": CELLS}))
                write(folder / "timestamp.txt", "2027-01-02 12:00:00 UTC")
                write(folder / "submission_secret.txt", f"secret of {student}")
    return root


@pytest.fixture
def root(template, tmp_path):
    return shutil.copytree(template, tmp_path / "course")


def run(root, *words):
    return main([*words, "--course-dir", str(root)])


def test_nbgrader_releases_the_feedback(root, tmp_path):
    assert run(root, "feedback", "ps1") == 0
    written = sorted(path.name for path in (root / "feedback/ada/ps1").iterdir())
    assert written == ["nb.html", "submission_secret.txt", "timestamp.txt"]

    (exchange := tmp_path / "exchange").mkdir()
    course = Course.load(
        root, [f"--Exchange.root={exchange}", "--CourseDirectory.assignment_id=ps1"]
    )
    ExchangeReleaseFeedback(coursedir=course.directory, parent=course).start()
    pages = [parsed(path.read_bytes()) for path in exchange.glob("maths/feedback/*.html")]
    assert sorted(page.select_one(".comment .cell").text.strip() for page in pages) == [
        "Close, ada.",
        "Close, bob.",
    ]
    assert all("Halve it." in page.text and "918" not in page.text for page in pages)


def test_the_courses_settings_are_honoured(root):
    settings = [
        "--CourseDirectory.groupshared=True",
        "--CourseDirectory.student_id_exclude=bob",
        "--ClearMarkScheme.begin_mark_scheme_delimeter=SCHEME(",
        "--ClearMarkScheme.end_mark_scheme_delimeter=)SCHEME",
    ]
    assert run(root, "feedback", "ps1", *settings) == 0
    [page] = root.glob("feedback/*/ps1/nb.html")
    assert "SECRET" not in page.read_text()
    assert page.stat().st_mode & 0o777 == 0o664
    assert all(folder.stat().st_mode & 0o2770 == 0o2770 for folder in page.parents[:3])


def test_only_pictures_that_the_student_had_are_embedded(root):
    for path in ("release/ps1/given", "submitted/ada/ps1/mine", "autograded/ada/ps1/written"):
        write(root / f"{path}.png", "picture")
    (root / "submitted/ada/ps1/link.png").symlink_to(root / "nbgrader_config.py")
    assert run(root, "feedback", "ps1", "--student", "ada") == 0
    [page] = root.glob("feedback/*/ps1/nb.html")
    pictures = parsed(page.read_bytes()).select("img[src^='data:image/png']")
    assert [picture["alt"] for picture in pictures] == ["given", "mine"]


def test_one_damaged_notebook_does_not_stop_the_rest(root, capsys):
    write(root / "autograded/ada/ps1/nb.ipynb", "{")
    assert run(root, "feedback", "ps1") == 1
    assert "work of ada is missing or damaged" in capsys.readouterr().err
    assert [path.name for path in (root / "feedback").iterdir()] == ["bob"]


def test_the_report_lists_work_that_is_not_graded(root):
    write(root / "submitted/cy/ps1/nb.ipynb", "{}")
    write(root / "submitted/bob/ps1/timestamp.txt", "2027-01-03 12:00:00 UTC")
    assert run(root, "report", "ps1") == 0
    assert list(
        map(words, parsed((root / "reports/ps1.html").read_bytes()).select(".concern"))
    ) == [
        "bob The latest attempt is not graded.",
        "cy Not graded.",
    ]


def test_explain_shows_the_failing_input(root, capsys):
    assert run(root, "explain", "ps1", "ada") == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "Failed f(918) expected 459 got 918" in said
    assert "expected an equivalent expression model f = x / 2 got x/3" in said


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("explain ps1 adaa", "Did you mean 'ada'?"),
        ("feedback ps1 --student cy", "autograder grade ps1"),
        ("import ps1 .", "is a folder. Give the zip"),
        ("export ps1 --roster absent.csv", "no file absent.csv. Give"),
        ("report ps1 -o gradebook.db", "ends in .html"),
    ],
)
def test_errors_say_what_to_do(root, capsys, command, advice):
    assert run(root, *command.split()) == 1
    assert advice in capsys.readouterr().err
