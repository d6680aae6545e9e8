"""The flags and settings of nbgrader that `autograder grade` honours."""

import os
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from datetime import timedelta

import pytest

from autograder.course.plans import make_plan
from tests.course.support import (
    CELLS,
    DOUBLE,
    WRONG,
    files_in,
    formgrader,
    gradebook,
    recorded,
    totals,
)
from tests.courses import SmallCourse, answer, cell, locked, notebook_text, scored


def course_with(root, config="", students=("a",), cells=CELLS):
    course = SmallCourse(root, cells)
    for student in students:
        course.submit(student, {"double": DOUBLE})
    course.write("nbgrader_config.py", config)
    return course


def test_students_are_chosen_by_name_or_glob_and_forced(tmp_path, command):
    students = ("Zoë Ä", "o'x [2]", "12345", "left out")
    course_with(tmp_path, "c.CourseDirectory.student_id_exclude = 'left out'", students)
    assert command(tmp_path, "grade", "ps", "--student", "o'x [2]").status == 0
    assert totals(tmp_path) == {"o'x [2]": 3}
    command(tmp_path, "grade", "ps", "--student", "1*")
    assert "1 submission of ps; 2 unchanged" in command(tmp_path, "grade", "ps").out
    assert "Graded 3 submissions" in command(tmp_path, "grade", "ps", "--force").out
    assert totals(tmp_path) == dict.fromkeys(students[:3], 3)
    assert formgrader(tmp_path).get_autograded_students("ps") >= {"Zoë Ä", "12345"}


def test_several_notebooks_share_files_and_can_be_graded_singly(tmp_path, command):
    course = SmallCourse(tmp_path, [locked("save", "open('made.txt', 'w').write('7')"), *CELLS])
    task = cell("Draw it.", "task", "markdown", task=True, locked=True, points=4)
    second = notebook_text([scored("reads", 5, "assert open('made.txt').read() == '7'"), task])
    course.write("source/ps/second.ipynb", second)
    course.submit("both", model=True, files={"second.ipynb": second})
    course.submit("one", model=True)
    command(tmp_path, "grade", "ps", "--notebook", "ps")
    assert totals(tmp_path) == {"both": 3, "one": 3}
    command(tmp_path, "grade", "ps")
    assert recorded(tmp_path)["both", "second"]["grades"] == {
        "reads": (5, False),
        "task": (None, True),
    }
    assert recorded(tmp_path)["one", "second"]["grades"] == {
        "reads": (0, False),
        "task": (0, False),
    }
    before = files_in(tmp_path / "autograded")
    command(tmp_path, "grade", "ps", "--notebook", "p*", "--force")
    assert files_in(tmp_path / "autograded") == before
    assert "2 unchanged" in command(tmp_path, "grade", "ps").out
    assert "No notebook" in command(tmp_path, "grade", "ps", "--notebook", "third").err


