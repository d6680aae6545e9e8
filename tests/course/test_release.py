import pytest

from tests.course.support import CELLS, DOUBLE, JUDGED, RUBRIC, SOLVER, WRONG, files_in
from tests.courses import SmallCourse, answer, cell, notebook_text, scored

LONG_SOLVER = f"{SOLVER}\ndef triple(number_to_be_tripled):\n    return 3 * number_to_be_tripled\n"
CUSTOM = """
c.ClearSolutions.begin_solution_delimeter = 'ANSWER>'
c.ClearSolutions.end_solution_delimeter = '<ANSWER'
"""


def judged_course(root, config=""):
    course = SmallCourse(root, JUDGED, RUBRIC, config)
    course.write("solutions/solver.py", LONG_SOLVER)
    return course


def test_a_release_holds_no_secret_and_repeats_exactly(tmp_path, command):
    course = judged_course(tmp_path)
    course.write("source/ps/data/x.csv", "1,2")
    assert command(tmp_path, "release").status == 0
    first = files_in(tmp_path / "release/ps")
    assert first.keys() == {"ps.ipynb", "data/x.csv"}
    assert b"2 * x" not in first["ps.ipynb"]
    assert b"_exit" not in first["ps.ipynb"]
    course.write("release/ps/stale.txt", "")
    command(tmp_path, "release", "source/ps/")
    assert files_in(tmp_path / "release/ps") == first


def with_cells(*cells):
    return "source/ps/ps.ipynb", notebook_text(cells)


REFUSALS = {
    "model answer earns 0 of 4": with_cells(answer("double", WRONG), JUDGED[1]),
    "model answer earns 0 of 1 in t": with_cells(*JUDGED, scored("t", 1, "assert double(1) == 3")),
    "blank notebook earns 4 of 4": with_cells(cell(DOUBLE), JUDGED[1]),
    "blank notebook earns 1 of 1": with_cells(*JUDGED, scored("t", 1, "assert True")),
    "must begin with": with_cells(JUDGED[0], scored("double_test", 4, "assert double(2) == 4")),
    "no scoring cell": with_cells(*CELLS),
    "would not remove ('# begin hidden tests')": with_cells(
        *JUDGED, scored("t", 1, "### begin hidden tests\nassert double(1) == 2")
    ),
    "never begins": with_cells(*JUDGED, scored("t", 1, "assert double(1)\n### END HIDDEN TESTS")),
    "non-solution cell": with_cells(*JUDGED, cell("### BEGIN SOLUTION\n1\n### END SOLUTION")),
    "imports the hidden solver": with_cells(*JUDGED, cell("from solutions import solver")),
    "is the same as solutions/solver.py": ("source/ps/helpers.txt", LONG_SOLVER),
    "holds most of solutions/solver.py": ("source/ps/lib/a.py", f"# Helpers\n{LONG_SOLVER}"),
    "ps.ipynb.bak would be copied": ("source/ps/ps.ipynb.bak", notebook_text(JUDGED)),
    ".~ps.ipynb would be copied": ("source/ps/.~ps.ipynb", notebook_text(JUDGED)),
    "nbgrader update": ("source/ps/ps.ipynb", notebook_text(JUDGED).replace('n": 3,', 'n": 1,')),
    "cannot release": ("source/ps/ps.ipynb", "{"),
    "failed to load": ("solutions/solver.py", "def"),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_gives_its_reason_and_leaves_the_old_release(tmp_path, command, reason):
    course = judged_course(tmp_path)
    course.write("release/ps/ps.ipynb", "old")
    course.write(*REFUSALS[reason])
    run = command(tmp_path, "release", "ps")
    assert run.status == 1
    assert reason in run.err
    assert files_in(tmp_path / "release") == {"ps/ps.ipynb": b"old"}


def test_a_courses_own_delimiters_are_looked_for(tmp_path, command):
    course = judged_course(tmp_path, CUSTOM)
    course.write("source/ps/draft.py", "# ANSWER>\nx = 1\n# <ANSWER")
    assert "draft.py would be copied" in command(tmp_path, "release").err


def test_a_solution_region_may_be_in_a_plain_cell_if_the_course_allows_it(tmp_path, command):
    cells = [cell(f"### BEGIN SOLUTION\n{DOUBLE}\n### END SOLUTION"), CELLS[1]]
    SmallCourse(tmp_path, cells, config="c.ClearSolutions.enforce_metadata = False")
    assert command(tmp_path, "release").err == ""
    assert b"2 * x" not in files_in(tmp_path / "release")["ps/ps.ipynb"]


def test_one_refusal_does_not_hold_back_other_assignments(tmp_path, command):
    course = SmallCourse(tmp_path, CELLS)
    course.write("source/broken/b.ipynb", notebook_text([scored("free", 1, "pass")]))
    assert command(tmp_path, "release").status == 1
    assert files_in(tmp_path / "release").keys() == {"ps/ps.ipynb"}
    assert "Did you mean ps?" in command(tmp_path, "release", "PS").err


def test_a_file_that_students_edit_has_its_model_in_solutions(tmp_path, command):
    config = "c.Autograde.exclude_overwriting = {'ps': ['own.py']}"
    course = SmallCourse(
        tmp_path, [scored("t", 1, "import own; assert own.triple(2) == 6")], "", config
    )
    course.write("source/ps/own.py", LONG_SOLVER.replace("3 *", "0 *"))
    assert "solutions/ps/own.py" in command(tmp_path, "release").err
    course.write("solutions/ps/own.py", LONG_SOLVER)
    assert command(tmp_path, "release").status == 0
    assert b"3 *" not in files_in(tmp_path / "release")["ps/own.py"]
