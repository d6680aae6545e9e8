"""Stock nbgrader's commands and formgrader's buttons, with the repository's config."""

import asyncio
import shutil
import subprocess
import sys

import pytest

from autograder.reports.feedback import write_feedback
from tests.course.support import (
    CELLS,
    DOUBLE,
    JUDGED,
    RUBRIC,
    SOLVER,
    WRONG,
    as_ordinary_user,
    files_in,
    formgrader,
    recorded,
    stock_autograde,
    succeeds,
    totals,
)
from tests.courses import SmallCourse, answer, cell, locked, notebook_text, scored

SECOND = notebook_text(
    [answer("x", "x = 7"), scored("reads", 5, "assert x == int(open('made.txt').read())")]
)
SAVES = locked("save", "open('made.txt', 'w').write('7');")


@pytest.fixture
def course(tmp_path, parent):
    picture = cell("![](plot.png)", kind="markdown")
    course = SmallCourse(tmp_path / "course", [SAVES, picture, *JUDGED, CELLS[3]], RUBRIC)
    course.write("solutions/solver.py", SOLVER)
    course.write("source/ps/plot.png", b"\x89PNG")
    course.use_hooks()
    return course


def test_formgraders_buttons_give_what_our_commands_do(course, parent):
    course.write("source/ps/second.ipynb", SECOND)
    course.submit("a", {"double": DOUBLE, "why": "So."}, {"second.ipynb": SECOND})
    course.submit("b", {"double": WRONG}, {"renamed.ipynb": SECOND, "submission_secret.txt": "s"})
    (course.root / "submitted/b/ps/link.py").symlink_to(course.root / "solutions/solver.py")
    ours = SmallCourse(course.root.with_name("ours"), [])
    shutil.copytree(course.root, ours.root, symlinks=True, dirs_exist_ok=True)

    async def press():
        buttons = formgrader(course.root)
        succeeds(buttons.generate_assignment("ps"))
        succeeds(buttons.autograde("ps", "a"))
        succeeds(stock_autograde(course.root))
        succeeds(buttons.generate_feedback("ps"))
        assert buttons.get_autograded_students("ps") == {"a", "b"}

    asyncio.run(press())
    assert totals(course.root) == {"a": 9, "b": 5}
    assert "link.py" not in files_in(course.root / "autograded/b/ps")
    assert course.grade(parent).unchanged == 2

    shutil.copytree(course.root / "release", ours.root / "release")
    ours.grade(parent)
    write_feedback(ours.load(), "ps")
    assert recorded(course.root) == recorded(ours.root)
    assert files_in(course.root / "feedback") == files_in(ours.root / "feedback")
    assert b"data:image/png" in files_in(course.root / "feedback")["a/ps/ps.html"]


def test_read_only_files_do_not_stop_an_ordinary_user(course, parent):
    if not all(map(shutil.which, as_ordinary_user()[:1])):
        pytest.skip("root needs setpriv for this")
    course.write("source/ps/second.ipynb", SECOND)
    course.submit("a", {"double": WRONG}, {"second.ipynb": SECOND})
    course.grade(parent)
    course.submit("a", {"double": DOUBLE}, {"second.ipynb": SECOND})
    words = [*as_ordinary_user(), sys.executable, "-m", "nbgrader", "autograde", "ps", "--force"]
    subprocess.run(words, cwd=course.root, check=True, timeout=120)
    assert totals(course.root) == {"a": 9}
    assert (course.root / "autograded/a/ps/ps.ipynb").stat().st_mode & 0o777 == 0o444


@pytest.mark.parametrize("notebook", ["*", "ps"])
def test_the_generate_button_refuses_an_unsound_assignment(course, notebook):
    course.write("source/ps/copy.py", SOLVER)
    outcome = formgrader(course.root, f"--notebook={notebook}").generate_assignment("ps")
    assert "copy.py would be copied" in outcome["log"]
    assert not outcome["success"]
    assert not files_in(course.root / "release")


@pytest.mark.parametrize(
    ("addition", "options"),
    [
        ("import no_such_module", ()),
        ("c.Autograde.autograde_preprocessors = ['no_such.Grade']", ()),
        ("", ("--Execute.enabled=False", "--ClearOutput.enabled=False")),
    ],
    ids=["config", "hook", "no-execute"],
)
def test_nothing_is_scored_by_the_visible_checks_alone(course, command, addition, options):
    command(course.root, "release")
    course.submit("a", {"double": WRONG})  # it passes the visible check
    config = (course.root / "nbgrader_config.py").read_text()
    course.write("nbgrader_config.py", f"{config}\n{addition}")
    assert not stock_autograde(course.root, "ps", *options)["success"]
    assert totals(course.root) == {"a": 0}
    assert not files_in(course.root / "autograded")


def test_collect_takes_only_wanted_regular_files(course):
    inbound = "exchange/small/inbound/a+ps+2027-01-02 12:00:00.000000 UTC+x"
    files = {"ps.ipynb": "{}", "sub/m.py": "", "timestamp.txt": "2027-01-02 12:00:00.000000 UTC"}
    for path, content in (files | {"junk.bin": "", "big.py": "x" * 2000}).items():
        course.write(f"{inbound}/{path}", content)
    (course.root / inbound / "link.py").symlink_to(course.root / "solutions/solver.py")
    limits = [
        f"--CourseDirectory.{each}"
        for each in ("include=*.ipynb", "include=*.py", "max_file_size=1")
    ]
    outcome = formgrader(course.root, *limits).collect("ps")
    succeeds(outcome)
    assert "link.py was left out" in outcome["log"]
    assert files_in(course.root / "submitted/a/ps").keys() == files.keys()
