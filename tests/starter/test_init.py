import subprocess

import pytest

from autograder.cli import main
from autograder.course.course import Course
from tests.courses import REPOSITORY


def test_only_the_owner_can_read_the_course(tmp_path):
    root = tmp_path / "teaching" / "Physics 101 [*+']"
    assert main(["init", str(root)]) == 0
    assert not [path for path in (root, *root.rglob("*")) if path.stat().st_mode & 0o077]
    assert Course.load(root).directory.course_id == "Physics-101"


def test_it_has_the_hooks_and_limits_of_this_repository(tmp_path):
    main(["init", str(tmp_path)])
    made, ours = (Course.load(root).config for root in (tmp_path, REPOSITORY))
    for config in (made, ours):
        del config["CourseDirectory"]
    assert made.Autograde.autograde_preprocessors
    assert made == ours


def test_git_ignores_students_work_but_not_the_course(tmp_path):
    tmp_path.chmod(0o755)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / ".gitignore").write_text("mine.txt")
    assert main(["init", str(tmp_path)]) == 0
    folders = ["submitted", "autograded", "feedback", "earlier_attempts", "exports", "reports"]
    private = ["mine.txt", "gradebook.db", "gradebook.db-journal", ".autograder.lock"]
    private += [f"{folder}/a" for folder in [*folders, "autograder-demo-2"]]
    public = ["source/feedback/a.ipynb", "release/reports/a.ipynb", "solutions/a.py"]
    asked = ["git", "check-ignore", *private, *public]
    assert subprocess.check_output(asked, cwd=tmp_path, text=True).split() == private
    assert tmp_path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("there", ["course", "course/nbgrader_config.py", "course/notes.txt"])
def test_what_is_there_is_left_alone(tmp_path, capsys, there):
    (file := tmp_path / there).parent.mkdir(exist_ok=True)
    file.write_text("mine")
    before = {path: path.stat().st_mode for path in tmp_path.rglob("*")}
    assert main(["init", str(tmp_path / "course")]) == 1
    assert str(tmp_path / "course") in capsys.readouterr().err
    assert {path: path.stat().st_mode for path in tmp_path.rglob("*")} == before
    assert file.read_text() == "mine"
