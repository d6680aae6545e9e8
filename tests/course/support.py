"""Stock nbgrader in this process, and the little course that most of these tests grade."""

import os
import sys
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

import nbgrader
import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import Autograde
from nbgrader.utils import capture_log, temp_attrs

from autograder.cli import common, main
from tests.courses import answer, judged, scored, written

INSTALLED = Path(nbgrader.__file__).parent
DOUBLE = "def double(x):\n    return 2 * x"
WRONG = "def double(x):\n    return x + 2"
CELLS = [
    answer("double", DOUBLE),
    scored("visible", 1, "assert double(2) == 4"),
    scored("hidden", 2, hidden="assert double(31337) == 62674"),
    written("why", 3),
]
JUDGED = [answer("double", DOUBLE), judged("double", 4, "assert double(2) == 4")]
SOLVER = "def double(x):\n    return 2 * x\n"
RUBRIC = '''
from autograder.rubric import question
from solutions import solver

@question
def double(answer, rng):
    """Twice a number."""
    answer.agrees_with(solver.double, on={"any": [(float(x),) for x in rng.uniform(3, 9, 5)]})
'''


@pytest.fixture
def command(parent, monkeypatch, capsys):
    """Runs `autograder WORDS --course-dir ROOT` on the shared warm parent."""
    monkeypatch.setattr(common, "warm_parent", lambda *_: nullcontext(parent))

    def run(root, *words):
        capsys.readouterr()
        status = main([*words, "--course-dir", str(root)])
        out, err = capsys.readouterr()
        return Namespace(status=status, out=out, err=err)

    return run


def stock_app(root, *options):
    app = NbGrader()
    app.load_cwd_config = False
    app.initialize([f"--CourseDirectory.root={root}", f"--Exchange.root={root}/exchange", *options])
    return app


def formgrader(root, *options):
    """What formgrader's buttons call."""
    app = stock_app(root, *options)
    return NbGraderAPI(app.coursedir, parent=app)


def stock_autograde(root, assignment="ps", *options):
    app = stock_app(root, *options)
    with temp_attrs(app.coursedir, assignment_id=assignment):
        return capture_log(Autograde(coursedir=app.coursedir, parent=app))


def succeeds(outcome):
    assert outcome["success"], f"{outcome.get('log')}\n{outcome['error']}"


def gradebook(root):
    return Gradebook(f"sqlite:///{root}/gradebook.db")


def recorded(root, assignment="ps"):
    """All that grading sets, as nbgrader's own classes read it."""
    with gradebook(root) as book:
        return {
            (submission.student_id, notebook.name): {
                "timestamp": submission.timestamp,
                "penalty": notebook.late_submission_penalty,
                "grades": {g.name: (g.auto_score, g.needs_manual_grade) for g in notebook.grades},
                "comments": {c.name: c.auto_comment for c in notebook.comments},
            }
            for submission in book.assignment_submissions(assignment)
            for notebook in submission.notebooks
        }


def totals(root, assignment="ps"):
    with gradebook(root) as book:
        return {each.student_id: each.score for each in book.assignment_submissions(assignment)}


def mark_by_hand(root, student, name="why", score=2.5, comment="Good."):
    """As formgrader does."""
    with gradebook(root) as book:
        grade = book.find_grade(name, "ps", "ps", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(name, "ps", "ps", student).manual_comment = comment
        book.db.commit()


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def as_ordinary_user():
    """Words that start a command to which files' permissions apply, even under root."""
    return ["setpriv", "--bounding-set=-dac_override,-fowner"] if os.geteuid() == 0 else []


def grade_command(root, *words):
    return [sys.executable, "-m", "autograder", "grade", "ps", "--course-dir", str(root), *words]
