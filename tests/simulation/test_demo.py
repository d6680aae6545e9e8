from contextlib import nullcontext
from pathlib import Path

import pytest

from autograder.cli import common, main
from autograder.course.course import Course
from autograder.course.standings import standings
from autograder.sandbox import landlock
from autograder.simulation import demo
from autograder.simulation.course_copy import unused_folder
from tests.courses import REPOSITORY, SmallCourse, answer, cell, notebook_text, scored

CELLS = [answer("x", "x = 1"), scored("x_test", 2, hidden="assert x == 1")]


@pytest.fixture
def run_demo(parent, monkeypatch, capsys):
    monkeypatch.setattr(common, "warm_parent", lambda *_: nullcontext(parent))

    def run(folder, *words, status=0):
        monkeypatch.chdir(folder)
        assert main(["demo", *words]) == status
        return "".join(capsys.readouterr())

    return run


def contents(folder):
    found = (path for path in folder.rglob("*") if "autograder-demo" not in str(path))
    return {path: path.is_file() and path.read_bytes() for path in found}


def test_outside_a_course_it_grades_the_starter(run_demo, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "CLASS_SIZE", 4)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    printed = run_demo(tmp_path)

    assert [path.name for path in tmp_path.iterdir()] == ["autograder-demo"]
    assert "4 submissions in the sandbox" in printed
    assert "Commonest mistakes" in printed
    page = Path(printed.splitlines()[-1].partition(": ")[2])
    graded = standings(Course.load(tmp_path / "autograder-demo"), demo.STARTER)
    (shown,) = (each for each in graded if each.student.id == page.parts[-3])
    hints = [hint for mark in shown.notebooks[0].result.marks for hint in mark.mistakes]
    assert hints[0][:25] in page.read_text()
    assert not any(each.concerns for each in graded)


def test_a_course_in_use_is_copied_and_left_as_it_was(run_demo, tmp_path):
    root = tmp_path / "course"
    config = f"""
c.CourseDirectory.root = '{root}'
c.CourseDirectory.db_url = 'sqlite:///{root}/gradebook.db'
c.CourseDirectory.submitted_directory = '{root}/submitted'
c.Exchange.root = c.ExchangeSubmit.root = c.ExchangeSubmit.cache = '{tmp_path}/real-exchange'
c.Exchange.path_includes_course = True
c.Autograde.create_student = False
c.IncludeHeaderFooter.header = 'frames/header.ipynb'
"""
    course = SmallCourse(root, CELLS, config=config)
    header = notebook_text([cell("Welcome.", kind="markdown")]).replace("c0", "welcome")
    course.write("frames/header.ipynb", header)
    course.write("solutions/samples/ps.toml", "[[x.wrong]]\ncode = 'x = 2'")
    course.submit("ada", model=True)
    before = contents(tmp_path)
    run_demo(root)

    assert contents(tmp_path) == before
    copy = (root / "autograder-demo").rename(tmp_path / "moved")
    assert copy.stat().st_mode & 0o077 == 0
    assert len(list(copy.glob("exchange/*/inbound/simulated-*+ps+*/ps.ipynb"))) == 30
    graded = standings(Course.load(copy), "ps")  # by its config alone, as a later command would
    assert len(graded) == 30
    for each in graded:
        handed_in = (copy / "submitted" / each.student.id / "ps/ps.ipynb").read_text()
        assert each.total == 2 * handed_in.count('"x = 1')
        assert "Welcome." in handed_in
    assert {each.total for each in graded} == {0, 2}


def test_with_no_sandbox_it_says_so_and_runs_but_grade_refuses(run_demo, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "CLASS_SIZE", 2)
    monkeypatch.setattr(landlock, "version", lambda: 0)
    SmallCourse(tmp_path, CELLS)
    printed = run_demo(tmp_path)
    assert "There is no sandbox here" in printed
    assert "2 submissions without a sandbox" in printed
    assert main(["grade", "ps", "--force", "--course-dir", "autograder-demo"]) == 1


def test_an_unknown_assignment_makes_no_folder(run_demo, tmp_path):
    SmallCourse(tmp_path, CELLS)
    assert "no assignment 'other'" in run_demo(tmp_path, "other", status=1)
    assert not list(tmp_path.glob("autograder-demo*"))


def test_an_earlier_folder_is_never_reused(tmp_path):
    (first := unused_folder(tmp_path / "demo")).joinpath("notes.txt").write_text("mine")
    (tmp_path / "demo-2").symlink_to("nowhere")
    assert unused_folder(tmp_path / "demo") == tmp_path / "demo-3"
    assert (first / "notes.txt").read_text() == "mine"


def test_in_this_repository_it_takes_the_first_assignment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    original = Course.load(REPOSITORY)
    copy, assignment = demo.demo_course(original, None)
    assert (assignment, copy.assignments()) == ("bayes", original.assignments())
    assert {path.name for path in copy.root.iterdir() if path.is_dir()} == {"source", "solutions"}