def test_source_files_win_unless_students_are_to_edit_them(tmp_path, parent):
    tests = [
        scored("data", 1, "assert open('data/x.txt').read() == 'ours'"),
        scored("edited", 2, "import edited; assert edited.done"),
        scored("own", 4, "import own"),
        scored("ignored", 8, "import os; assert not os.path.exists('big.log')"),
        scored("variable", 16, "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
    ]
    config = "c.Autograde.exclude_overwriting = {'ps': ['./edited.py']}\n"
    course = SmallCourse(
        tmp_path, tests, config=config + "c.CourseDirectory.ignore = ['*.log', 'time*']"
    )
    course.write("source/ps/data/x.txt", "ours")
    course.write("source/ps/edited.py", "done = False")
    files = {"data/x.txt": "mine", "edited.py": "done = True", "own.py": "", "big.log": ""}
    course.submit("a", files=files | {"submission_secret.txt": "s", "old.ipynb/x": ""})
    assert course.grade(parent).totals == {"a": 31}
    assert files_in(tmp_path / "autograded/a/ps").keys() == {
        *("data/x.txt", "edited.py", "own.py", "ps.ipynb", "timestamp.txt", "submission_secret.txt")
    }


def test_another_layout_and_gradebook(tmp_path, command):
    config = (
        "c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'\n"
        "c.CourseDirectory.submitted_directory = 'in'\n"
    )
    course_with(tmp_path, config)
    (tmp_path / "ps/in").mkdir(parents=True)
    shutil.move(tmp_path / "source/ps", tmp_path / "ps/source")
    shutil.move(tmp_path / "submitted/a/ps", tmp_path / "ps/in/a")
    shutil.move(tmp_path / "gradebook.db", tmp_path / "ps")
    for word in ("release", "grade"):
        assert command(tmp_path, word, "ps", "--db", "sqlite:///ps/gradebook.db").status == 0
    assert totals(tmp_path / "ps") == {"a": 3}
    assert {"release/ps.ipynb", "autograded/a/ps.ipynb"} < files_in(tmp_path / "ps").keys()
    assert not (tmp_path / "gradebook.db").exists()


def test_a_fresh_shared_clone_without_alembic_on_the_path(tmp_path, command, monkeypatch):
    course_with(tmp_path, "c.CourseDirectory.groupshared = True")
    (tmp_path / "gradebook.db").unlink()
    monkeypatch.setenv("PATH", os.defpath)
    assert command(tmp_path, "grade", "ps").status == 0
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as database:
        assert database.execute("select * from alembic_version").fetchone()
    assert [path.name for path in tmp_path.glob("gradebook*")] == ["gradebook.db"]
    made = ["gradebook.db", ".autograder.lock", "autograded", *tmp_path.glob("autograded/**/*")]
    assert all((tmp_path / path).stat().st_mode & stat.S_IWGRP for path in made)


@pytest.mark.parametrize(
    ("config", "seconds"),
    [
        ("", 30),
        ("c.Execute.timeout = 7", 7),
        ("c.ExecutePreprocessor.timeout = 8", 8),
        ("c.ExecutePreprocessor.timeout = None", 600),
        ("c.Execute.timeout = -1", 600),
    ],
)
def test_the_cell_timeout(tmp_path, config, seconds):
    course = SmallCourse(tmp_path, CELLS, config=config).load()
    assert make_plan(course, "ps", (), True).limits.cell_seconds == seconds


def test_the_notebooks_default_limit_gives_way_to_a_longer_cell_timeout(tmp_path):
    def seconds(config):
        course = SmallCourse(tmp_path, CELLS, config=f"c.Execute.timeout = 900\n{config}").load()
        return make_plan(course, "ps", (), True).limits.notebook_seconds

    assert (seconds(""), seconds("c.Autograder.notebook_timeout = 50")) == (900, 50)


def test_settings_that_have_no_effect_are_named(tmp_path, command):
    config = """
import own_steps
c.Autograde.autograde_preprocessors = ["nbgrader.preprocessors.Execute", own_steps.lint]
c.Autograde.post_convert_hook = own_steps.lint
"""
    course_with(tmp_path, config).write("own_steps.py", "def lint(): ...")
    run = command(tmp_path, "grade", "ps")
    assert (run.status, totals(tmp_path)) == (0, {"a": 3})
    first, second = run.err.splitlines()
    assert "the step own_steps.lint" in first
    assert "Autograde.post_convert_hook" in second


def test_a_release_step_that_copies_cells_loses_no_hidden_test(tmp_path, parent):
    config = """
import copy
from autograder.course.hooks import Release
c.GenerateAssignment.preprocessors = [Release, lambda *both: copy.deepcopy(both)]
"""
    course = SmallCourse(tmp_path, CELLS, config=config)
    course.submit("a", {"double": WRONG})
    assert course.grade(parent).totals == {"a": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_text_does_not_stop_the_class(tmp_path, command):
    course_with(tmp_path, students=("a", os.fsdecode(b"Zo\xeb")))
    run = command(tmp_path, "grade", "ps")
    assert (run.status, totals(tmp_path)) == (1, {"a": 3})
    assert "not UTF-8" in run.err


def test_brackets_in_the_path_let_no_source_notebook_into_the_sandbox(tmp_path, command):
    looks = scored("t", 1, "import glob; assert glob.glob('**/model.ipynb', recursive=True) == []")
    course = SmallCourse(tmp_path / "Stats [2027]", [looks])
    course.write("source/ps/old/model.ipynb", notebook_text(CELLS))
    course.submit("a")
    command(course.root, "grade", "ps")
    assert totals(course.root) == {"a": 1}
    assert "Take [, * and ? out" in command(course.root, "release").err


def test_data_outside_the_assignment_is_missed_loudly_until_it_is_made_readable(tmp_path, command):
    loads = locked("loads", f"n = int(open('{tmp_path}/data/n.txt').read())")
    course = course_with(tmp_path, "", "abcde", [loads, *CELLS, scored("uses", 4, "double(n);")])
    course.write("data/n.txt", "3")
    assert "first error in ps.ipynb: PermissionError" in command(tmp_path, "release").err
    assert "Everyone got 0 in uses." in command(tmp_path, "grade", "ps").out
    run = command(tmp_path, "grade", "ps", "--Autograder.readable=data")
    assert "Everyone" not in run.out
    assert totals(tmp_path) == dict.fromkeys("abcde", 7)


def test_unknown_students_can_be_refused(tmp_path, command):
    course_with(tmp_path, "c.Autograde.create_student = False", ("a", "stranger"))
    with gradebook(tmp_path) as book:
        book.add_student("a")
    run = command(tmp_path, "grade", "ps")
    assert (run.status, totals(tmp_path)) == (1, {"a": 3})
    assert "stranger" in run.err


def test_output_limits_header_and_footer(tmp_path, parent):
    config = "c.LimitOutput.max_lines = 5\nc.IncludeHeaderFooter.header = 'top.ipynb'\n"
    cells = [answer("talks", "for n in range(50): print('line', n)")]
    course = SmallCourse(
        tmp_path, cells, config=config + "c.IncludeHeaderFooter.footer = 'end.ipynb'"
    )
    course.write("top.ipynb", notebook_text([locked("top", "given = 2")]))
    course.write("end.ipynb", notebook_text([scored("end", 1, "assert given == 2")]))
    course.submit("a", model=True)
    assert course.grade(parent).totals == {"a": 1}
    assert "line 3\\n... Output truncated" in course.autograded("a")
    course.write("top.ipynb", notebook_text([locked("top", "given = 3")]))
    assert course.grade(parent).moved == {"a": (1, 0)}


def test_penalties_follow_due_dates_and_extensions_without_a_regrade(tmp_path, parent):
    course = course_with(tmp_path, "c.AssignLatePenalties.plugin_class = 'hourly.Hourly'", "abc")
    course.write(
        "hourly.py",
        "from nbgrader.plugins import BasePlugin\nclass Hourly(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds): return seconds / 3600",
    )
    course.write("submitted/c/ps/timestamp.txt", "2027-02-01 00:00:00 UTC")
    course.grade(parent)
    with gradebook(tmp_path) as book:
        book.update_or_create_assignment("ps", duedate="2027-01-02 10:00:00 UTC")
    assert course.grade(parent).totals == {"a": 1, "b": 1, "c": 0}
    with gradebook(tmp_path) as book:
        book.find_submission("ps", "b").extension = timedelta(days=1)
        book.db.commit()
    outcome = course.grade(parent)
    assert (outcome.graded, outcome.moved) == ({}, {"b": (1, 3)})
    course.write("nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert course.grade(parent).totals == {"a": 0, "b": 3, "c": 0}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("import no_such_module", "no_such_module"),
        ("c.x = = 1", "SyntaxError"),
        ("c.CourseDirectory.ignore = 3", "ignore"),
        ("c.Autograder.memory_mb = 'lots'", "memory_mb"),
        ("c.Autograder.memory = 4096", "no setting memory"),
        ("c.Execute.timeout = 'long'", "timeout"),
        ("c.Execute.enabled = False", "--no-execute"),
        ("c.AssignLatePenalties.plugin_class = 'no_such.Plugin'", "no_such"),
        ("c.GenerateAssignment.preprocessors = ['no_such.Step']", "no_such"),
        ("c.IncludeHeaderFooter.header = 'no_such.ipynb'", "no_such.ipynb"),
        ("c.CourseDirectory.db_url = 'gradebook.db'", "sqlite:///"),
        ("c.CourseDirectory.db_url = 'sqlite:///no_such/g.db'", "no_such"),
        ("c.CourseDirectory.db_url = 'sqlite:///source/ps/ps.ipynb'", "not a database"),
        ("c.CourseDirectory.db_url = 'nosuch://'", "nosuch"),
    ],
)
def test_a_bad_setting_stops_grading_and_is_named(tmp_path, command, config, cause):
    course_with(tmp_path, config)
    run = command(tmp_path, "grade", "ps")
    assert run.status == 1
    assert cause in run.err
    assert not (tmp_path / "autograded").exists()
