from contextlib import nullcontext

import pytest

from autograder.cli import common, main
from autograder.course.release import plan_from_source
from autograder.errors import UserError
from autograder.grading.rubrics import TRIPWIRE, load_rubrics
from autograder.starter.new_assignment import add_assignment
from tests.courses import SmallCourse, answer, scored


@pytest.fixture
def ordinary(tmp_path):
    return SmallCourse(tmp_path, [answer("x", "x = 1"), scored("x_test", 1, "assert x == 1")])


def test_it_passes_audit_and_release_in_an_ordinary_course(ordinary, parent, monkeypatch, capsys):
    monkeypatch.setattr(common, "warm_parent", lambda *_: nullcontext(parent))
    monkeypatch.chdir(ordinary.root)
    for command in ("new", "audit", "release"):
        assert main([command, "week-1"]) == 0
    assert "Grade it with `autograder grade week-1`" in capsys.readouterr().out
    released = (ordinary.root / "release/week-1/week-1.ipynb").read_text()
    assert released.count("# YOUR CODE HERE") == 3
    assert "45°" not in released


@pytest.mark.parametrize("own_solver", ["solver.py", "solver/entropy.py"])
def test_several_coexist_whatever_their_names(ordinary, own_solver):
    ordinary.write(f"solutions/{own_solver}", "mine = 1")
    course, names = ordinary.load(), ["01-intro", "lambda", "entropy", "Übung_1.2"]
    for name in names:
        add_assignment(course, name)
    solvers = set()
    for name in names:
        plan = plan_from_source(course, name)
        assert sum(cell.graded.startswith(TRIPWIRE) for cell in plan.masters[0].cells) == 3
        assert len(load_rubrics(plan).by_cell) == 3
        solvers |= {path for path in load_rubrics(plan).files if "rubrics" not in path}
    assert len(solvers) == len(names)
    assert (ordinary.root / "solutions" / own_solver).read_text() == "mine = 1"


def test_it_uses_the_delimiters_of_the_course(tmp_path):
    config = "c.ClearHiddenTests.begin_test_delimeter = 'SECRET FROM HERE'"
    add_assignment(course := SmallCourse(tmp_path, [], config=config).load(), "week-1")
    cells = plan_from_source(course, "week-1").masters[0].cells
    assert sum("os._exit" in cell.graded for cell in cells) == 3
    assert not any("os._exit" in cell.released for cell in cells)


def test_bad_and_taken_names_are_refused_and_nothing_is_written(ordinary):
    add_assignment(course := ordinary.load(), "week-1")
    ordinary.write("solutions/samples/left.toml", "# mine")
    before = sorted(ordinary.root.rglob("*"))
    bad = [
        "",
        ".",
        "..",
        "../up",
        "a/b",
        "a b",
        "a+b",
        "a*",
        "-a",
        "_a",
        "a\n",
        "a.ipynb",
        "a" * 300,
    ]
    for name in bad:
        with pytest.raises(UserError, match="cannot name an assignment"):
            add_assignment(course, name)
    for name in ["ps", "PS", "week-1", "week_1", "left"]:
        with pytest.raises(UserError, match="Choose another name"):
            add_assignment(course, name)
    assert sorted(ordinary.root.rglob("*")) == before


def test_outside_a_course_it_points_to_init(tmp_path, capsys):
    assert main(["new", "week-1", "--course-dir", str(tmp_path)]) == 1
    assert "autograder init" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
