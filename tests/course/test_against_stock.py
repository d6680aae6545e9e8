"""The same gradebook as stock nbgrader, on the course and notebooks of its installed package."""

import json
import shutil

import pytest

from tests.course.support import (
    INSTALLED,
    files_in,
    formgrader,
    recorded,
    stock_autograde,
    succeeds,
    totals,
)
from tests.courses import SmallCourse

GUIDE = INSTALLED / "docs/source/user_guide"
APPS, STEPS = INSTALLED / "tests/apps/files", INSTALLED / "tests/preprocessors/files"


def sample_course(root):
    SmallCourse(root, [], config="c.IncludeHeaderFooter.header = 'source/header.ipynb'")
    shutil.rmtree(root / "source")
    for step in ("source", "submitted"):
        shutil.copytree(GUIDE / step, root / step)
    shutil.copy(APPS / "autotests.yml", root)
    return root


def compare(root, command, assignment):
    """Grade a copy with stock nbgrader, and the course itself with ours."""
    succeeds(formgrader(root).generate_assignment(assignment))
    theirs = shutil.copytree(root, root.with_name("stock"))
    succeeds(stock_autograde(theirs, assignment))
    assert command(root, "grade", assignment).status == 0
    assert recorded(root, assignment) == recorded(theirs, assignment)
    assert files_in(root / "autograded").keys() == files_in(theirs / "autograded").keys()


def test_the_sample_course(tmp_path, command):
    root = sample_course(tmp_path / "course")
    compare(root, command, "ps1")
    assert totals(root, "ps1") == {"bitdiddle": 1.5, "hacker": 3}
    assert formgrader(root).get_autograded_students("ps1") == {"bitdiddle", "hacker"}

    def released():
        notebook = json.loads((root / "release/ps1/problem1.ipynb").read_text())
        return [(cell["source"], cell["metadata"]) for cell in notebook["cells"]]

    by_stock = released()
    shutil.rmtree(root / "release")
    assert command(root, "release", "ps1").err == ""
    assert released() == by_stock


@pytest.mark.parametrize(
    ("source", "submissions"),
    [
        (
            APPS / "submitted-unchanged",
            [APPS / "submitted-changed", APPS / "submitted-cheat-attempt"],
        ),
        (STEPS / "test_taskcell", [STEPS / "test_taskcell"]),
        (
            APPS / "autotest-hidden",
            [APPS / f"autotest-hidden-changed-{e}" for e in ("right", "wrong")],
        ),
    ],
    ids=["tampering", "tasks", "autotest"],
)
def test_the_packages_notebooks(tmp_path, command, source, submissions):
    course = SmallCourse(tmp_path / "course", [])
    course.write("autotests.yml", (APPS / "autotests.yml").read_bytes())
    course.write("source/ps/ps.ipynb", source.with_suffix(".ipynb").read_bytes())
    for each in submissions:
        course.write(f"submitted/{each.name}/ps/ps.ipynb", each.with_suffix(".ipynb").read_bytes())
    compare(course.root, command, "ps")


def test_hashed_autotests_are_not_regraded_for_their_new_salt(tmp_path, command):
    course = SmallCourse(tmp_path, [])
    course.write("autotests.yml", (APPS / "autotests.yml").read_bytes())
    course.write("source/ps/ps.ipynb", (APPS / "autotest-hashed.ipynb").read_bytes())
    for kind in ("changed", "unchanged"):
        course.write(
            f"submitted/{kind}/ps/ps.ipynb", (APPS / f"autotest-hashed-{kind}.ipynb").read_bytes()
        )
    assert command(tmp_path, "grade", "ps").out.startswith("Graded 2 submissions")
    assert totals(tmp_path) == {"changed": 1, "unchanged": 0}
    assert "2 unchanged" in command(tmp_path, "grade", "ps").out
