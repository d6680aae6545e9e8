import shutil

import pytest

from autograder.course.course import Course
from tests.lms.classroom import Classroom


@pytest.fixture(scope="session")
def empty_classroom(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "source/hw1").mkdir(parents=True)
    for name in ("hw1.ipynb", "data.csv"):
        (root / "source/hw1" / name).write_text("")
    with Course.load(root).gradebook() as gradebook:
        gradebook.add_assignment("hw1", duedate="2025-01-11 02:00:00 UTC")
        gradebook.add_notebook("hw1", "hw1")
        gradebook.add_grade_cell("test", "hw1", "hw1", max_score=8, cell_type="code")
        gradebook.add_grade_cell("essay", "hw1", "hw1", max_score=2, cell_type="markdown")
    return root


@pytest.fixture
def room(empty_classroom, tmp_path, capsys):
    return Classroom(shutil.copytree(empty_classroom, tmp_path / "course"), capsys)
